#include "tools/measure/outcomes.h"

enum { BATCH_RUNS = 500, MAX_OUTCOMES = 1000 };

typedef struct {
    u64 counts[2]; /* idle and stressed */
} Tally;

typedef struct {
    const Mirror *mirror;
    Traffic *traffic;
    const Watch *watches;
    u32 watch_count;
    size_t row_bytes;    /* of all the watched values */
    CUdeviceptr initial; /* a copy of all the launch's memory */
    CUdeviceptr rows;    /* for one batch */
    u8 *fetched;
    CUstream stream;
    Map tallies; /* by row */
    u64 unlisted, random;
} Sampler;

/* Between the launch's memory and the copy of its initial state. */
static GsStatus copy_state(const Sampler *sampler, bool restores, GsError *err) {
    CUdeviceptr copy = sampler->initial;
    FOR_EACH(placement, &sampler->mirror->placements) {
        CUDA_TRY(cuMemcpyDtoDAsync, restores ? placement->real : copy, restores ? copy : placement->real,
                 placement->size, sampler->stream);
        copy += placement->size;
    }
    return GS_OK;
}

static GsStatus queue_run(const Sampler *sampler, CUdeviceptr row, GsError *err) {
    GS_TRY(copy_state(sampler, true, err));
    GS_TRY(mirror_launch(sampler->mirror, sampler->stream, err));
    for (const Watch *watch = sampler->watches; watch < sampler->watches + sampler->watch_count; watch++) {
        size_t size = watch->count * watch->element->bytes;
        CUDA_TRY(cuMemcpyDtoDAsync, row, mirror_address(sampler->mirror, watch->address), size, sampler->stream);
        row += size;
    }
    return GS_OK;
}

static void count_row(Sampler *sampler, const u8 *row, bool stressed) {
    Tally *tally = map_get_bytes(&sampler->tallies, row, sampler->row_bytes);
    if (!tally && sampler->tallies.count < MAX_OUTCOMES)
        *map_slot_bytes(&sampler->tallies, row, sampler->row_bytes) = tally = NEW(Tally);
    ++*(tally ? &tally->counts[stressed] : &sampler->unlisted);
}

/* Of the launch's memory; 0 if the one that it picks is not there. */
static CUdeviceptr random_word(Sampler *sampler) {
    const Mirror *mirror = sampler->mirror;
    const Placement *placement = &mirror->placements.items[next_random(&sampler->random) % mirror->placements.count];
    u64 words = placement->real % sizeof(u32) ? 0 : placement->size / sizeof(u32);
    return words ? placement->real + next_random(&sampler->random) % words * sizeof(u32) : 0;
}

static GsStatus run_batch(Sampler *sampler, u64 runs, bool stressed, GsError *err) {
    for (u64 i = 0; i < runs; i++) {
        if (stressed)
            GS_TRY(traffic_keep_busy(sampler->traffic, random_word(sampler), err));
        GS_TRY(queue_run(sampler, sampler->rows + i * sampler->row_bytes, err));
    }
    while (stressed && cuStreamQuery(sampler->stream) == CUDA_ERROR_NOT_READY)
        GS_TRY(traffic_keep_busy(sampler->traffic, random_word(sampler), err));
    CUDA_TRY(cuCtxSynchronize, );
    CUDA_TRY(cuMemcpyDtoH, sampler->fetched, sampler->rows, runs * sampler->row_bytes);
    for (u64 i = 0; i < runs; i++)
        count_row(sampler, sampler->fetched + i * sampler->row_bytes, stressed);
    return GS_OK;
}

static GsStatus sample(Sampler *sampler, u64 runs, GsError *err) {
    u64 state_bytes = 1;
    FOR_EACH(placement, &sampler->mirror->placements)
        state_bytes += placement->size;
    CUDA_TRY(cuStreamCreate, &sampler->stream, CU_STREAM_NON_BLOCKING);
    CUDA_TRY(cuMemAlloc, &sampler->initial, state_bytes);
    CUDA_TRY(cuMemAlloc, &sampler->rows, BATCH_RUNS * sampler->row_bytes);
    GS_TRY(mirror_upload(sampler->mirror, err));
    GS_TRY(copy_state(sampler, false, err));
    for (int stressed = 0; stressed <= 1; stressed++)
        for (u64 done = 0; done < runs; done += BATCH_RUNS)
            GS_TRY(run_batch(sampler, MIN(runs - done, BATCH_RUNS), stressed, err));
    return GS_OK;
}

static json_t *outcomes_json(const Sampler *sampler, u64 runs) {
    json_t *names = json_array(), *seen = json_array();
    for (u32 i = 0; i < sampler->watch_count; i++)
        json_array_append_new(names, json_string(sampler->watches[i].name));
    FOR_EACH(entry, &sampler->tallies) {
        const Tally *tally = entry->value;
        json_t *values = watch_values_json(sampler->watches, sampler->watch_count, (const u8 *)entry->key);
        json_array_append_new(seen, json_pack("{s:o, s:I, s:I}", "values", values, "idle", (json_int_t)tally->counts[0],
                                              "stressed", (json_int_t)tally->counts[1]));
    }
    return json_pack("{s:o, s:I, s:o, s:o*}", "watch", names, "runs", (json_int_t)runs, "seen", seen, "unlisted",
                     sampler->unlisted ? json_integer((json_int_t)sampler->unlisted) : NULL);
}

GsStatus outcomes_measure(const Mirror *mirror, Traffic *traffic, const Watch *watches, u32 watch_count, u64 runs,
                          json_t **out, GsError *err) {
    Sampler sampler = {.mirror = mirror, .traffic = traffic, .watches = watches, .watch_count = watch_count};
    for (u32 i = 0; i < watch_count; i++)
        sampler.row_bytes += watches[i].count * watches[i].element->bytes;
    sampler.fetched = must_calloc(BATCH_RUNS, sampler.row_bytes);
    GsStatus status = sample(&sampler, runs, err);
    *out = status == GS_OK ? outcomes_json(&sampler, runs) : NULL;
    cuCtxSynchronize();
    cuMemFree(sampler.initial);
    cuMemFree(sampler.rows);
    if (sampler.stream)
        cuStreamDestroy(sampler.stream);
    FOR_EACH(entry, &sampler.tallies)
        free(entry->value);
    map_free(&sampler.tallies);
    free(sampler.fetched);
    return status;
}
