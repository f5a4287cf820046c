#include "sim/profile/footprint.h"

enum {
    TAGS_PER_CYCLE = 4,
    TEXELS_PER_CYCLE = 4,
    /* An image of two dimensions is stored in tiles. These are a sector's and a line's. */
    SECTOR_TILE_BYTES = 16,
    SECTOR_TILE_ROWS = 2,
    LINE_TILE_BYTES = 32,
    LINE_TILE_ROWS = 4,
};

static u32 append_line(Footprint *footprint, u32 number) {
    footprint->lines[footprint->count] = (LineUse){.number = number};
    footprint->masks[footprint->count] = (ByteMask){0};
    return footprint->count++;
}

static u32 position_of(Footprint *footprint, u32 number) {
    for (u32 i = footprint->count; i-- > 0;)
        if (footprint->lines[i].number == number)
            return i;
    return append_line(footprint, number);
}

/* Returns whether they are new to it. The bytes lie within one sector. */
ALWAYS_INLINE bool add_bytes(Footprint *footprint, u32 position, u64 address, u32 width) {
    u32 *mask = &footprint->masks[position].bytes[address / SECTOR_BYTES % LINE_SECTORS];
    u32 bytes = (u32)(((u64)1 << width) - 1) << address % SECTOR_BYTES, before = *mask;
    *mask |= bytes;
    return *mask != before;
}

static void add_range(Footprint *footprint, u64 address, u64 end) {
    while (address < end) {
        u32 width = (u32)MIN(end - address, SECTOR_BYTES - address % SECTOR_BYTES);
        add_bytes(footprint, position_of(footprint, line_number(address)), address, width);
        address += width;
    }
}

/* Returns the most words that are wanted from one bank. A filter spares most lanes the search for their line. */
static u32 add_lanes(Footprint *footprint, const Request *request) {
    const Pattern *pattern = request->pattern;
    u8 wanted[BANK_COUNT] = {0}, most = 0;
    u64 last_line = UINT64_MAX, seen = 0;
    u32 position = 0;
    FOR_EACH_BIT(lane, pattern->lanes) {
        u64 address = request->address + pattern->offsets[lane], line = address / LINE_BYTES;
        if (line != last_line) {
            u64 bit = (u64)1 << (line * 0x9e3779b97f4a7c15U >> 58);
            position = seen & bit ? position_of(footprint, line_number(address))
                                  : append_line(footprint, line_number(address));
            seen |= bit;
            last_line = line;
        }
        u32 word = address % LINE_BYTES / BANK_BYTES;
        wanted[word] += add_bytes(footprint, position, address, pattern->width) && address % BANK_BYTES == 0;
        most = MAX(most, wanted[word]);
    }
    return most;
}

static void add_local_lanes(Footprint *footprint, const Request *request) {
    const Pattern *pattern = request->pattern;
    FOR_EACH_BIT(lane, pattern->lanes) {
        for (u32 byte = 0; byte < pattern->width; byte += BANK_BYTES) {
            u32 address = local_offset((u32)request->address + pattern->offsets[lane] + byte, lane);
            add_bytes(footprint, position_of(footprint, line_number(address)), address,
                      MIN(pattern->width, BANK_BYTES));
        }
    }
}

void footprint_of(Footprint *footprint, const Request *request) {
    const Pattern *pattern = request->pattern;
    u32 conflicts = 0, registers = (pattern->width + BANK_BYTES - 1) / BANK_BYTES;
    footprint->count = 0;
    if (request->space == SPACE_LOCAL)
        add_local_lanes(footprint, request);
    else if (pattern->kind == PATTERN_DENSE || pattern->span == pattern->width)
        add_range(footprint, request->address, request->address + pattern->span);
    else
        conflicts = add_lanes(footprint, request);
    footprint->wavefronts = MAX(MAX(conflicts, registers), (footprint->count + TAGS_PER_CYCLE - 1) / TAGS_PER_CYCLE);
    for (u32 i = 0; i < footprint->count; i++) {
        LineUse *line = &footprint->lines[i];
        for (u32 sector = 0; sector < LINE_SECTORS; sector++) {
            u32 bytes = footprint->masks[i].bytes[sector];
            line->sectors |= (bytes != 0) << sector;
            line->passes += bytes != 0;
            line->partial |= bytes != 0 && bytes != UINT32_MAX;
        }
    }
}

void footprint_count_passes(Footprint *footprint, const Request *request) {
    const Pattern *pattern = request->pattern;
    u8 most[WARP_SIZE][LINE_SECTORS] = {0};
    FOR_EACH_BIT(lane, pattern->collisions ? pattern->lanes : 0) {
        u8 earlier = 0;
        FOR_EACH_BIT(other, pattern->lanes & ((1U << lane) - 1))
            earlier += pattern->offsets[other] == pattern->offsets[lane];
        u64 address = request->address + pattern->offsets[lane];
        u32 position = position_of(footprint, line_number(address));
        u8 *repeats = &most[position][address / SECTOR_BYTES % LINE_SECTORS];
        footprint->lines[position].passes += earlier > *repeats;
        *repeats = MAX(*repeats, earlier);
    }
}

bool footprint_add_texel(Footprint *footprint, const TexelPlace *place) {
    u64 address = place->image + place->byte;
    if (place->pitch) {
        u64 tiles_across = (place->pitch + LINE_TILE_BYTES - 1) / LINE_TILE_BYTES;
        u64 tile = place->row / LINE_TILE_ROWS * tiles_across + place->byte / LINE_TILE_BYTES;
        u64 sector = place->row % LINE_TILE_ROWS / SECTOR_TILE_ROWS * 2 + place->byte / SECTOR_TILE_BYTES % 2;
        address = place->image + tile * LINE_BYTES + sector * SECTOR_BYTES;
    }
    if (footprint->count == WARP_SIZE)
        return false;
    footprint->lines[position_of(footprint, line_number(address))].sectors |= 1U
                                                                              << address / SECTOR_BYTES % LINE_SECTORS;
    footprint->wavefronts = WARP_SIZE / TEXELS_PER_CYCLE;
    return true;
}
