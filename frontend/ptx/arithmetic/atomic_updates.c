/* What each atomic operation does to the value in memory. */
#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/arithmetic/form.h"
#include "sim/isa/lane/lane.h"

#define T(name) ((u64)1 << TYPE_##name)
#define HALVES (T(f16) | T(f16x2) | T(bf16) | T(bf16x2))

// clang-format off
static const struct {
    const char *operation;
    u64 types;
    AtomicKind kind;
    LaneFn update;
} UPDATES[] = {
    {"add",  T(u32) | T(s32) | T(u64), ATOMIC_ADD,              atomic_add},
    {"add",  T(f32),                   ATOMIC_FLOAT_ADD,        atomic_add_f32},
    {"add",  T(f64),                   ATOMIC_FLOAT_ADD,        atomic_add_f64},
    {"add",  HALVES,                   ATOMIC_FLOAT_ADD,        float_add},
    {"and",  T(b32) | T(b64),          ATOMIC_AND,              atomic_and},
    {"or",   T(b32) | T(b64),          ATOMIC_OR,               atomic_or},
    {"xor",  T(b32) | T(b64),          ATOMIC_XOR,              atomic_xor},
    {"min",  T(s32) | T(s64),          ATOMIC_MIN_SIGNED,       integer_min},
    {"min",  T(u32) | T(u64),          ATOMIC_MIN_UNSIGNED,     integer_min},
    {"min",  HALVES,                   ATOMIC_OTHER,            float_min},
    {"max",  T(s32) | T(s64),          ATOMIC_MAX_SIGNED,       integer_max},
    {"max",  T(u32) | T(u64),          ATOMIC_MAX_UNSIGNED,     integer_max},
    {"max",  HALVES,                   ATOMIC_OTHER,            float_max},
    {"inc",  T(u32),                   ATOMIC_OTHER,            atomic_increment},
    {"dec",  T(u32),                   ATOMIC_OTHER,            atomic_decrement},
    {"exch", T(b32) | T(b64),          ATOMIC_EXCHANGE,         atomic_exchange_value},
    {"cas",  T(b16) | T(b32) | T(b64), ATOMIC_COMPARE_AND_SWAP, atomic_compare_and_swap},
};
// clang-format on

bool choose_atomic_update(Text operation, PtxType type, Access *access) {
    for (u32 i = 0; i < COUNT_OF(UPDATES); i++) {
        if (!(UPDATES[i].types >> type & 1) || !text_is(operation, UPDATES[i].operation))
            continue;
        access->atomic = UPDATES[i].kind;
        access->update = UPDATES[i].update;
        access->modifiers = format_modifier(format_of(type), 0);
        return true;
    }
    return false;
}
