/* Moves the data of a checked request between memory and registers, for any size and space. */
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/words.h"

ALWAYS_INLINE void put_words(u8 *regs, Slot slot, const u32 *words, u32 kept) {
    if (kept)
        blend32((u32 *)(regs + slot.offset), words, ~kept);
    else
        copy_words((u32 *)(regs + slot.offset), words);
}

ALWAYS_INLINE void put_longs(u8 *regs, Slot slot, const u64 *longs, u32 kept) {
    if (kept)
        return blend64((u64 *)(regs + slot.offset), longs, ~kept);
    copy_words((u32 *)(regs + slot.offset), longs);
    copy_words((u32 *)(regs + slot.offset) + WARP_SIZE, longs + WARP_SIZE / 2);
}

ALWAYS_INLINE u32 read_narrow(const u8 *at, u32 bytes, bool sign_extends) {
    if (bytes == 1)
        return sign_extends ? (u32)(s32) * (const s8 *)at : *at;
    return sign_extends ? (u32)(s32) * (const s16 *)at : *(const u16 *)at;
}

/* With constant sizes, these loops become shuffles of whole vectors. */
ALWAYS_INLINE void load_dense(const OpDetail *detail, u8 *regs, const u8 *from, u32 bytes, u32 elements) {
    _Alignas(64) u32 words[4][WARP_SIZE];
    _Alignas(64) u64 longs[2][WARP_SIZE];
    bool sign_extends = detail->insn->access.sign_extends;
    FOR_EACH_LANE(lane) {
        for (u32 element = 0; element < elements; element++) {
            const u8 *at = from + (size_t)(lane * elements + element) * bytes;
            if (bytes == 8)
                longs[element][lane] = *(const u64 *)at;
            else
                words[element][lane] = bytes == 4 ? *(const u32 *)at : read_narrow(at, bytes, sign_extends);
        }
    }
    for (u32 element = 0; element < elements; element++) {
        if (bytes == 8)
            put_longs(regs, detail->dst[element], longs[element], 0);
        else
            put_words(regs, detail->dst[element], words[element], 0);
    }
}

ALWAYS_INLINE void write_lane(u8 *at, const void *values, u32 lane, u32 bytes) {
    if (bytes == 8)
        *(u64 *)at = ((const u64 *)values)[lane];
    else if (bytes == 4)
        *(u32 *)at = ((const u32 *)values)[lane];
    else if (bytes == 2)
        *(u16 *)at = (u16)((const u32 *)values)[lane];
    else
        *at = (u8)((const u32 *)values)[lane];
}

ALWAYS_INLINE void store_dense(const OpDetail *detail, const u8 *regs, u8 *to, u32 bytes, u32 elements) {
    const void *values[4];
    for (u32 element = 0; element < elements; element++)
        values[element] = regs + detail->src[ACCESS_DATA + element].offset;
    INDEPENDENT_LANES
    FOR_EACH_LANE(lane)
        for (u32 element = 0; element < elements; element++)
            write_lane(to + (size_t)(lane * elements + element) * bytes, values[element], lane, bytes);
}

#define DENSE_SHAPES(X) X(1, 1) X(2, 1) X(4, 2) X(4, 4) X(8, 1) X(8, 2) /* bytes and elements */
#define SHAPE(bytes, elements) ((bytes)*16 + (elements))

static void gather_element(const Access *access, u8 *regs, Slot dst, const u8 *from, const u32 *offsets, u32 kept) {
    _Alignas(64) u32 words[WARP_SIZE];
    _Alignas(64) u64 longs[WARP_SIZE];
    u32 bytes = access->element_bytes;
    bool sign_extends = access->sign_extends;
    if (bytes == 8) {
        FOR_EACH_LANE(lane)
            longs[lane] = *(const u64 *)(from + offsets[lane]);
        return put_longs(regs, dst, longs, kept);
    }
    if (bytes == 4)
        gather_words(words, from, offsets);
    else
        FOR_EACH_LANE(lane)
            words[lane] = read_narrow(from + offsets[lane], bytes, sign_extends);
    put_words(regs, dst, words, kept);
}

static void scatter_element(u32 bytes, const void *values, u8 *to, const u32 *offsets, u32 lanes) {
    FOR_EACH_BIT_DOWN(lane, lanes)
        write_lane(to + offsets[lane], values, lane, bytes);
}

/* Where each lane's byte `skip` of a local access lies. Inactive lanes get a valid place of their own. */
static void local_offsets(u32 offsets[WARP_SIZE], const Request *request, u32 skip) {
    u32 start = (u32)request->address + skip;
    const u32 *own = request->pattern->offsets;
    FOR_EACH_LANE(lane)
        offsets[lane] = local_offset(start + own[lane], lane);
}

