/* A fatbin: one translation unit's device code, in several forms and for several GPUs. */
#pragma once

#include "sim/base/alloc.h"
#include "sim/base/error.h"

enum { MAX_DEVICE_CODE_BYTES = 1 << 30 }; /* of one entry, once decompressed */

typedef enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2 } FatbinKind;
typedef enum { PACKING_NONE, PACKING_LZ4, PACKING_ZSTD } FatbinPacking;

/* Points into the fatbin. */
typedef struct {
    u32 kind; /* a FatbinKind, or a form that we don't use */
    u32 architecture;
    bool only_this_architecture, only_this_family; /* as sm_90a and sm_100f are */
    const char *source_name;
    u32 source_name_length; /* 0 when it is not recorded */
    FatbinPacking packing;
    const u8 *stored;
    u64 stored_size, size;
} FatbinEntry;

typedef VEC(FatbinEntry) FatbinEntries;

/* Looks at the first four bytes. */
bool is_fatbin(const void *image);

/* Adds the entries of the fatbin that starts at `image` and lies within `size` bytes. */
GsStatus fatbin_list(const void *image, size_t size, FatbinEntries *entries, GsError *err);

/* The entry's `size` bytes and a NUL, which the caller frees. */
GsStatus fatbin_unpack(const FatbinEntry *entry, char **out, GsError *err);
