/* Something wrong with the simulated program, as opposed to an error of gpusim's user. */
#pragma once

#include "sim/base/alloc.h"

#define FINDING_KINDS(X) /* id, name in reports */      \
    X(FINDING_OUT_OF_BOUNDS, "out-of-bounds")           \
    X(FINDING_MISALIGNED, "misaligned")                 \
    X(FINDING_USE_AFTER_FREE, "use-after-free")         \
    X(FINDING_INVALID_FREE, "invalid-free")             \
    X(FINDING_INVALID_LAUNCH, "invalid-launch")         \
    X(FINDING_INVALID_CALL, "invalid-call")             \
    X(FINDING_INVALID_OPERAND, "invalid-operand")       \
    X(FINDING_STACK_OVERFLOW, "stack-overflow")         \
    X(FINDING_ASSERT, "assert")                         \
    X(FINDING_TRAP, "trap")                             \
    X(FINDING_DEADLOCK, "deadlock")                     \
    X(FINDING_TIMEOUT, "timeout")                       \
    X(FINDING_HOST_ACCESS, "host-access")               \
    X(FINDING_MISMATCH, "mismatch")                     \
    X(FINDING_DATA_RACE, "data-race")                   \
    X(FINDING_VOLATILE_RACE, "volatile-race")           \
    X(FINDING_UNINITIALIZED_READ, "uninitialized-read") \
    X(FINDING_BARRIER_DIVERGENCE, "barrier-divergence") \
    X(FINDING_BAD_WARP_MASK, "bad-warp-mask")

typedef enum {
#define X(id, name) id,
    FINDING_KINDS(X)
#undef X
} FindingKind;

typedef struct {
    char *file;
    u32 line;
    char *role; /* what happens here, such as "writes out[3]"; may be NULL */
    bool has_thread;
    Dim3 block, thread;
} FindingPlace;

/* Owns its strings. */
typedef struct {
    FindingKind kind;
    char *message;
    char *hint;  /* the usual fix; may be NULL */
    u64 count;   /* how often it happened */
    u64 address; /* the global address that it is about, or 0 */
    VEC(FindingPlace) places;
} Finding;

typedef VEC(Finding) Findings;

const char *finding_kind_name(FindingKind kind);

/* The result is valid until the next addition. */
Finding *findings_add(Findings *findings, FindingKind kind, const char *format, ...) PRINTF_LIKE(3);
FindingPlace *finding_add_place(Finding *finding, const char *file, u32 line);
void finding_free(Finding *finding);
void findings_free(Findings *findings);

/* Of one kind, and starting at the same line if both have one. */
bool finding_is_like(const Finding *a, const Finding *b);
