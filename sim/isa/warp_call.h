/* The contract of instructions that are plain functions: of one lane, or of a whole warp. */
#pragma once

#include "sim/finding.h"

enum { MAX_LANE_SOURCES = 4, MAX_WARP_OPERANDS = 48 };

/* Sources and result are raw bits; a predicate is 0 or 1. It has no effects and never traps. */
typedef u64 (*LaneFn)(const u64 *src, u32 modifiers);

/* One register of a warp. A REG_32 has only the bytes of b32, and a predicate only those of `mask`. */
typedef union {
    u32 mask;
    u32 b32[WARP_SIZE];
    u64 b64[WARP_SIZE];
} Lanes;

typedef struct Device Device;

typedef struct {
    u32 active; /* the lanes that take part; other lanes of src hold anything, and of dst are ignored */
    u64 modifiers;
    u32 dst_count, src_count;
    const Lanes *const *src;
    Lanes *dst; /* zeroed or stale scratch, never overlapping src */
    Device *device;
    struct Warp *warp; /* for the calls below */
} WarpCall;

typedef void (*WarpFn)(const WarpCall *call);

/* Copies from a generic address as `lane` sees it; false if the range is not all readable. Counts nothing. */
bool warp_call_read(const WarpCall *call, u32 lane, u64 address, void *out, size_t size);

typedef struct {
    u64 image, pitch; /* its first row's address, and the bytes from one row to the next; 0 if it has one row */
    u64 row, byte;
} TexelPlace;

/* Tells an observer, if there is one. */
void warp_call_note_texel(const WarpCall *call, const TexelPlace *place);

/* Appends to the launch's printed output. Needs TRAIT_ORDERED. */
void warp_call_print(const WarpCall *call, const char *text, size_t length);

/* Stops the launch with a finding at this instruction and lane, once the function returns. */
void warp_call_fault(const WarpCall *call, u32 lane, FindingKind kind, const char *format, ...) PRINTF_LIKE(4);

Dim3 warp_call_block(const WarpCall *call);
Dim3 warp_call_thread(const WarpCall *call, u32 lane);
