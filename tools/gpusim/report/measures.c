#include "tools/gpusim/report/measures.h"

enum { SECTOR_BYTES = 32, COALESCED_SECTORS = 4 };

u64 measure_instructions(const Counters *counters) {
    return counters->warp_instructions;
}

u64 measure_split_warps(const Counters *counters) {
    return counters->divergent_warps;
}

u64 measure_global_accesses(const Counters *counters) {
    return counters->global_thread_loads + counters->global_thread_stores + counters->global_thread_atomics;
}

u64 measure_requests(const Counters *counters) {
    return counters->global_load_requests + counters->global_store_requests + counters->global_atomic_requests;
}

u64 measure_sectors(const Counters *counters) {
    return counters->global_load_sectors + counters->global_store_sectors + counters->global_atomic_sectors;
}

u64 measure_bursts(const Counters *counters) {
    return counters->global_load_bursts + counters->global_store_bursts + counters->global_atomic_bursts;
}

u64 measure_shared_accesses(const Counters *counters) {
    return counters->shared_thread_loads + counters->shared_thread_stores + counters->shared_thread_atomics;
}

u64 measure_bank_conflicts(const Counters *counters) {
    return counters->shared_bank_conflicts;
}

u64 measure_collisions(const Counters *counters) {
    return counters->global_atomic_collisions + counters->shared_atomic_collisions;
}

static u64 measure_splits(const Counters *counters) {
    return counters->divergent_branches;
}

/* Counts only where requests take more sectors than a coalesced one of floats, and use under half of their bytes. */
static u64 excess(u64 requests, u64 sectors, u64 bytes) {
    u64 needed = round_up(bytes, SECTOR_BYTES) / SECTOR_BYTES;
    return sectors > COALESCED_SECTORS * requests && sectors > 2 * needed ? sectors - needed : 0;
}

static u64 measure_excess_sectors(const Counters *counters) {
    return excess(counters->global_load_requests, counters->global_load_sectors, counters->global_load_bytes) +
           excess(counters->global_store_requests, counters->global_store_sectors, counters->global_store_bytes);
}

f64 percent_of_lanes(Visits visits) {
    return visits.warps ? (f64)(u64)(1000.0 * (f64)visits.lanes / WARP_SIZE / (f64)visits.warps) / 10 : 0;
}

f64 percent_of_lanes_in(const Counters *counters) {
    return percent_of_lanes((Visits){counters->warp_instructions, counters->thread_instructions});
}

const Waste wastes[WASTE_KINDS] = {
    {"divergence", measure_split_warps, "warp splits", "warps split", measure_splits, measure_instructions, 3,
     "A warp runs each side of a branch in turn, with the other lanes idle. Let the condition change only between "
     "warps: give neighbouring threads the same kind of work, or sort the work first."},
    {"uncoalesced", measure_excess_sectors, "extra sector", "extra sectors", measure_excess_sectors, NULL, 1,
     "Memory moves in sectors of 32 bytes. Let threadIdx.x pick neighbouring elements: swap rows and columns, use a "
     "struct of arrays, or pass a tile through shared memory."},
    {"bank conflicts", measure_bank_conflicts, "extra wavefront", "extra wavefronts", measure_bank_conflicts,
     measure_shared_accesses, 1,
     "Lanes that want different words of one bank take turns. Pad each row by one element, as in tile[32][33], or let "
     "neighbouring lanes use neighbouring words."},
    {"atomics", measure_collisions, "collision", "collisions", measure_collisions, NULL, 1,
     "Atomics on one address take turns. Combine within the warp first (__reduce_add_sync, shuffles), or spread the "
     "updates over private copies and merge those at the end."},
};

u64 measure_l2_reads(const Counters *counters) {
    return counters->l2_read_sectors;
}

u64 measure_l2_writes(const Counters *counters) {
    return counters->l2_write_sectors;
}

u64 measure_dram_sectors(const Counters *counters) {
    return counters->dram_read_sectors + counters->dram_write_sectors;
}

u64 measure_stalls(const Counters *counters) {
#define X(name) +counters->name
    return 0 STALL_COUNTERS(X);
#undef X
}
