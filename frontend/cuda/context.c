#include "frontend/cuda/context.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/array.h"
#include "frontend/cuda/capture.h"
#include "frontend/cuda/event.h"
#include "frontend/cuda/module.h"
#include "frontend/cuda/scheduler.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_STACK = 512 << 10, LARGEST_L2_FETCH = 128, FIRST_WITHOUT_SYNC_DEPTH = 90 };

static Context *contexts;
static _Thread_local u32 current_ordinal;

static void restore_settings(Context *context) {
    static const u64 default_limits[LIMIT_COUNT] = {
        [LIMIT_STACK] = 1024,   [LIMIT_PRINTF_BUFFER] = 8650752, [LIMIT_HEAP] = 8 << 20,
        [LIMIT_SYNC_DEPTH] = 2, [LIMIT_PENDING_LAUNCHES] = 2048, [LIMIT_L2_FETCH] = 64};
    memcpy(context->limits, default_limits, sizeof default_limits);
    context->limits[LIMIT_PERSISTING_L2] = driver.gpu->l2_bytes * 3 / 16;
    context->flags = context->cache_config = 0;
    memset(context->peers, 0, driver.device_count * sizeof(bool));
}

void contexts_create(void) {
    contexts = NEW_ARRAY(Context, driver.device_count);
    for (u32 i = 0; i < driver.device_count; i++) {
        contexts[i] = (Context){.ordinal = i, .peers = NEW_ARRAY(bool, driver.device_count)};
        restore_settings(&contexts[i]);
    }
}

void contexts_note_lost_output(void) {
    for (u32 i = 0; i < driver.device_count; i++)
        if (contexts[i].output.count)
            session_add_note(driver.session, "what a kernel printed was lost, as on a GPU, since the program ended "
                                             "without waiting for it; call cudaDeviceSynchronize first");
}

CudaError context_find(int ordinal, Context **out) {
    if ((u32)ordinal >= driver.device_count)
        return cudaErrorInvalidDevice;
    *out = &contexts[ordinal];
    return cudaSuccess;
}

Context *context_at(u32 ordinal) {
    return &contexts[ordinal];
}

Context *context_current(void) {
    return &contexts[current_ordinal];
}

void context_make_current(const Context *context) {
    current_ordinal = context->ordinal;
}

CudaError context_status(const Context *context) {
    return context->fault_seen ? context->fault : cudaSuccess;
}

void context_flush_output(Context *context) {
    if (!context->output.count)
        return;
    fwrite(context->output.items, 1, context->output.count, stdout);
    fflush(stdout);
    VEC_FREE(&context->output);
}

void context_add_output(Context *context, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        VEC_PUSH(&context->output, text[i]);
        /* A GPU would overwrite the oldest lines. Showing them early is of more use. */
        if (text[i] == '\n' && context->output.count >= MIN(context->limits[LIMIT_PRINTF_BUFFER], 1 << 30))
            context_flush_output(context);
    }
}

CudaError context_wait(Context *context, const Clock *clock) {
    scheduler_wait(clock);
    context_flush_output(context);
    context->fault_seen = context->fault != cudaSuccess;
    return context->fault;
}

CudaError context_poll(Context *context, const Clock *clock) {
    return scheduler_has_completed(clock) ? context_wait(context, clock) : cudaErrorNotReady;
}

CudaError context_synchronize(Context *context) {
    CUDA_TRY(capture_forbid_on(context));
    return context_wait(context, &context->all_work);
}

bool limit_is_supported(Limit limit) {
    return limit < LIMIT_COUNT && (limit != LIMIT_SYNC_DEPTH || driver_capability() < FIRST_WITHOUT_SYNC_DEPTH);
}

CudaError context_set_limit(Context *context, Limit limit, u64 value) {
    if (!limit_is_supported(limit))
        return cudaErrorUnsupportedLimit;
    if ((limit == LIMIT_STACK && value > LARGEST_STACK) || (limit == LIMIT_L2_FETCH && value > LARGEST_L2_FETCH))
        return cudaErrorInvalidValue;
    if (limit == LIMIT_HEAP && value > driver.gpu->memory_bytes)
        return cudaErrorMemoryAllocation;
    if (limit == LIMIT_HEAP && driver.device->heap && value > driver.device->heap_bytes)
        return cudaErrorInvalidValue; /* a kernel has used it */
    if (limit == LIMIT_HEAP && !driver.device->heap)
        driver.device->heap_bytes = value;
    context->limits[limit] = value;
    return cudaSuccess;
}

void context_reset(Context *context) {
    /* An H100 stays unusable for the rest of the process. */
    if (context_wait(context, &context->all_work) != cudaSuccess)
        context->fault = cudaErrorDevicesUnavailable;
    streams_reset(context);
    events_reset(context);
    arrays_reset(context);
    modules_reset(context);
    allocations_reset(context);
    restore_settings(context);
}
