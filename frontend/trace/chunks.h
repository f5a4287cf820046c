/* A trace's memory, in chunks that are named after their contents. A chunk's name is "zero", "hex:" and its few
 * bytes, or the hash that its compressed file is called by. */
#pragma once

#include "frontend/map.h"
#include "sim/base/error.h"

#include <zstd.h>

#define ZERO_CHUNK "zero"

enum { CHUNK_BYTES = 4 << 20, INLINE_CHUNK_BYTES = 32 };

typedef struct {
    char text[sizeof "hex:" + 2 * (size_t)INLINE_CHUNK_BYTES];
} ChunkName;

static inline u64 chunk_count(u64 bytes) {
    return bytes / CHUNK_BYTES + (bytes % CHUNK_BYTES != 0);
}

static inline size_t chunk_size(u64 bytes, u64 index) {
    return MIN(bytes - index * CHUNK_BYTES, CHUNK_BYTES);
}

ChunkName chunk_name(const u8 *bytes, size_t size);

/* Start with only `folder` set. */
typedef struct {
    const char *folder;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    Map saved;
} ChunkStore;

/* `name` is the chunk_name of the bytes. */
GsStatus chunk_save(ChunkStore *store, const char *name, const u8 *bytes, size_t size, GsError *err);

/* Fails unless it gets `size` bytes with the right hash. */
GsStatus chunk_load(ChunkStore *store, const char *name, u8 *bytes, size_t size, GsError *err);

void chunk_store_free(ChunkStore *store);
