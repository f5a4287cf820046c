/* Pointers whose values differ between the recording and its replay: to functions, into the device heap, and to
 * variables that the GPU would not name. Each pair is learned at a place where both values are known. */
#pragma once

#include "frontend/map.h"

/* All zeros is an empty one. */
typedef struct {
    Map values; /* recorded to replayed */
    Map places; /* the addresses where pairs were learned */
    u64 lowest, highest;
} Translation;

void translation_learn(Translation *translation, u64 place, u64 recorded, u64 replayed);

/* The replayed value of a word that is known to be a pointer, or the word itself. */
u64 translation_of(const Translation *translation, u64 recorded);

/* Translates the aligned words of memory at `address`. Values small enough to be plain numbers are left alone, except
 * where one was learned. */
void translation_apply(const Translation *translation, u64 address, u8 *bytes, size_t size);

void translation_free(Translation *translation);
