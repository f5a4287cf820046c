/* Bookkeeping memory: checked allocation, growing arrays and arenas.
 *
 * These abort when the host has no memory left, so they serve only sizes that a stated limit bounds. Memory whose
 * size a user chooses (device memory, stacks, file contents) is allocated with calls that can fail. */
#pragma once

#include "sim/base/types.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* Zeroed, on a cache line; NULL if the host has no memory left. */
void *calloc_aligned(size_t bytes);

/* Likewise, but a large one costs the host nothing until it is touched. */
void *calloc_lazily(size_t size);
void free_lazily(void *bytes, size_t size);

void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_calloc_aligned(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_realloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_strdup(const char *text) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

#define NEW(type) ((type *)must_calloc(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)must_calloc((count), sizeof(type)))

/* A growing array. All zeros is an empty one. */
#define VEC(type)            \
    struct {                 \
        type *items;         \
        u32 count, capacity; \
    }

void *vec_grown(void *items, u32 *capacity, size_t item_size) __attribute__((returns_nonnull));

/* The item must not depend on vec->count or vec->items. */
#define VEC_PUSH(vec, ...)                                                                     \
    ((void)((vec)->count == (vec)->capacity &&                                                 \
            ((vec)->items = vec_grown((vec)->items, &(vec)->capacity, sizeof *(vec)->items))), \
     (void)((vec)->items[(vec)->count++] = (__VA_ARGS__)))
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))

/* Points `item` at each element of anything with `items` and `count`. */
#define FOR_EACH(item, vec) \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

/* Memory that is freed all at once. All zeros is an empty arena. */
typedef struct {
    struct ArenaChunk *chunks;
    size_t left;
} Arena;

/* Zeroed and aligned to 16 bytes. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_text(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
void arena_free(Arena *arena);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))
