#include "frontend/cuda/stream.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/capture.h"
#include "frontend/cuda/scheduler.h"

#include <pthread.h>

_Thread_local bool default_stream_is_per_thread;

Stream *stream_create(Context *context, u32 flags, int priority) {
    static u64 last_id;
    Stream *stream = NEW(Stream);
    *stream = (Stream){.handle = handle_create(HANDLE_STREAM, stream),
                       .context = context,
                       .id = ++last_id,
                       .flags = flags,
                       .priority = MAX(GREATEST_PRIORITY, MIN(priority, LEAST_PRIORITY))};
    return stream;
}

void stream_destroy(Stream *stream) {
    capture_forget_stream(stream);
    handle_destroy(stream->handle);
    VEC_FREE(&stream->clock);
    VEC_FREE(&stream->frontier);
    free(stream->hints);
    free(stream);
}

void streams_reset(const Context *context) {
    u32 position = 0;
    for (Stream *stream; (stream = handle_next(HANDLE_STREAM, &position));)
        if (stream->context == context)
            stream_destroy(stream);
}

static Stream *legacy_stream(Context *context) {
    Stream *stream = handle_object(HANDLE_STREAM, context->legacy_stream);
    if (!stream) {
        stream = stream_create(context, 0, 0);
        stream->id = 0;
        context->legacy_stream = stream->handle;
    }
    return stream;
}

static void destroy_own_streams(void *handles) {
    driver_lock();
    for (u32 i = 0; i < driver.device_count; i++) {
        Stream *stream = handle_object(HANDLE_STREAM, ((Handle *)handles)[i]);
        if (stream)
            stream_destroy(stream);
    }
    driver_unlock();
    free(handles);
}

static Stream *own_stream(Context *context) {
    static pthread_key_t key; /* to this thread's handles, by ordinal */
    static bool has_key;
    if (!has_key)
        has_key = pthread_key_create(&key, destroy_own_streams) == 0;
    Handle *handles = pthread_getspecific(key);
    if (!handles)
        pthread_setspecific(key, handles = NEW_ARRAY(Handle, driver.device_count));
    Stream *stream = handle_object(HANDLE_STREAM, handles[context->ordinal]);
    if (!stream) {
        stream = stream_create(context, 0, 0);
        handles[context->ordinal] = stream->handle;
    }
    return stream;
}

CudaError stream_find(Handle handle, Stream **out) {
    if (handle == STREAM_DEFAULT)
        handle = default_stream_is_per_thread ? STREAM_PER_THREAD : STREAM_LEGACY;
    *out = handle == STREAM_LEGACY       ? legacy_stream(context_current())
           : handle == STREAM_PER_THREAD ? own_stream(context_current())
                                         : handle_object(HANDLE_STREAM, handle);
    return *out ? context_status((*out)->context) : cudaErrorInvalidResourceHandle;
}

bool stream_is_legacy(const Stream *stream) {
    return stream->handle == stream->context->legacy_stream;
}

CudaError stream_open(Stream *stream) {
    if (stream_is_legacy(stream)) {
        CUDA_TRY(capture_forbid_legacy_stream(stream->context));
        clock_join(&stream->clock, &stream->context->blocking_work);
    } else if (!(stream->flags & STREAM_NON_BLOCKING)) {
        clock_join(&stream->clock, &legacy_stream(stream->context)->clock);
    }
    return cudaSuccess;
}

void stream_close(Stream *stream) {
    if (!(stream->flags & STREAM_NON_BLOCKING))
        clock_join(&stream->context->blocking_work, &stream->clock);
    clock_join(&stream->context->all_work, &stream->clock);
}

CudaError stream_enqueue(Stream *stream, Work *work) {
    if (!work->context)
        work->context = stream->context;
    if (stream->capture)
        return capture_work(stream, work);
    CudaError error = stream_open(stream);
    if (error != cudaSuccess) {
        work_free(work);
        return error;
    }
    scheduler_submit(work, stream->id, &stream->clock);
    stream_close(stream);
    return cudaSuccess;
}

CudaError stream_submit(Stream *stream, Work *work) {
    CUDA_TRY(stream_enqueue(stream, work));
    scheduler_run();
    return cudaSuccess;
}

static bool blocks_host(const Transfer *transfer, bool asynchronous) {
    if (asynchronous)
        return transfer->to.place == PLACE_PAGEABLE;
    return !is_device_address(transfer->to.address) ||
           (!transfer->pattern_bytes && !is_device_address(transfer->from.address));
}

CudaError stream_transfer(Stream *stream, Transfer transfer, bool asynchronous) {
    if (extent_is_empty(transfer.extent))
        return cudaSuccess;
    CUDA_TRY(transfer_check(&transfer, stream->capture != NULL));
    Work work = {.kind = WORK_TRANSFER, .transfer = transfer};
    if (stream->capture)
        return asynchronous ? stream_enqueue(stream, &work) : capture_forbid_stream(stream);
    if (blocks_host(&transfer, asynchronous)) {
        CUDA_TRY(stream_enqueue(stream, &work));
        return context_wait(stream->context, &stream->clock);
    }
    if (transfer.from.place == PLACE_PAGEABLE && !scheduler_is_idle())
        CUDA_TRY(transfer_stage(&work.transfer));
    return stream_submit(stream, &work);
}

/* Waiting for the legacy stream also waits for the streams that synchronise with it. */
static CudaError find_goal(Stream *stream, const Clock **goal) {
    CUDA_TRY(capture_forbid_stream(stream));
    *goal = stream_is_legacy(stream) ? &stream->context->blocking_work : &stream->clock;
    return stream_is_legacy(stream) ? capture_forbid_legacy_stream(stream->context) : cudaSuccess;
}

CudaError stream_synchronize(Stream *stream) {
    const Clock *goal;
    CUDA_TRY(find_goal(stream, &goal));
    return context_wait(stream->context, goal);
}

CudaError stream_query(Stream *stream) {
    const Clock *goal;
    CUDA_TRY(find_goal(stream, &goal));
    return context_poll(stream->context, goal);
}
