#include "sim/profile/hierarchy.h"

#include <math.h>
#include <string.h>

enum { MERGER_BITS = 10 };

/* A line that waits to go to L2, and takes up further stores meanwhile. */
typedef struct {
    u32 number, sectors;
    f64 leaves;
} BufferedStore;

typedef struct {
    Cache l1;
    Server banks, reads, writes;
    BufferedStore stores[MAX_STORE_BUFFER_LINES];
    u32 next_store;
} SmMemory;

/* A read on its way to L2, which other SMs of the cluster may join. */
typedef struct {
    u32 number;
    u8 sectors, readers;
    u16 sm;
    f64 start, answered;
} PendingRead;

typedef struct {
    PendingRead reads[1 << MERGER_BITS];
} Merger;

struct Hierarchy {
    const Gpu *gpu;
    SmMemory *sms;
    Merger *mergers;
    L2 l2;
    u64 l1_bytes;
    f64 read_cycles, write_cycles; /* of an SM's port, for each sector */
};

Hierarchy *hierarchy_create(const Gpu *gpu) {
    Hierarchy *hierarchy = NEW(Hierarchy);
    *hierarchy = (Hierarchy){.gpu = gpu,
                             .sms = NEW_ARRAY(SmMemory, gpu->sm_count),
                             .mergers = NEW_ARRAY(Merger, gpu->sm_clusters),
                             .read_cycles = SECTOR_BYTES / (f64)gpu->sm_read_bytes_per_cycle,
                             .write_cycles = SECTOR_BYTES / (f64)gpu->sm_write_bytes_per_cycle};
    l2_create(&hierarchy->l2, gpu);
    return hierarchy;
}

void hierarchy_destroy(Hierarchy *hierarchy) {
    if (!hierarchy)
        return;
    for (u32 sm = 0; sm < hierarchy->gpu->sm_count; sm++)
        cache_free(&hierarchy->sms[sm].l1);
    l2_free(&hierarchy->l2);
    free(hierarchy->sms);
    free(hierarchy->mergers);
    free(hierarchy);
}

void hierarchy_invalidate(Hierarchy *hierarchy, u32 sm) {
    cache_reset(&hierarchy->sms[sm].l1, hierarchy->l1_bytes);
}

static u32 cluster_of(const Hierarchy *hierarchy, u32 sm) {
    return sm / (u32)hierarchy->gpu->cluster_run % (u32)hierarchy->gpu->sm_clusters;
}

void hierarchy_reset(Hierarchy *hierarchy, u32 sm_count, u64 shared_bytes) {
    const Gpu *gpu = hierarchy->gpu;
    hierarchy->l1_bytes = gpu->l1_bytes - MIN(shared_bytes, gpu->l1_bytes);
    for (u32 sm = 0; sm < sm_count; sm++) {
        hierarchy->sms[sm] = (SmMemory){.l1 = hierarchy->sms[sm].l1};
        hierarchy_invalidate(hierarchy, sm);
    }
    u64 clusters = MIN((sm_count + gpu->cluster_run - 1) / gpu->cluster_run, gpu->sm_clusters);
    memset(hierarchy->mergers, 0, clusters * sizeof(Merger));
    l2_reset(&hierarchy->l2);
}

void hierarchy_use_banks(Hierarchy *hierarchy, Transfer *transfer, u32 wavefronts) {
    transfer_queue(transfer, &hierarchy->sms[transfer->sm].banks, wavefronts);
}

static f64 read_through_merger(Hierarchy *hierarchy, Transfer *transfer, u32 number, u32 sectors) {
    const Gpu *gpu = hierarchy->gpu;
    transfer_queue(transfer, &hierarchy->sms[transfer->sm].reads, MAX(bit_count(sectors) * hierarchy->read_cycles, 1));
    u32 slot = (number * LINE_SECTORS + lowest_bit(sectors)) * 0x9e3779b1U >> (32 - MERGER_BITS);
    PendingRead *read = &hierarchy->mergers[cluster_of(hierarchy, transfer->sm)].reads[slot];
    f64 start = transfer_done(transfer, 0);
    if (read->number == number && read->sectors == sectors && read->sm != transfer->sm &&
        read->readers < gpu->merged_reads && fabs(start - read->start) < (f64)gpu->l2_latency / 2) {
        read->readers++;
        return MAX(read->answered, start + (f64)gpu->l2_latency);
    }
    f64 answered = l2_read(&hierarchy->l2, transfer, number, sectors);
    *read = (PendingRead){number, (u8)sectors, 1, (u16)transfer->sm, start, answered};
    return answered;
}

f64 hierarchy_load(Hierarchy *hierarchy, Transfer *transfer, LineUse use, bool past_l1) {
    if (past_l1)
        return read_through_merger(hierarchy, transfer, use.number, use.sectors);
    CacheLine evicted, *line = cache_use(&hierarchy->sms[transfer->sm].l1, use.number, &evicted);
    u32 missing = use.sectors & ~line->valid;
    transfer->counters->l1_hit_sectors += bit_count(use.sectors & line->valid);
    if (missing)
        line->arrival = read_through_merger(hierarchy, transfer, use.number, missing);
    line->valid |= missing;
    return MAX(line->arrival, transfer_done(transfer, hierarchy->gpu->l1_latency));
}

f64 hierarchy_update(Hierarchy *hierarchy, Transfer *transfer, LineUse use, bool is_float) {
    SmMemory *sm = &hierarchy->sms[transfer->sm];
    CacheLine *line = cache_find(&sm->l1, use.number);
    if (line)
        line->valid &= ~use.sectors;
    transfer_queue(transfer, &sm->writes, (use.passes + use.partial) * hierarchy->write_cycles);
    return l2_update(&hierarchy->l2, transfer, use, is_float);
}

/* Returns the sectors that are not already on their way. */
static u32 buffer_store(const Gpu *gpu, SmMemory *sm, const Transfer *transfer, LineUse use) {
    f64 start = transfer_done(transfer, 0), stay = (f64)gpu->store_buffer_cycles;
    for (BufferedStore *store = sm->stores; store < sm->stores + gpu->store_buffer_lines; store++) {
        if (store->number == use.number && start < store->leaves &&
            start > store->leaves - 2 * stay - sm->writes.backlog) {
            u32 added = use.sectors & ~store->sectors;
            store->sectors |= added;
            return added;
        }
    }
    sm->stores[sm->next_store] = (BufferedStore){
        use.number, use.sectors, MAX(start, transfer->now + server_wait(&sm->writes, transfer->now)) + stay};
    sm->next_store = sm->next_store + 1 < gpu->store_buffer_lines ? sm->next_store + 1 : 0;
    return use.sectors;
}

/* L1 writes through. It keeps whole sectors, and whatever it gets of local memory, which no other SM can write. */
void hierarchy_store(Hierarchy *hierarchy, Transfer *transfer, LineUse use, const ByteMask *mask, bool is_local) {
    SmMemory *sm = &hierarchy->sms[transfer->sm];
    CacheLine evicted;
    if (is_local || !use.partial)
        cache_use(&sm->l1, use.number, &evicted)->valid |= use.sectors;
    u32 sent = bit_count(is_local ? use.sectors : buffer_store(hierarchy->gpu, sm, transfer, use));
    Transfer onward = *transfer;
    if (sent)
        transfer_queue(&onward, &sm->writes, (sent + use.partial) * hierarchy->write_cycles);
    l2_write(&hierarchy->l2, &onward, use, mask, sent);
    transfer->drained = MAX(transfer->drained, onward.served);
}
