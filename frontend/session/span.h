/* A stretch of predicted time in which a GPU runs a kernel or moves bytes. */
#pragma once

#include "sim/base/types.h"

#define SPAN_KINDS(X) /* id, key in JSON, words */         \
    X(SPAN_KERNEL, "kernels", "kernels")                   \
    X(SPAN_FROM_HOST, "from_host", "copies from the host") \
    X(SPAN_TO_HOST, "to_host", "copies to the host")       \
    X(SPAN_TO_PEER, "to_peer", "copies to other GPUs")     \
    X(SPAN_WITHIN, "within_gpu", "local copies and memsets")

typedef enum {
#define X(id, key, words) id,
    SPAN_KINDS(X)
#undef X
        SPAN_KIND_COUNT
} SpanKind;

typedef struct {
    SpanKind kind;
    const char *kernel; /* demangled; NULL for a transfer */
    u32 process, device;
    u64 stream, bytes;
    u64 start_ns, duration_ns; /* each process starts at 0 */
} TimeSpan;

static inline u64 cycles_as_ns(u64 cycles, u64 clock_khz) {
    return (u64)(1e6 * (f64)cycles / (f64)clock_khz + 0.5);
}
