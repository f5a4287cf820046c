#include "sim/profile/l2.h"

#include <string.h>

static LineQueue line_queue(u64 capacity) {
    return (LineQueue){NEW_ARRAY(u32, MAX(capacity, 1)), (u32)MAX(capacity, 1), 0};
}

void l2_create(L2 *l2, const Gpu *gpu) {
    f64 slice_sector = (f64)(SECTOR_BYTES * gpu->l2_slices);
    *l2 = (L2){.gpu = gpu,
               .dirty = line_queue(gpu->l2_bytes / LINE_BYTES * gpu->l2_dirty_percent / 100),
               .partial = line_queue(gpu->l2_bytes / LINE_BYTES * gpu->l2_partial_percent / 100),
               .slices = NEW_ARRAY(Slice, gpu->l2_slices),
               .read_cycles = slice_sector / (f64)gpu->l2_read_bytes_per_cycle,
               .write_cycles = slice_sector / (f64)gpu->l2_write_bytes_per_cycle,
               .atomic_cycles = 1000 / (f64)gpu->atomics_per_kilocycle,
               .burst_cycles = (f64)(gpu->dram_burst_bytes * gpu->l2_slices) / (f64)gpu->dram_bytes_per_cycle};
}

void l2_reset(L2 *l2) {
    cache_reset(&l2->cache, l2->gpu->l2_bytes * l2->gpu->l2_usable_percent / 100);
    memset(l2->slices, 0, l2->gpu->l2_slices * sizeof *l2->slices);
    l2->dirty.count = l2->partial.count = 0;
}

void l2_free(L2 *l2) {
    cache_free(&l2->cache);
    free(l2->dirty.numbers);
    free(l2->partial.numbers);
    free(l2->slices);
}

static u32 slice_of(const L2 *l2, u32 number) {
    return spread_over(number / (u32)(l2->gpu->l2_interleave_bytes / LINE_BYTES), (u32)l2->gpu->l2_slices);
}

/* Half of the slices lie on an SM's own side of the chip. The latencies of a description are means over both. */
static f64 detour(const L2 *l2, const Transfer *transfer, u32 slice) {
    return ((transfer->sm ^ slice) & 1 ? 0.5 : -0.5) * (f64)l2->gpu->l2_far_latency;
}

/* Channels take turns to refresh. Their bandwidth already allows for it. */
static f64 refresh_wait(const Gpu *gpu, u32 slice, f64 time) {
    u64 phase = ((u64)(s64)time + slice * gpu->dram_refresh_interval / gpu->l2_slices) % gpu->dram_refresh_interval;
    return (f64)(gpu->dram_refresh_cycles - MIN(phase, gpu->dram_refresh_cycles));
}

/* The sectors of all bursts that hold one of these. */
static u32 whole_bursts(const L2 *l2, u32 sectors) {
    if (l2->gpu->dram_burst_bytes >= LINE_BYTES)
        return sectors ? ALL_SECTORS : 0;
    return l2->gpu->dram_burst_bytes > SECTOR_BYTES ? ((sectors | sectors >> 1) & 5) * 3 : sectors;
}

/* A single sector takes a whole burst's time. */
static void use_dram(L2 *l2, Transfer *transfer, u32 slice, u32 sectors, u64 *counter) {
    u32 bursts = bit_count(whole_bursts(l2, sectors)) * SECTOR_BYTES / (u32)l2->gpu->dram_burst_bytes;
    *counter += bit_count(sectors);
    if (sectors)
        transfer_queue(transfer, &l2->slices[slice].channel, bursts * l2->burst_cycles);
}

/* DRAM takes whole sectors, so the rest of a partly written one is read first. */
static void write_back(L2 *l2, Transfer *transfer, CacheLine *line) {
    if (!line->dirty)
        return;
    u32 slice = slice_of(l2, line->number);
    use_dram(l2, transfer, slice, line->dirty & ~line->valid, &transfer->counters->dram_read_sectors);
    use_dram(l2, transfer, slice, line->dirty, &transfer->counters->dram_write_sectors);
    line->valid |= line->dirty;
    line->dirty = 0;
}

