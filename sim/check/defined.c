/* Follows which bytes of memory hold a value. Loading one that doesn't is no fault yet: taint.c follows it on. */
#include "sim/check/shadow.h"
#include "sim/isa/clones.h"

#include <string.h>

/* Up to this span, looking at every byte is quicker than going lane by lane. */
enum { SHORT_SPAN = 512 };

void definedness_free(Definedness *memory) {
    free_lazily(memory->states, memory->size);
    *memory = (Definedness){0};
}

void definedness_reset(Checker *checker, Definedness *memory, u64 size) {
    if (memory->states && memory->size == size) {
        memset(memory->states, BYTE_UNWRITTEN, size);
    } else {
        definedness_free(memory);
        memory->states = calloc_lazily(size);
    }
    memory->size = size;
    memory->undefined = memory->states ? size : 0;
    if (size && !memory->states)
        checker->failure = "the host has no room for the record of initialised memory";
}

VECTOR_CLONES static u64 count_undefined(const u8 *states, u64 size) {
    enum { CHUNK = 128 };
    u64 count = 0, at = 0;
    for (; at + CHUNK <= size; at += CHUNK) {
        u8 in_chunk = 0;
        for (u32 i = 0; i < CHUNK; i++)
            in_chunk += states[at + i] != BYTE_DEFINED;
        count += in_chunk;
    }
    for (; at < size; at++)
        count += states[at] != BYTE_DEFINED;
    return count;
}

/* An allocation that is complete gives its states back. */
static void settle(Shadow *shadow) {
    if (!shadow->defined.undefined && shadow->allocation && shadow->defined.states)
        definedness_free(&shadow->defined);
}

static void define_range(Definedness *memory, u64 offset, u64 bytes) {
    if (!memory->undefined)
        return;
    memory->undefined -= bytes == memory->size ? memory->undefined : count_undefined(memory->states + offset, bytes);
    memset(memory->states + offset, BYTE_DEFINED, bytes);
}

/* For memory that is about to receive undefined bytes. */
static bool ensure_states(Checker *checker, Shadow *shadow) {
    if (!shadow->defined.states) {
        definedness_reset(checker, &shadow->defined, shadow->size);
        define_range(&shadow->defined, 0, shadow->size);
    }
    return shadow->defined.states != NULL;
}

void defined_forget(Checker *checker, Shadow *shadow, u64 offset, u64 bytes) {
    Definedness *memory = &shadow->defined;
    if (!memory->states)
        definedness_reset(checker, memory, shadow->size);
    if (!memory->states)
        return;
    memory->undefined += bytes - count_undefined(memory->states + offset, bytes);
    memset(memory->states + offset, BYTE_UNWRITTEN, bytes);
}

/* The host writes managed and pinned memory unseen, so it counts as defined, and as a result. */
static bool is_hosts(const Shadow *shadow) {
    const Allocation *allocation = shadow ? shadow->allocation : NULL;
    return allocation && allocation->kind != MEMORY_DEVICE && allocation->kind != MEMORY_VARIABLE &&
           allocation->kind != MEMORY_HEAP;
}

static void report_copied(Checker *checker, const u8 *states, u64 bytes) {
    for (u64 at = 0, end = 0; at < bytes; at = end) {
        while (end < bytes && states[end] == states[at])
            end++;
        if (states[at] != BYTE_UNWRITTEN && states[at] != BYTE_DEFINED)
            origin_report_copy(checker, states[at], (end - at + WORD_BYTES - 1) / WORD_BYTES);
    }
}

/* Programs often copy back more than they wrote, so only what a kernel has read and passed on is reported. */
void defined_copy(Checker *checker, Shadow *to, u64 to_offset, Shadow *from, u64 from_offset, u64 bytes) {
    const u8 *states = from && from->defined.undefined ? from->defined.states + from_offset : NULL;
    u64 undefined = states ? count_undefined(states, bytes) : 0;
    if (!to || is_hosts(to)) {
        if (undefined && checker->origins.count)
            report_copied(checker, states, bytes);
        return;
    }
    if (!undefined && bytes == to->size) {
        definedness_free(&to->defined);
    } else if (!undefined) {
        define_range(&to->defined, to_offset, bytes);
    } else if (ensure_states(checker, to)) {
        to->defined.undefined += undefined - count_undefined(to->defined.states + to_offset, bytes);
        memmove(to->defined.states + to_offset, states, bytes);
    }
    settle(to);
}

