/* The approximate f32 instructions: the special-function unit, and the scaling that ptxas puts around it. */
#pragma once

#include "sim/isa/math/float.h"

ALWAYS_INLINE f32 sfu_rcp(f32 x) {
    return flush(1 / flush(x));
}

ALWAYS_INLINE f32 sfu_rsqrt(f32 x) {
    return (f32)(1 / sqrt((f64)flush(x)));
}

ALWAYS_INLINE f32 sfu_sqrt(f32 x) {
    return sqrtf(flush(x));
}

ALWAYS_INLINE f32 sfu_ex2(f32 x) {
    return flush(exp2f(x));
}

ALWAYS_INLINE f32 sfu_lg2(f32 x) {
    return log2f(flush(x));
}

ALWAYS_INLINE f32 sfu_sine(f32 turns, bool cosine) {
    f64 angle = 2 * M_PI * (flush(turns) - trunc((f64)turns));
    return (f32)(cosine ? cos(angle) : sin(angle));
}

ALWAYS_INLINE f32 sfu_tanh(f32 x) {
    return tanhf(x);
}

ALWAYS_INLINE f32 to_turns(f32 radians) {
    f64 exact = (f64)radians * 0x1.45f306p-3;
    return toward_zero((f32)exact, exact - (f32)exact);
}

/* The unit flushes subnormal sources and results, so values near them are scaled first. */
ALWAYS_INLINE f32 scale_for(f32 x, f32 if_subnormal, f32 if_huge) {
    return fabsf(x) < FLT_MIN ? if_subnormal : fabsf(x) > 0x1p126F ? if_huge : 1;
}

ALWAYS_INLINE f32 scaled_rcp(f32 x) {
    f32 scale = scale_for(x, 0x1p24F, 0.25F);
    return sfu_rcp(x * scale) * scale;
}

ALWAYS_INLINE f32 scaled_rsqrt(f32 x) {
    return sfu_rsqrt(x * scale_for(x, 0x1p24F, 1)) * scale_for(x, 0x1p12F, 1);
}

ALWAYS_INLINE f32 scaled_sqrt(f32 x) {
    return sfu_sqrt(x * scale_for(x, 0x1p24F, 1)) * scale_for(x, 0x1p-12F, 1);
}

ALWAYS_INLINE f32 scaled_lg2(f32 x) {
    return sfu_lg2(x * scale_for(x, 0x1p24F, 1)) - (fabsf(x) < FLT_MIN ? 24.0F : 0);
}

ALWAYS_INLINE f32 scaled_ex2(f32 x) {
    f32 power = sfu_ex2(x * (x < -126 ? 0.5F : 1));
    return power * (x < -126 ? power : 1);
}
