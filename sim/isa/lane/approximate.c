/* The approximate instructions on 16-bit floats and on f64. */
#include "sim/isa/lane/real.h"
#include "sim/isa/math/half.h"
#include "sim/isa/math/special.h"

static f32 widen(u64 bits, Format format) {
    return format == FORMAT_f16 ? f16_to_f32((u32)bits) : bf16_to_f32((u32)bits);
}

/* The unit truncates, but overflows to infinity. */
static u64 narrow(f32 value, Format format) {
    if (format == FORMAT_f16 && value >= 0x1p16F)
        return infinity_bits(format);
    return real_to_bits(real_from_bits(f32_bits(value), FORMAT_f32), format, ROUND_TO_ZERO);
}

ELEMENTWISE(half_ex2, 1) {
    return narrow(sfu_ex2(widen(src[0], format)), format);
}

ELEMENTWISE(half_tanh, 1) {
    return narrow(sfu_tanh(widen(src[0], format)), format);
}

static const u64 UPPER_WORD = 0xffffffff00000000U;

/* The unit sees only an f64's upper word, and gives only that of the result. `root` is 1, or 2 for a square root. */
static u64 estimate(u64 bits, f32 (*inverse)(f32), s32 root) {
    f64 x = as_f64(flushed_bits(bits & UPPER_WORD, FORMAT_f64));
    s32 exponent = isnormal(x) ? ilogb(x) / root : 0;
    f64 result = scalbn(inverse((f32)scalbn(x, -exponent * root)), -exponent);
    return isnan(result) ? (u64)NAN_32 << 32 : flushed_bits(f64_bits(result), FORMAT_f64) & UPPER_WORD;
}

ELEMENTWISE(double_rcp_estimate, 1) {
    return estimate(src[0], sfu_rcp, 1);
}

ELEMENTWISE(double_rsqrt_estimate, 1) {
    return estimate(src[0], sfu_rsqrt, 2);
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