/* Local memory has the engine's layout, and grows with the stack. */
static Definedness *local_memory(const Visit *visit) {
    Definedness *local = &warp_check(visit->warp)->local;
    u64 size = round_up(visit->warp->frame->local_end, WORD_BYTES) * WARP_SIZE;
    if (size > local->size) {
        Definedness grown = {0};
        definedness_reset(visit->checker, &grown, MAX(size, 2 * local->size));
        if (grown.states && local->states)
            memcpy(grown.states, local->states, local->size);
        grown.undefined -= grown.states ? local->size - local->undefined : 0;
        definedness_free(local);
        *local = grown;
    }
    return local;
}

ALWAYS_INLINE u64 place_of(const Visit *visit, u32 lane, u32 byte) {
    u64 offset = visit->offset + visit->request->pattern->offsets[lane] + byte;
    return visit->shadow ? offset : local_offset((u32)offset, lane);
}

/* A bit for each byte of a lane's access. */
ALWAYS_INLINE u32 undefined_bytes(const Visit *visit, const u8 *states, u32 lane) {
    u32 width = visit->request->pattern->width, mask = 0;
    for (u32 start = 0; start < width; start += WORD_BYTES) {
        const u8 *at = states + place_of(visit, lane, start);
        if (width >= WORD_BYTES && *(const u32 *)at == UINT32_MAX)
            continue;
        for (u32 byte = 0; byte < MIN(width, WORD_BYTES); byte++)
            mask |= (u32)(at[byte] != BYTE_DEFINED) << (start + byte);
    }
    return mask;
}

/* What a lane's load of undefined bytes goes back to. */
static u8 origin_of(const Visit *visit, const u8 *states, u32 lane, u32 undefined) {
    const Request *request = visit->request;
    u32 width = request->pattern->width;
    u8 state = states[place_of(visit, lane, lowest_bit(undefined))];
    if (state != BYTE_UNWRITTEN && !origin_at(visit->checker, state)->is_padding)
        return state;
    Origin origin = {.kind = FINDING_UNINITIALIZED_READ,
                     .line = line_of(visit->warp, visit->op),
                     .is_padding = bit_count(undefined) < width || visit->plan->copies_record};
    u8 known = origin_find(visit->checker, &origin);
    if (known)
        return known;
    u32 element_bytes = op_detail(visit->warp, visit->op)->insn->access.element_bytes;
    u64 address = request->address + request->pattern->offsets[lane] + lowest_bit(undefined);
    origin.block = visit->warp->block->index;
    origin.thread = warp_thread(visit->warp, lane);
    origin.address = request->space == SPACE_GLOBAL ? address : 0;
    origin.what =
        name_element(visit->warp->block->worker->run, request->allocation, request->space, address, element_bytes);
    return origin_add(visit->checker, origin);
}

static void taint_results(const Visit *visit, u32 lane, u32 undefined, u8 origin) {
    const OpDetail *detail = op_detail(visit->warp, visit->op);
    const Access *access = &detail->insn->access;
    for (u32 element = 0; element < detail->dst_count; element++) {
        u64 bits = 0;
        for (u32 byte = 0; byte < access->element_bytes; byte++)
            bits |= (u64)(undefined >> (element * access->element_bytes + byte) & 1) * 0xff << 8 * byte;
        if (access->sign_extends)
            bits = sign_extended(bits, access->element_bytes);
        taint_write(visit->warp, visit->warp->frame, detail->dst[element], lane, (Doubt){bits, origin});
    }
}

static void set_state(Definedness *memory, u64 place, u8 state) {
    memory->undefined += (u64)(state != BYTE_DEFINED) - (memory->states[place] != BYTE_DEFINED);
    memory->states[place] = state;
}

static void spoil(const Visit *visit, Definedness *memory, u32 lane, u8 origin) {
    for (u32 byte = 0; byte < visit->request->pattern->width; byte++)
        set_state(memory, place_of(visit, lane, byte), origin);
}

