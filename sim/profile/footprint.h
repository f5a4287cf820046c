/* The lines and sectors that a request touches. */
#pragma once

#include "sim/engine/access.h"
#include "sim/profile/cache.h"

typedef struct {
    u32 number;
    u8 sectors;
    u8 passes;    /* of an atomic unit: one for each sector, and more where lanes share an address */
    bool partial; /* some bytes of those sectors are left out */
} LineUse;

typedef struct {
    u32 bytes[LINE_SECTORS];
} ByteMask;

/* Each word of a thread's local memory lies in another line. */
enum { MAX_FOOTPRINT_LINES = WARP_SIZE * MAX_ACCESS_BYTES / BANK_BYTES };

typedef struct {
    u32 count;
    u32 wavefronts; /* cycles of the L1 cache */
    LineUse lines[MAX_FOOTPRINT_LINES];
    ByteMask masks[MAX_FOOTPRINT_LINES];
} Footprint;

/* Numbers have 32 bits, so lines that lie hundreds of gigabytes apart may share one. */
static inline u32 line_number(u64 address) {
    return (u32)(address / LINE_BYTES) + (u32)(address / LINE_BYTES >> 32) * 0x9e3779b1U;
}

/* Of a global request, or of a local one with its lines numbered from the warp's first. */
void footprint_of(Footprint *footprint, const Request *request);

/* Sets the passes of a global atomic's footprint. */
void footprint_count_passes(Footprint *footprint, const Request *request);

/* Adds one texel; false if there is no room for it. */
bool footprint_add_texel(Footprint *footprint, const TexelPlace *place);
