/* The approximate instructions on 16-bit floats, and the refined one on f64. */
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

/* ptxas's sequence: one third-order step from the estimate. */
ELEMENTWISE(double_rsqrt, 1) {
    f64 x = as_f64(src[0]);
    if (!(x > 0) || isinf(x))
        return x < 0 ? NAN_64 : f64_bits(1 / x);
    f64 scale = x < DBL_MIN ? 0x1p27 : 1;
    x *= scale * scale;
    f64 y = as_f64((u64)upper_rsqrt(f64_bits(x) >> 32) << 32);
    f64 error = fma(x, -(y * y), 1);
    return f64_bits(fma(fma(error, 0.375, 0.5), y * error, y) * scale);
}