/* An update of an undefined value in global memory is a result at once; in shared memory it stays undefined. */
static void update_undefined(const Visit *visit, Definedness *memory, u32 lane, u8 origin) {
    bool global = visit->request->space == SPACE_GLOBAL;
    if (op_detail(visit->warp, visit->op)->insn->access.atomic == ATOMIC_EXCHANGE)
        return spoil(visit, memory, lane, BYTE_DEFINED);
    if (global)
        origin_report_use(visit->checker, origin, visit->warp, visit->op, lane, "is updated atomically");
    spoil(visit, memory, lane, global ? BYTE_DEFINED : origin_after_arithmetic(visit->checker, origin));
}

static void load(const Visit *visit, Definedness *memory) {
    const Pattern *pattern = visit->request->pattern;
    if (visit->shadow && pattern->span <= SHORT_SPAN && !count_undefined(memory->states + visit->offset, pattern->span))
        return;
    FOR_EACH_BIT(lane, pattern->lanes) {
        u32 undefined = undefined_bytes(visit, memory->states, lane);
        u8 origin = undefined ? origin_of(visit, memory->states, lane, undefined) : BYTE_DEFINED;
        if (origin == BYTE_DEFINED)
            continue;
        taint_results(visit, lane, undefined, origin);
        if (visit->plan->class.writes)
            update_undefined(visit, memory, lane, origin);
    }
}

static void store_defined(const Visit *visit, Definedness *memory) {
    const Pattern *pattern = visit->request->pattern;
    if (visit->shadow && pattern->kind == PATTERN_DENSE)
        return define_range(memory, visit->offset, pattern->span);
    FOR_EACH_BIT(lane, pattern->lanes) {
        u32 undefined = undefined_bytes(visit, memory->states, lane);
        memory->undefined -= bit_count(undefined);
        FOR_EACH_BIT(byte, undefined)
            memory->states[place_of(visit, lane, byte)] = BYTE_DEFINED;
    }
}

/* Global memory holds results. What was only copied there is followed on, since it may be padding or go unused. */
static bool is_result(const Visit *visit, const Origin *origin) {
    if (visit->request->space != SPACE_GLOBAL)
        return false;
    return origin->computed || visit->plan->class.reads || (is_hosts(visit->shadow) && !origin->is_padding);
}

/* A byte with some defined bits, as in a bit field, counts as defined. */
static void store_doubt(const Visit *visit, Definedness *memory, u32 lane, u32 element, Doubt doubt) {
    u32 bytes = op_detail(visit->warp, visit->op)->insn->access.element_bytes;
    if (visit->plan->arrays & visit->block->operation->plan->printed_arrays)
        return origin_report_use(visit->checker, doubt.origin, visit->warp, visit->op, lane, "is printed");
    if (is_result(visit, origin_at(visit->checker, doubt.origin)))
        return origin_report_use(visit->checker, doubt.origin, visit->warp, visit->op, lane,
                                 "is stored to global memory");
    if (is_hosts(visit->shadow) || (visit->shadow && !ensure_states(visit->checker, visit->shadow)))
        return;
    for (u32 byte = 0; byte < bytes; byte++)
        if ((u8)(doubt.bits >> 8 * byte) == 0xff)
            set_state(memory, place_of(visit, lane, element * bytes + byte), doubt.origin);
}

static void store_doubts(const Visit *visit, Definedness *memory) {
    const OpDetail *detail = op_detail(visit->warp, visit->op);
    const Access *access = &detail->insn->access;
    for (u32 i = ACCESS_DATA; i < detail->src_count; i++) {
        FOR_EACH_BIT(lane,
                     visit->request->pattern->lanes & taint_lanes(visit->warp, visit->warp->frame, detail->src[i])) {
            Doubt doubt = taint_read(visit->warp, visit->warp->frame, detail->src[i], lane);
            if (doubt.bits << (64 - 8 * access->element_bytes))
                store_doubt(visit, memory, lane, (i - ACCESS_DATA) % access->elements, doubt);
        }
    }
}

void defined_check_access(const Visit *visit) {
    Definedness *memory = visit->shadow ? &visit->shadow->defined : local_memory(visit);
    if (!visit->shadow && !memory->states)
        return;
    if (memory->undefined)
        (visit->plan->class.reads ? load : store_defined)(visit, memory);
    if (visit->warp->watched && visit->plan->class.writes)
        store_doubts(visit, memory);
    if (visit->shadow)
        settle(visit->shadow);
}
