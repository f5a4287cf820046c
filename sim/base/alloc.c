#include "sim/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LAZY_BYTES = 64 << 10,       /* from this size on, bytes come straight from the kernel */
    HUGE_PAGE_LIMIT = 256 << 20, /* above this, sparse use is likely and huge pages would commit too much */
};

enum { ARENA_CHUNK_BYTES = 64 << 10, ARENA_ALIGNMENT = 16 };

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    _Alignas(ARENA_ALIGNMENT) u8 bytes[];
} ArenaChunk;

static void *present(void *memory) {
    if (!memory)
        abort();
    return memory;
}

void *calloc_lazily(size_t size) {
    if (size < LAZY_BYTES)
        return calloc_aligned(size);
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    if (size <= HUGE_PAGE_LIMIT)
        madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

void free_lazily(void *bytes, size_t size) {
    if (size < LAZY_BYTES)
        free(bytes);
    else if (bytes)
        munmap(bytes, size);
}

void *must_calloc(size_t count, size_t size) {
    return present(calloc(MAX(count, 1), size));
}

void *calloc_aligned(size_t bytes) {
    bytes = round_up(MAX(bytes, 1), CACHE_LINE);
    void *memory = aligned_alloc(CACHE_LINE, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *must_calloc_aligned(size_t count, size_t size) {
    return present(calloc_aligned(count * size));
}

void *must_realloc(void *old, size_t count, size_t size) {
    return present(reallocarray(old, MAX(count, 1), size));
}

char *must_strdup(const char *text) {
    return present(strdup(text));
}

char *must_format(const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return present(length < 0 ? NULL : text);
}

void *vec_grown(void *items, u32 *capacity, size_t item_size) {
    *capacity = *capacity ? 2 * *capacity : 8;
    return must_realloc(items, *capacity, item_size);
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = round_up(MAX(count * size, 1), ARENA_ALIGNMENT);
    if (bytes > arena->left) {
        arena->left = MAX(bytes, ARENA_CHUNK_BYTES);
        ArenaChunk *chunk = present(malloc(sizeof(ArenaChunk) + arena->left));
        chunk->next = arena->chunks;
        arena->chunks = chunk;
    }
    arena->left -= bytes;
    return memset(arena->chunks->bytes + arena->left, 0, bytes);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->left = 0;
}
