/* What every entry point of libcudart is made of. The mechanisms behind them are in frontend/cuda. */
#pragma once

#include "frontend/cuda/complaint.h"
#include "frontend/cuda/stream.h"
#include "frontend/cudart/abi.h"

#define EXPORT __attribute__((visibility("default")))
#define API EXPORT CudaError
#define UNUSED __attribute__((unused))

/* 12090 or 13000: the library that this is linked into. */
extern const int runtime_version;

/* The calling thread's last error. */
extern _Thread_local CudaError last_error;

/* Every entry point returns through this, which remembers a failure for cudaGetLastError. */
CudaError result(CudaError error);

#define CHECK(call)                 \
    do {                            \
        CudaError checked = (call); \
        if (checked != cudaSuccess) \
            return result(checked); \
    } while (0)

#define REQUIRE(condition) CHECK((condition) ? cudaSuccess : cudaErrorInvalidValue)

CudaError entry_begin(const char *name, bool uses_context);
void entry_end(const CudaError *unused);

/* Holds the lock until the calling function returns. */
#define ENTER_WITH(uses_context)                                                                       \
    const CudaError entered __attribute__((cleanup(entry_end))) = entry_begin(__func__, uses_context); \
    CHECK(entered)

/* For a call that only asks about the devices, and so works after a fault. */
#define ENTER_QUERY() ENTER_WITH(false)
#define ENTER() ENTER_WITH(true)

/* Also declares `stream`. */
#define ENTER_STREAM(handle) \
    ENTER();                 \
    Stream *stream;          \
    CHECK(stream_find(handle, &stream))

/* The variant of an entry point that programs built with --default-stream per-thread call, from its parameters'
 * types: PER_THREAD(cudaStreamQuery, _ptsz, Handle). */
#define PER_THREAD(name, suffix, ...)                                 \
    API name##suffix(EACH_NUMBERED(PARAMETER, __VA_ARGS__)) {         \
        default_stream_is_per_thread = true;                          \
        CudaError error = name(EACH_NUMBERED(ARGUMENT, __VA_ARGS__)); \
        default_stream_is_per_thread = false;                         \
        return error;                                                 \
    }                                                                 \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), __typeof__(name##suffix)), #name)

#define PARAMETER(type, number) type argument##number
#define ARGUMENT(type, number) argument##number
#define TENTH(a, b, c, d, e, f, g, h, i, j, ...) j
#define EACH_NUMBERED(F, ...) \
    TENTH(__VA_ARGS__, EACH9, EACH8, EACH7, EACH6, EACH5, EACH4, EACH3, EACH2, EACH1, 0)(F, __VA_ARGS__)
#define EACH1(F, first) F(first, 1)
#define EACH2(F, first, ...) F(first, 2), EACH1(F, __VA_ARGS__)
#define EACH3(F, first, ...) F(first, 3), EACH2(F, __VA_ARGS__)
#define EACH4(F, first, ...) F(first, 4), EACH3(F, __VA_ARGS__)
#define EACH5(F, first, ...) F(first, 5), EACH4(F, __VA_ARGS__)
#define EACH6(F, first, ...) F(first, 6), EACH5(F, __VA_ARGS__)
#define EACH7(F, first, ...) F(first, 7), EACH6(F, __VA_ARGS__)
#define EACH8(F, first, ...) F(first, 8), EACH7(F, __VA_ARGS__)
#define EACH9(F, first, ...) F(first, 9), EACH8(F, __VA_ARGS__)

/* For a result that the caller may not want. */
#define STORE_IF_WANTED(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)