static bool is_one_local_row(const Request *request, u32 bytes) {
    return bytes >= sizeof(u32) && request->pattern->span == request->pattern->width;
}

static void read_local_words(u32 words[WARP_SIZE], const Access *access, const Request *request, u32 skip) {
    if (is_one_local_row(request, access->element_bytes))
        return copy_words(words, request->bytes + local_offset((u32)request->address + skip, 0));
    u32 offsets[WARP_SIZE];
    Access piece = {.element_bytes = MIN(access->element_bytes, sizeof(u32)), .sign_extends = access->sign_extends};
    local_offsets(offsets, request, skip);
    gather_element(&piece, (u8 *)words, (Slot){0}, request->bytes, offsets, 0);
}

static void write_local_words(const u32 words[WARP_SIZE], u32 bytes, const Request *request, u32 skip) {
    if (is_one_local_row(request, bytes))
        return blend32((u32 *)(request->bytes + local_offset((u32)request->address + skip, 0)), words,
                       request->pattern->lanes);
    u32 offsets[WARP_SIZE];
    local_offsets(offsets, request, skip);
    scatter_element(MIN(bytes, sizeof(u32)), words, request->bytes, offsets, request->pattern->lanes);
}

static void load_local(const OpDetail *detail, u8 *regs, const Request *request, u32 kept) {
    const Access *access = &detail->insn->access;
    for (u32 element = 0, skip = 0; element < access->elements; element++, skip += access->element_bytes) {
        u32 low[WARP_SIZE], high[WARP_SIZE];
        u64 longs[WARP_SIZE];
        read_local_words(low, access, request, skip);
        if (access->element_bytes < 8) {
            put_words(regs, detail->dst[element], low, kept);
            continue;
        }
        read_local_words(high, access, request, skip + sizeof(u32));
        FOR_EACH_LANE(lane)
            longs[lane] = low[lane] | (u64)high[lane] << 32;
        put_longs(regs, detail->dst[element], longs, kept);
    }
}

static void store_local(const OpDetail *detail, const u8 *regs, const Request *request) {
    u32 bytes = detail->insn->access.element_bytes;
    for (u32 element = 0; element < detail->insn->access.elements; element++) {
        const void *values = regs + detail->src[ACCESS_DATA + element].offset;
        for (u32 half = 0; half < 2 && bytes == 8; half++) {
            u32 words[WARP_SIZE];
            FOR_EACH_LANE(lane)
                words[lane] = (u32)(((const u64 *)values)[lane] >> 32 * half);
            write_local_words(words, bytes, request, element * bytes + half * (u32)sizeof(u32));
        }
        if (bytes < 8)
            write_local_words(values, bytes, request, element * bytes);
    }
}

void load_request(const OpDetail *detail, u8 *regs, const Request *request, u32 kept) {
    const Access *access = &detail->insn->access;
    const Pattern *pattern = request->pattern;
    if (request->space == SPACE_LOCAL)
        return load_local(detail, regs, request, kept);
    if (pattern->width == sizeof(u32) && access->elements == 1) {
        _Alignas(64) u32 words[WARP_SIZE];
        read_words(words, pattern, request->bytes);
        return put_words(regs, detail->dst[0], words, kept);
    }
    switch (pattern->kind == PATTERN_DENSE ? SHAPE(access->element_bytes, access->elements) : 0) {
#define X(size, elements) \
    case SHAPE(size, elements): return load_dense(detail, regs, request->bytes, size, elements);
        DENSE_SHAPES(X)
#undef X
    default:
        for (u32 element = 0; element < access->elements; element++)
            gather_element(access, regs, detail->dst[element], request->bytes + element * access->element_bytes,
                           pattern->offsets, kept);
    }
}

void store_request(const OpDetail *detail, const u8 *regs, const Request *request) {
    const Access *access = &detail->insn->access;
    const Pattern *pattern = request->pattern;
    if (request->space == SPACE_LOCAL)
        return store_local(detail, regs, request);
    if (pattern->width == sizeof(u32) && access->elements == 1)
        return write_words((const u32 *)(regs + detail->src[ACCESS_DATA].offset), pattern, pattern->lanes,
                           request->bytes);
    switch (pattern->kind == PATTERN_DENSE ? SHAPE(access->element_bytes, access->elements) : 0) {
#define X(size, elements) \
    case SHAPE(size, elements): return store_dense(detail, regs, request->bytes, size, elements);
        DENSE_SHAPES(X)
#undef X
    default:
        for (u32 element = 0; element < access->elements; element++)
            scatter_element(access->element_bytes, regs + detail->src[ACCESS_DATA + element].offset,
                            request->bytes + element * access->element_bytes, pattern->offsets, pattern->lanes);
    }
}
