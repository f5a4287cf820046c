/* The updates that only atomics have, or that they need to be quick. */
#include "sim/isa/lane/element.h"
#include "sim/isa/math/float.h"

static u64 value_mask(u32 modifiers) {
    return low_mask(LAYOUTS[format_at(modifiers, 0)].bits);
}

#define UPDATE(name, expression)                           \
    u64 name(const u64 *src, u32 modifiers) {              \
        u64 mask = value_mask(modifiers);                  \
        UNUSED u64 old = src[0] & mask, b = src[1] & mask; \
        return mask & (expression);                        \
    }

// clang-format off
UPDATE(atomic_add,              old + b)
UPDATE(atomic_and,              old & b)
UPDATE(atomic_or,               old | b)
UPDATE(atomic_xor,              old ^ b)
UPDATE(atomic_exchange_value,   b)
UPDATE(atomic_compare_and_swap, old == b ? src[2] : old)
UPDATE(atomic_increment,        old >= b ? 0 : old + 1)
UPDATE(atomic_decrement,        old == 0 || old > b ? b : old - 1)
// clang-format on

/* Shared memory's float additions run in the SM. Global memory's run in L2, whose adder flushes f32 subnormals and
 * hands on an f64 NaN untouched. */
enum { IN_SHARED_MEMORY = 3 };

u64 atomic_add_f32(const u64 *src, UNUSED u32 modifiers) {
    f32 old = as_f32((u32)src[0]), b = as_f32((u32)src[1]);
    return canonical_bits(src[IN_SHARED_MEMORY] ? old + b : add_flushed(old, b));
}

u64 atomic_add_f64(const u64 *src, UNUSED u32 modifiers) {
    f64 old = as_f64(src[0]), b = as_f64(src[1]);
    if (src[IN_SHARED_MEMORY])
        return f64_bits(old + unless_nan(b, old));
    return isnan(b) ? src[1] : isnan(old) ? src[0] : f64_bits(old + b);
}
