/* What an asynchronous copy costs when it goes past L1. Each line that L2 returns is written straight to shared memory,
 * so the cost depends on how the two addresses of each lane lie to each other. */
#include "sim/engine/access.h"

enum { COPY_BYTES = 16, ROW_BYTES = BANK_COUNT * BANK_BYTES };

static u32 distinct(const u64 *keys, u32 lanes) {
    u32 firsts = 0;
    FOR_EACH_BIT(lane, lanes) {
        bool repeats = false;
        FOR_EACH_BIT(earlier, firsts)
            repeats |= keys[earlier] == keys[lane];
        firsts |= (u32)!repeats << lane;
    }
    return bit_count(firsts);
}

/* A line takes one wavefront for each row of the banks that it reaches, or two if its sectors are cut in half. A
 * sector is asked for once for each sector of shared memory that it goes to. */
static void recount(const CopySource *source, Site *site, const Request *store, SharedCost usual) {
    u64 sectors[WARP_SIZE], pieces[WARP_SIZE], wavefronts[WARP_SIZE];
    u32 lanes = source->lanes & store->pattern->lanes;
    FOR_EACH_BIT(lane, lanes) {
        u32 from = source->addresses[lane], to = (u32)store->address + store->pattern->offsets[lane];
        u64 line = (u64)(from / ROW_BYTES) << 32;
        sectors[lane] = from / SECTOR_BYTES;
        pieces[lane] = line | to / SECTOR_BYTES;
        wavefronts[lane] = line | to / ROW_BYTES << 2 | ((from ^ to) & COPY_BYTES ? 2 | from / COPY_BYTES % 2 : 0);
    }
    source->site->sectors += MAX(distinct(pieces, lanes), distinct(sectors, lanes)) - distinct(sectors, lanes);
    u32 count = distinct(wavefronts, lanes), more = MAX(count, usual.wavefronts) - usual.wavefronts;
    site->wavefronts += more;
    site->conflicts += more;
}

void count_direct_copy(Warp *warp, const Op *op, const Request *request) {
    CopySource *source = &warp->block->worker->copy;
    if (request->space == SPACE_SHARED) {
        if (source->lanes)
            recount(source, &warp->sites[op->index], request, request->pattern->bank_costs[op->banking]);
        source->lanes = 0;
        return;
    }
    source->site = &warp->sites[op->index];
    source->lanes |= request->pattern->lanes;
    FOR_EACH_BIT(lane, request->pattern->lanes)
        source->addresses[lane] = (u32)request->address + request->pattern->offsets[lane];
}
