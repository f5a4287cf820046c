#include "frontend/trace/chunks.h"

#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"

#include <string.h>
#include <xxhash.h>

#define INLINE_PREFIX "hex:"

enum { COMPRESSION_LEVEL = 3 };

ChunkName chunk_name(const u8 *bytes, size_t size) {
    if (!size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0))
        return (ChunkName){ZERO_CHUNK};
    ChunkName name = {INLINE_PREFIX};
    if (size <= INLINE_CHUNK_BYTES) {
        hex_encode(bytes, size, name.text + strlen(INLINE_PREFIX));
        return name;
    }
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes, size));
    hex_encode(&hash, sizeof hash, name.text);
    return name;
}

static bool is_hash(const char *name) {
    XXH128_canonical_t hash;
    return hex_decode(name, &hash, sizeof hash);
}

static char *file_of(const char *hash) {
    return must_format(CHUNK_FOLDER "/%s.zst", hash);
}

GsStatus chunk_save(ChunkStore *store, const char *name, const u8 *bytes, size_t size, GsError *err) {
    if (!is_hash(name) || map_get(&store->saved, name))
        return GS_OK;
    if (!store->compressor && !(store->compressor = ZSTD_createCCtx()))
        return gs_fail(err, GS_NO_MEMORY, "the host has no room to compress memory");
    size_t room = ZSTD_compressBound(size);
    void *packed = must_realloc(NULL, room, 1);
    size_t packed_size = ZSTD_compressCCtx(store->compressor, packed, room, bytes, size, COMPRESSION_LEVEL);
    char *file = file_of(name);
    GsStatus status = ZSTD_isError(packed_size)
                          ? gs_fail(err, GS_SYSTEM, "cannot compress memory: %s", ZSTD_getErrorName(packed_size))
                          : trace_file_write(store->folder, file, packed, packed_size, err);
    if (status == GS_OK)
        *map_slot(&store->saved, name) = store;
    free(file);
    free(packed);
    return status;
}

static GsStatus load_file(ChunkStore *store, const char *file, const char *hash, u8 *bytes, size_t size, GsError *err) {
    if (!store->decompressor && !(store->decompressor = ZSTD_createDCtx()))
        return gs_fail(err, GS_NO_MEMORY, "the host has no room to decompress memory");
    FileBytes packed;
    GS_TRY(trace_file_read(store->folder, file, 2 * (size_t)CHUNK_BYTES, &packed, err));
    size_t got = ZSTD_decompressDCtx(store->decompressor, bytes, size, packed.data, packed.size);
    free(packed.data);
    const char *fault = NULL;
    if (ZSTD_isError(got))
        fault = ZSTD_getErrorName(got);
    else if (got != size)
        fault = "it is too short";
    else if (strcmp(chunk_name(bytes, size).text, hash) != 0)
        fault = "its checksum is wrong";
    return fault ? gs_fail(err, GS_BAD_INPUT, "the memory file %s/%s is damaged: %s", store->folder, file, fault)
                 : GS_OK;
}

GsStatus chunk_load(ChunkStore *store, const char *name, u8 *bytes, size_t size, GsError *err) {
    if (strcmp(name, ZERO_CHUNK) == 0) {
        memset(bytes, 0, size);
        return GS_OK;
    }
    if (strncmp(name, INLINE_PREFIX, strlen(INLINE_PREFIX)) == 0 &&
        hex_decode(name + strlen(INLINE_PREFIX), bytes, size))
        return GS_OK;
    if (!is_hash(name))
        return gs_fail(err, GS_BAD_INPUT, "'%.80s' does not name a chunk of %zu bytes", name, size);
    char *file = file_of(name);
    GsStatus status = load_file(store, file, name, bytes, size, err);
    free(file);
    return status;
}

void chunk_store_free(ChunkStore *store) {
    ZSTD_freeCCtx(store->compressor);
    ZSTD_freeDCtx(store->decompressor);
    map_free(&store->saved);
}
