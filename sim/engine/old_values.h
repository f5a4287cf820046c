/* What memory held before some writes, so that they can be taken back. */
#pragma once

#include "sim/engine/access.h"

typedef struct {
    u8 *bytes;
    u64 bits;
    u32 size;
} OldValue;

typedef VEC(OldValue) OldValues;

static inline void old_values_keep(OldValues *values, u8 *bytes, u32 size) {
    VEC_PUSH(values, (OldValue){bytes, read_element(bytes, size), size});
}

static inline void old_values_restore(OldValues *values) {
    while (values->count) {
        const OldValue *old = &values->items[--values->count];
        write_element(old->bytes, old->size, old->bits);
    }
}
