/* The approximate instructions on 16-bit floats and on f64. */
#include "sim/isa/lane/real.h"
#include "sim/isa/math/half.h"
#include "sim/isa/math/special.h"

static f32 widen(u64 bits, Format format) {
    return format == FORMAT_f16 ? f16_to_f32((u32)bits) : bf16_to_f32((u32)bits);
}

static u64 narrow(f32 value, Format format) {
    return format == FORMAT_f16 ? f32_to_f16(value) : f32_to_bf16(value);
}

ELEMENTWISE(half_ex2, 1) {
    return narrow(sfu_ex2(widen(src[0], format)), format);
}

ELEMENTWISE(half_tanh, 1) {
    return narrow(sfu_tanh(widen(src[0], format)), format);
}

static const u64 UPPER_WORD = 0xffffffff00000000U;

ELEMENTWISE(double_rcp_estimate, 1) {
    return flushed_bits(f64_bits(1 / as_f64(flushed_bits(src[0] & UPPER_WORD, format))), format) & UPPER_WORD;
}

ELEMENTWISE(double_rsqrt_estimate, 1) {
    return f64_bits(1 / sqrt(as_f64(flushed_bits(src[0] & UPPER_WORD, format)))) & UPPER_WORD;
}

/* ptxas's sequence: one third-order step from the estimate. */
ELEMENTWISE(double_rsqrt, 1) {
    f64 x = as_f64(src[0]);
    if (!(x > 0) || isinf(x))
        return x < 0 ? NAN_64 : f64_bits(1 / x);
    f64 scale = x < DBL_MIN ? 0x1p27 : 1;
    x *= scale * scale;
    f64 y = as_f64(double_rsqrt_estimate_element((u64[]){f64_bits(x)}, format, modifiers));
    f64 error = fma(x, -(y * y), 1);
    return f64_bits(fma(fma(error, 0.375, 0.5), y * error, y) * scale);
}