static CacheLine *use_line(L2 *l2, Transfer *transfer, u32 number) {
    CacheLine evicted, *line = cache_use(&l2->cache, number, &evicted);
    write_back(l2, transfer, &evicted);
    return line;
}

/* Returns the line that drops out, if it is still cached. */
static CacheLine *enqueue(L2 *l2, LineQueue *queue, u32 number) {
    u32 *place = &queue->numbers[queue->count % queue->capacity], oldest = *place;
    *place = number;
    return queue->count++ >= queue->capacity ? cache_find(&l2->cache, oldest) : NULL;
}

static void make_dirty(L2 *l2, Transfer *transfer, CacheLine *line, LineUse use) {
    CacheLine *oldest = line->dirty ? NULL : enqueue(l2, &l2->dirty, use.number);
    if (oldest)
        write_back(l2, transfer, oldest);
    bool turns_partial = use.sectors & ~line->valid && !(line->dirty & ~line->valid);
    oldest = turns_partial ? enqueue(l2, &l2->partial, use.number) : NULL;
    if (oldest && oldest->dirty & ~oldest->valid)
        write_back(l2, transfer, oldest);
    line->dirty |= use.sectors;
}

/* Returns when the sectors are at the SM, if those that are cached take `latency`. */
static f64 fetch(L2 *l2, Transfer *transfer, u32 slice, CacheLine *line, u32 sectors, u64 latency) {
    u32 missing = whole_bursts(l2, sectors & ~line->valid) & ~line->valid;
    if (missing) {
        use_dram(l2, transfer, slice, missing, &transfer->counters->dram_read_sectors);
        line->valid |= missing;
        line->arrival =
            transfer_done(transfer, l2->gpu->dram_latency) + refresh_wait(l2->gpu, slice, transfer_done(transfer, 0));
    }
    return MAX(line->arrival, transfer_done(transfer, latency)) + detour(l2, transfer, slice);
}

f64 l2_read(L2 *l2, Transfer *transfer, u32 number, u32 sectors) {
    u32 slice = slice_of(l2, number);
    transfer->counters->l2_read_sectors += bit_count(sectors);
    transfer_queue(transfer, &l2->slices[slice].cache, MAX(bit_count(sectors) * l2->read_cycles, 1));
    return fetch(l2, transfer, slice, use_line(l2, transfer, number), sectors, l2->gpu->l2_latency);
}

/* Float sums at one address wait for each other, for longer than a pass takes. */
static f64 update_cycles(const L2 *l2, Slice *slice, LineUse use, bool is_float) {
    u32 dependent = use.passes - bit_count(use.sectors) + (slice->last_updated == use.number);
    slice->last_updated = use.number;
    f64 waiting = is_float ? dependent * 1000 / (f64)l2->gpu->float_atomics_per_kilocycle : 0;
    return MAX(use.passes * l2->atomic_cycles, waiting);
}

f64 l2_update(L2 *l2, Transfer *transfer, LineUse use, bool is_float) {
    u32 slice = slice_of(l2, use.number);
    transfer_queue(transfer, &l2->slices[slice].cache, update_cycles(l2, &l2->slices[slice], use, is_float));
    CacheLine *line = use_line(l2, transfer, use.number);
    f64 answered = fetch(l2, transfer, slice, line, use.sectors, l2->gpu->atomic_latency);
    make_dirty(l2, transfer, line, use);
    return answered;
}

void l2_write(L2 *l2, Transfer *transfer, LineUse use, const ByteMask *mask, u32 sent) {
    transfer->counters->l2_write_sectors += sent;
    if (sent) /* a mask of bytes takes as long as a sector */
        transfer_queue(transfer, &l2->slices[slice_of(l2, use.number)].cache, (sent + use.partial) * l2->write_cycles);
    CacheLine *line = use_line(l2, transfer, use.number);
    FOR_EACH_BIT(sector, use.sectors) {
        line->written[sector] |= use.partial ? mask->bytes[sector] : UINT32_MAX;
        line->valid |= (line->written[sector] == UINT32_MAX) << sector;
    }
    make_dirty(l2, transfer, line, use);
}
