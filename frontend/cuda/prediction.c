#include "frontend/cuda/prediction.h"

#include "frontend/cuda/allocation.h"
#include "sim/base/clock.h"

#include <unistd.h>

/* When each part of a GPU is next free. */
typedef struct {
    u64 sms, from_host, to_host, to_peer, from_peer;
} Engines;

typedef VEC(u64) Ends; /* of a timeline's ticks */

static VEC(Ends) timelines;
static VEC(Engines) gpus;

static bool is_predicting(void) {
    return session_options(driver.session)->analysis == ANALYSIS_PROFILE;
}

static Engines *engines_of(u32 ordinal) {
    while (gpus.count < driver.device_count)
        VEC_PUSH(&gpus, (Engines){0});
    return &gpus.items[ordinal];
}

static u64 ready_at(const Task *task) {
    u64 time = task->predicted_ns;
    for (u32 i = 0; i < task->before.count; i++)
        if (task->before.items[i])
            time = MAX(time, timelines.items[i].items[task->before.items[i] - 1]);
    return time;
}

/* The span holds both engines, which may be the same. */
static void occupy(Task *task, TimeSpan span, u64 *engine, u64 *other) {
    u64 ready = ready_at(task), free_at = MAX(*engine, *other);
    span.process = (u32)getpid();
    span.stream = task->stream;
    span.start_ns = MAX(ready, free_at);
    task->predicted_ns = *engine = *other = span.start_ns + span.duration_ns;
    session_add_span(driver.session, &span);
}

static void occupy_sms(Task *task, TimeSpan span, u64 cycles) {
    u64 *sms = &engines_of(span.device)->sms;
    span.duration_ns = cycles_as_ns(cycles, driver.gpu->clock_khz);
    occupy(task, span, sms, sms);
}

static void occupy_link(Task *task, TimeSpan span, Link link, u64 *sender, u64 *receiver) {
    span.duration_ns = link.latency_ns + span.bytes * 1000 / link.mb_per_second;
    occupy(task, span, sender, receiver);
}

void prediction_note_kernel(Task *task) {
    if (!is_predicting())
        return;
    TimeSpan span = {SPAN_KERNEL, task->kernel.program->functions[0].name, .device = task->work.context->ordinal};
    occupy_sms(task, span, session_result(task->kernel.launch)->total.cycles);
}

/* The ordinal of the GPU that holds it, or LOCATION_HOST. Managed memory is taken to be on the task's GPU. */
static int location_of(const Task *task, Region region) {
    const Allocation *allocation = memory_find(driver.memory, region.address);
    const Origin *origin = allocation ? allocation->origin : NULL;
    if (!allocation || (origin && (origin->source == FROM_MALLOC_HOST || origin->source == FROM_REGISTRATION)))
        return LOCATION_HOST;
    return (int)(origin && is_device_address(region.address) ? allocation->device : task->work.context->ordinal);
}

void prediction_note_transfer(Task *task) {
    if (!is_predicting())
        return;
    const SessionOptions *options = session_options(driver.session);
    const Transfer *transfer = &task->work.transfer;
    u64 bytes = transfer->extent.width * transfer->extent.height * transfer->extent.depth;
    int to = location_of(task, transfer->to);
    int from = transfer->pattern_bytes ? to : location_of(task, transfer->from);
    if (!bytes || (from == LOCATION_HOST && to == LOCATION_HOST))
        return;
    TimeSpan span = {.device = (u32)(from == LOCATION_HOST ? to : from), .bytes = bytes};
    Engines *engines = engines_of(span.device);
    if (from == to) {
        u64 traffic = transfer->pattern_bytes ? bytes : 2 * bytes;
        span.kind = SPAN_WITHIN;
        occupy_sms(task, span, driver.gpu->launch_cycles + traffic / driver.gpu->dram_bytes_per_cycle);
    } else if (from == LOCATION_HOST || to == LOCATION_HOST) {
        u64 *engine = from == LOCATION_HOST ? &engines->from_host : &engines->to_host;
        span.kind = from == LOCATION_HOST ? SPAN_FROM_HOST : SPAN_TO_HOST;
        occupy_link(task, span, options->host_link, engine, engine);
    } else {
        span.kind = SPAN_TO_PEER;
        occupy_link(task, span, options->peer_link, &engines->to_peer, &engines_of((u32)to)->from_peer);
    }
}

void prediction_note_completion(const Task *task) {
    if (!is_predicting())
        return;
    u64 end = ready_at(task);
    while (timelines.count <= task->moment.timeline)
        VEC_PUSH(&timelines, (Ends){0});
    VEC_PUSH(&timelines.items[task->moment.timeline], end);
}

f64 prediction_event_seconds(const Task *task) {
    return is_predicting() ? 1e-9 * (f64)ready_at(task) : clock_seconds();
}
