/* Expands each row of the instruction table into its handlers: one for uniform results, and one for each mix of
 * uniform and per-lane sources. */
#include "sim/engine/paths.h"
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/primitives.h"
#include "sim/isa/alu_math.h"

#define GPU_NAN 0x7fffffffU

/* A predicate is one mask in a frame and a bool in a row. */
typedef bool pred;
#define IS_PRED(type) _Generic((type)0, bool : true, default : false)
#define IS_F32(type) _Generic((type)0, f32 : true, default : false)

/* What is the same for all lanes is read before the loop, where no store can be in its way. */
#define OPEN_SOURCE(type, name)                         \
    const type *name = (const type *)(regs + op->name); \
    const type name##_single = *name;                   \
    const u32 name##_mask = *(const u32 *)name
#define OPEN_SOURCES(A, B, C) \
    OPEN_SOURCE(HELD_##A, a); \
    OPEN_SOURCE(HELD_##B, b); \
    OPEN_SOURCE(HELD_##C, c)
#define SOURCE(type, name, uniform, lane) \
    (IS_PRED(type) ? (type)has_lane(name##_mask, (lane)) : (type)((uniform) ? name##_single : name[lane]))

/* How each type is held in memory. */
#define HELD_pred u32
#define HELD_u32 u32
#define HELD_s32 s32
#define HELD_f32 f32
#define HELD_u64 u64
#define HELD_s64 s64
#define HELD_f64 f64
#define HOLD(type, result) (IS_PRED(type) ? (HELD_##type) - (s32)(pred)(result) : (HELD_##type)(result))

ALWAYS_INLINE u32 with_gpu_nan(u32 bits) {
    return (s32)(bits & GPU_NAN) > 0x7f800000 ? GPU_NAN : bits;
}

ALWAYS_INLINE const Op *after_predicate(const Op *op, u8 *regs, Warp *warp, u32 mask) {
    if (op->branches)
        return branch_on(op + 1, regs, warp, mask);
    CONTINUE_AT(op + 1, regs, warp);
}

ALWAYS_INLINE const Op *finish_mask(const Op *op, u8 *regs, Warp *warp, u32 mask) {
    u32 *to = (u32 *)(regs + op->dst);
    *to = UNLIKELY(op->care & warp->care) ? (*to & ~warp->lanes) | (mask & warp->lanes) : mask;
    return after_predicate(op, regs, warp, mask);
}

static __attribute__((noinline)) HANDLER(fix_nans) {
    u32 *values = (u32 *)(regs + op->dst);
    FOR_EACH_LANE(lane)
        values[lane] = with_gpu_nan(values[lane]);
    CONTINUE_AT(op + 1, regs, warp);
}

__attribute__((noinline)) HANDLER(finish_words) {
    blend32((u32 *)(regs + op->dst), warp->scratch.b32, warp->lanes);
    CONTINUE_AT(op + 1, regs, warp);
}

static __attribute__((noinline)) HANDLER(finish_floats) {
    u32 *to = (u32 *)(regs + op->dst), lanes = warp->lanes;
    INDEPENDENT_LANES
    FOR_EACH_LANE(lane)
        to[lane] ^= (to[lane] ^ with_gpu_nan(warp->scratch.b32[lane])) & -(u32)has_lane(lanes, lane);
    CONTINUE_AT(op + 1, regs, warp);
}

static __attribute__((noinline)) HANDLER(finish_longs) {
    blend64((u64 *)(regs + op->dst), warp->scratch.b64, warp->lanes);
    CONTINUE_AT(op + 1, regs, warp);
}

ALWAYS_INLINE void write_uniform(const Op *op, u8 *regs, const void *held, size_t bytes, bool is_float) {
    u64 bits = 0;
    memcpy(&bits, held, bytes);
    *(u64 *)(regs + op->dst) = is_float ? with_gpu_nan((u32)bits) : bits;
}

/* A row of predicates only is applied to whole masks, by its truth table. */
#define TRUTH(id, a, b, x, y) (row_##id(x, y, 0) ? ((x) ? (a) : ~(a)) & ((y) ? (b) : ~(b)) : 0)
#define OVER_MASKS(id, a, b) \
    (TRUTH(id, a, b, 0, 0) | TRUTH(id, a, b, 0, 1) | TRUTH(id, a, b, 1, 0) | TRUTH(id, a, b, 1, 1))

#define ROW_AT(id, A, B, C, form, lane) \
    row_##id(SOURCE(A, a, (form)&1, lane), SOURCE(B, b, (form)&2, lane), SOURCE(C, c, (form)&4, lane))

/* A comparison's flags are as wide as its sources. */
#define FLAGS(A) __typeof__(_Generic((HELD_##A)0, u64 : (u64)0, s64 : (u64)0, f64 : (u64)0, default : (u32)0))
#define PACKED(flags) \
    (sizeof *(flags) == sizeof(u64) ? pack_wide_flags((const u64 *)(flags)) : pack_flags((const u32 *)(flags)))

#define LANE_FORM(id, D, A, B, C, form)                                                                      \
    static inline HANDLER(execute_##id##_##form) {                                                           \
        OPEN_SOURCES(A, B, C);                                                                               \
        if (IS_PRED(D)) {                                                                                    \
            FLAGS(A) flags[WARP_SIZE];                                                                       \
            FOR_EACH_LANE(lane)                                                                              \
                flags[lane] = -(FLAGS(A))(pred)ROW_AT(id, A, B, C, form, lane);                              \
            return finish_mask(op, regs, warp, IS_PRED(A) ? OVER_MASKS(id, a_mask, b_mask) : PACKED(flags)); \
        }                                                                                                    \
        bool careful = op->care & warp->care;                                                                \
        HELD_##D *to = result_place(op, regs, warp, careful);                                                \
        INDEPENDENT_LANES                                                                                    \
        FOR_EACH_LANE(lane)                                                                                  \
            to[lane] = ROW_AT(id, A, B, C, form, lane);                                                      \
        if (UNLIKELY(careful))                                                                               \
            return (IS_F32(D)                  ? finish_floats                                               \
                    : sizeof(D) == sizeof(u64) ? finish_longs                                                \
                                               : finish_words)(op, regs, warp);                              \
        if (IS_F32(D) && op->shows_nan && UNLIKELY(any_nan((const f32 *)to)))                                \
            return fix_nans(op, regs, warp);                                                                 \
        CONTINUE_AT(op + 1, regs, warp);                                                                     \
    }

#define DEFINE3(id, spellings, unit, flags, D, A, B, C, ...)                                  \
    ALWAYS_INLINE D row_##id(A a, B b __attribute__((unused)), C c __attribute__((unused))) { \
        return __VA_ARGS__;                                                                   \
    }                                                                                         \
    static HANDLER(execute_##id##_uniform) {                                                  \
        OPEN_SOURCES(A, B, C);                                                                \
        HELD_##D held = HOLD(D, ROW_AT(id, A, B, C, ALU_UNIFORM, 0));                         \
        write_uniform(op, regs, &held, sizeof held, IS_F32(D));                               \
        if (IS_PRED(D))                                                                       \
            return after_predicate(op, regs, warp, (u32)held);                                \
        CONTINUE_AT(op + 1, regs, warp);                                                      \
    }                                                                                         \
    LANE_FORM(id, D, A, B, C, 0)
#define DEFINE_BINARY_FORMS(id, D, A, B, C) LANE_FORM(id, D, A, B, C, 1) LANE_FORM(id, D, A, B, C, 2)

/* A missing source reads as a predicate at offset 0, which every frame has, and is optimised away. */
#define ROW1(id, spellings, unit, flags, D, A, ...) DEFINE3(id, spellings, unit, flags, D, A, pred, pred, __VA_ARGS__)
#define ROW2(id, spellings, unit, flags, D, A, B, ...) \
    DEFINE3(id, spellings, unit, flags, D, A, B, pred, __VA_ARGS__) DEFINE_BINARY_FORMS(id, D, A, B, pred)
#define ROW3(id, spellings, unit, flags, D, A, B, C, ...)        \
    DEFINE3(id, spellings, unit, flags, D, A, B, C, __VA_ARGS__) \
    DEFINE_BINARY_FORMS(id, D, A, B, C)                          \
    LANE_FORM(id, D, A, B, C, 3) LANE_FORM(id, D, A, B, C, 4) LANE_FORM(id, D, A, B, C, 5) LANE_FORM(id, D, A, B, C, 6)

ALU_ROWS(ROW1, ROW2, ROW3)

/* Forms that legalize never asks for are left out, and so never compiled. */
#define FORM(id, flags, A, B, C, form)                                                                                \
    [form] = ((form) & (IS_PRED(A) | IS_PRED(B) << 1 | IS_PRED(C) << 2)) || ((flags)&ROW_COMMUTES && ((form)&3) == 1) \
                 ? NULL                                                                                               \
                 : execute_##id##_##form
#define ENTRY(id, ...) [ALU_##id] = {[0] = execute_##id##_0, [ALU_UNIFORM] = execute_##id##_uniform, __VA_ARGS__},
#define ENTRY1(id, ...) ENTRY(id)
#define ENTRY2(id, spellings, unit, flags, D, A, B, ...) \
    ENTRY(id, FORM(id, flags, A, B, pred, 1), FORM(id, flags, A, B, pred, 2))
#define ENTRY3(id, spellings, unit, flags, D, A, B, C, ...)                                          \
    ENTRY(id, FORM(id, flags, A, B, C, 1), FORM(id, flags, A, B, C, 2), FORM(id, flags, A, B, C, 3), \
          FORM(id, flags, A, B, C, 4), FORM(id, flags, A, B, C, 5), FORM(id, flags, A, B, C, 6))

const Handler alu_handlers[ALU_COUNT][ALU_FORMS] = {ALU_ROWS(ENTRY1, ENTRY2, ENTRY3)};

LANE_FORM(mov_b32, u32, u32, pred, pred, 1)
LANE_FORM(mov_b64, u64, u64, pred, pred, 1)

HANDLER(execute_spread32) {
    return execute_mov_b32_1(op, regs, warp);
}

HANDLER(execute_spread64) {
    return execute_mov_b64_1(op, regs, warp);
}

void copy_lanes_at_level(void *to, const void *from, Slot source, u32 lanes) {
    _Alignas(64) Lanes spread;
    if (source.uniform && source.reg_class == REG_64)
        FOR_EACH_LANE(lane)
            spread.b64[lane] = *(const u64 *)from;
    else if (source.uniform)
        FOR_EACH_LANE(lane)
            spread.b32[lane] = *(const u32 *)from;
    from = source.uniform ? &spread : from;
    if (source.reg_class == REG_64)
        blend64(to, from, lanes);
    else if (lanes == ALL_LANES)
        copy_words(to, from);
    else
        blend32(to, from, lanes);
}
