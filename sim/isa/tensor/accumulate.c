/* A float sum is fused: the exact products and the addend are aligned to the largest exponent among them, cut off 25
 * bits below it, and added. The total is truncated to f32, or rounded to f16. A product's exponent is the sum of its
 * factors', without normalising. */
#include "sim/isa/clones.h"
#include "sim/isa/math/half.h"
#include "sim/isa/tensor/matrices.h"

#include <string.h>

enum { KEPT_BITS = 25, BIAS = 127, ZERO_EXPONENT = -1000, LEAST_ALIGNMENT = -133 };
enum { MAX_FLOAT_DEPTH = 64 };

/* Unrolled once it is vectorised, which keeps sums in registers. */
#define FOR_EACH_ROW(row) _Pragma("GCC unroll 4") for (u32 row = 0; row < TILE_ROWS; row++)

/* value = significand * 2^exponent, with a significand below 2; that of an infinity or NaN is the value itself. */
typedef struct {
    _Alignas(64) f32 significands[MAX_FLOAT_DEPTH * TILE_ROWS];
    s32 exponents[MAX_FLOAT_DEPTH * TILE_ROWS];
    bool finite;
} Split;

/* Marks the rows that have an infinity or NaN in `specials`. */
ALWAYS_INLINE void split_row(const u32 *restrict bits, u32 *restrict specials, u32 exponent_bits, u32 fraction_bits,
                             u32 ignored_bits, f32 *restrict significands, s32 *restrict exponents) {
    u32 top = (1U << exponent_bits) - 1, one = 1U << fraction_bits;
    FOR_EACH_ROW(i) {
        u32 word = bits[i] >> ignored_bits, field = word >> fraction_bits & top, fraction = word & (one - 1);
        u32 whole = field ? fraction | one : fraction;
        u32 size = f32_bits((f32)(s32)whole * (1.0F / (f32)one)), special = -(u32)(field == top);
        size = (size & ~special) | ((0x7f800000 | fraction) & special);
        significands[i] = as_f32(size | word >> (exponent_bits + fraction_bits) << 31);
        exponents[i] = whole ? (s32)MAX(field, 1) - (s32)top / 2 : ZERO_EXPONENT;
        specials[i] |= special;
    }
}

/* The H100 widens 8-bit floats to f16 first. */
ALWAYS_INLINE u32 e4m3_to_f16(u32 byte) {
    return (byte & 0x7f) == 0x7f ? NAN_16 : f32_to_f16(f16_to_f32((byte & 0x80) << 8 | (byte & 0x7f) << 7) * 256);
}

ALWAYS_INLINE void split_as(Format format, const u32 *bits, u32 *specials, f32 *significands, s32 *exponents) {
    u32 halves[TILE_ROWS];
    switch (format) {
    case FORMAT_f32: split_row(bits, specials, 8, 23, 0, significands, exponents); break;
    case FORMAT_tf32: split_row(bits, specials, 8, 10, 13, significands, exponents); break;
    case FORMAT_bf16: split_row(bits, specials, 8, 7, 0, significands, exponents); break;
    case FORMAT_e5m2: split_row(bits, specials, 5, 2, 0, significands, exponents); break;
    case FORMAT_e4m3:
        FOR_EACH_ROW(i)
            halves[i] = e4m3_to_f16(bits[i]);
        bits = halves; /* fall through */
    default: split_row(bits, specials, 5, 10, 0, significands, exponents); break;
    }
}

VECTOR_CLONES static void split(Format format, const u32 *bits, u32 count, Split *out) {
    u32 specials[TILE_ROWS] = {0}, any = 0;
    for (u32 i = 0; i < count; i += TILE_ROWS)
        split_as(format, bits + i, specials, out->significands + i, out->exponents + i);
    FOR_EACH_ROW(row)
        any |= specials[row];
    out->finite = !any;
}

/* The whole part of significand * 2^(biased - BIAS). */
ALWAYS_INLINE s32 aligned(f32 significand, s32 biased) {
    return (s32)(significand * as_f32((u32)MAX(biased, 0) << 23));
}

ALWAYS_INLINE u32 truncated_f32(f64 sum) {
    f32 nearest = (f32)as_f64(f64_bits(sum) & ~(u64)0x1fffffff);
    return f32_bits(nearest) - (fabs((f64)nearest) > fabs(sum) && fabsf(nearest) < 1); /* a subnormal rounded up */
}

ALWAYS_INLINE u32 rounded_f16(f64 sum) {
    f32 nearest = (f32)sum;
    return f32_to_f16(round_to_odd(nearest, sum > nearest, sum < nearest));
}

/* What one step adds up: C, and the products at `count` values of k. */
typedef struct {
    const Split *a, *b, *c;
    u32 depth, count;
    u8 ks[MAX_FLOAT_DEPTH];
} Terms;

VECTOR_CLONES static void fuse_column(const Terms *terms, u32 column, bool to_f16, u32 *restrict out) {
    const f32 *b_significands = terms->b->significands + column * terms->depth;
    const s32 *b_exponents = terms->b->exponents + column * terms->depth;
    const f32 *c_significands = terms->c->significands + column * TILE_ROWS;
    const s32 *c_exponents = terms->c->exponents + column * TILE_ROWS;
    s32 top[TILE_ROWS], shifts[TILE_ROWS], sums[TILE_ROWS] = {0};
    FOR_EACH_ROW(row)
        top[row] = MAX(c_exponents[row], LEAST_ALIGNMENT);
    for (u32 i = 0; i < terms->count; i++) {
        const s32 *a_exponents = terms->a->exponents + terms->ks[i] * TILE_ROWS;
        s32 b_exponent = b_exponents[terms->ks[i]];
        FOR_EACH_ROW(row)
            top[row] = MAX(top[row], a_exponents[row] + b_exponent);
    }
    FOR_EACH_ROW(row)
        shifts[row] = BIAS + KEPT_BITS - top[row];
    for (u32 i = 0; i < terms->count; i++) { /* at most 16 products are not zero, so 32 bits hold their sum */
        u32 k = terms->ks[i];
        const f32 *a_significands = terms->a->significands + k * TILE_ROWS;
        const s32 *a_exponents = terms->a->exponents + k * TILE_ROWS;
        f32 b_significand = b_significands[k];
        s32 b_exponent = b_exponents[k];
        FOR_EACH_ROW(row)
            sums[row] += aligned(a_significands[row] * b_significand, a_exponents[row] + b_exponent + shifts[row]);
    }
    f64 totals[TILE_ROWS];
    FOR_EACH_ROW(row) {
        f64 sum = (f64)sums[row] + aligned(c_significands[row], c_exponents[row] + shifts[row]);
        totals[row] = sum * as_f64((u64)(top[row] - KEPT_BITS + 1023) << 52);
    }
    if (to_f16)
        FOR_EACH_ROW(row)
            out[row] = rounded_f16(totals[row]);
    else
        FOR_EACH_ROW(row)
            out[row] = truncated_f32(totals[row]);
    u32 sign = to_f16 ? 0x8000 : SIGN_32;
    FOR_EACH_ROW(row)
        out[row] = out[row] == sign ? 0 : out[row];
}

static void clear_specials(const Split *from, u32 count, Split *to) {
    *to = *from;
    for (u32 i = 0; i < count; i++)
        if (!isfinite(to->significands[i]))
            to->significands[i] = 0;
}

/* Where an infinity or NaN takes part, it alone decides the result. */
static void fuse_with_specials(const Terms *terms, const Matrices *matrices, u32 columns, bool to_f16,
                               u32 (*out)[TILE_ROWS]) {
    Split a, b, c;
    clear_specials(terms->a, terms->depth * TILE_ROWS, &a);
    clear_specials(terms->b, terms->depth * columns, &b);
    clear_specials(terms->c, columns * TILE_ROWS, &c);
    Terms finite = *terms;
    finite.a = &a, finite.b = &b, finite.c = &c;
    for (u32 column = 0; column < columns; column++) {
        fuse_column(&finite, column, to_f16, out[column]);
        FOR_EACH_ROW(row) {
            f32 sum = terms->c->significands[column * TILE_ROWS + row];
            for (const u8 *k = terms->ks; k < terms->ks + terms->count; k++)
                if (!(matrices->absent[*k] >> row & 1))
                    sum += terms->a->significands[*k * TILE_ROWS + row] *
                           terms->b->significands[column * terms->depth + *k];
            if (!isfinite(sum))
                out[column][row] = to_f16 ? f32_to_f16(sum) : canonical_bits(sum);
        }
    }
}

/* Adds the products of `terms` to `sums`, which have `format`. */
static void fuse(const MatrixProduct *product, const Matrices *matrices, Terms terms, Format format,
                 u32 (*sums)[TILE_ROWS]) {
    Split c;
    split(format, sums[0], product->n * TILE_ROWS, &c);
    terms.c = &c;
    bool to_f16 = format == FORMAT_f16;
    if (!terms.a->finite || !terms.b->finite || !c.finite)
        fuse_with_specials(&terms, matrices, product->n, to_f16, sums);
    else
        for (u32 column = 0; column < product->n; column++)
            fuse_column(&terms, column, to_f16, sums[column]);
}

/* 8-bit floats take two steps, each with every other pair of A's elements, and C is added last in the usual way. */
static void accumulate_bytes(const MatrixProduct *product, Matrices *matrices, Terms terms, u32 (*c)[TILE_ROWS]) {
    u32 sums[MAX_COLUMNS][TILE_ROWS] = {0}, run = product->sparse ? 4 : 2;
    terms.count = product->k / 2;
    for (u32 step = 0; step < 2; step++) {
        for (u32 i = 0; i < terms.count; i++)
            terms.ks[i] = (u8)((i / run * 2 + step) * run + i % run);
        fuse(product, matrices, terms, product->d, sums);
    }
    for (u32 column = 0; column < product->n; column++)
        FOR_EACH_ROW(row) {
            u32 sum = sums[column][row], addend = c[column][row];
            c[column][row] = product->d == FORMAT_f16 ? f32_to_f16(f16_to_f32(sum) + f16_to_f32(addend))
                                                      : canonical_bits(as_f32(sum) + as_f32(addend));
        }
}

static void convert_all(u32 (*sums)[TILE_ROWS], u32 columns, bool to_f16) {
    for (u32 column = 0; column < columns; column++)
        FOR_EACH_ROW(row)
            sums[column][row] =
                to_f16 ? f32_to_f16(as_f32(sums[column][row])) : f32_bits(f16_to_f32(sums[column][row]));
}

void accumulate_floats(const MatrixProduct *product, Matrices *matrices, u32 tile) {
    Split a, b;
    u32(*c)[TILE_ROWS] = matrices->c[tile];
    split(product->a, matrices->a[tile][0], product->k * TILE_ROWS, &a);
    split(product->b, matrices->b, product->k * product->n, &b);
    Terms terms = {.a = &a, .b = &b, .depth = product->k, .count = product->fused_k};
    if (LAYOUTS[product->a].bits == 8) {
        accumulate_bytes(product, matrices, terms, c);
        return;
    }
    Format format = product->c == product->d ? product->d : FORMAT_f32; /* wmma's mixed forms add in f32 */
    if (product->c != format)
        convert_all(c, product->n, false);
    for (u32 first = 0; first < product->k; first += terms.count) {
        for (u32 i = 0; i < terms.count; i++)
            terms.ks[i] = (u8)(first + i);
        fuse(product, matrices, terms, format, c);
    }
    if (product->d != format)
        convert_all(c, product->n, true);
}

ALWAYS_INLINE void extend(u32 *elements, u32 count, Format format) {
    u32 sign = LAYOUTS[format].is_signed ? 1U << (LAYOUTS[format].bits - 1) : 0;
    for (u32 *row = elements; row < elements + count; row += TILE_ROWS)
        FOR_EACH_ROW(i)
            row[i] = (row[i] ^ sign) - sign;
}

VECTOR_CLONES void accumulate_integers(const MatrixProduct *product, Matrices *matrices, u32 tile) {
    u32 depth = matrices->depth;
    if (!product->bit_product)
        extend(matrices->a[tile][0], depth * TILE_ROWS, product->a);
    if (!product->bit_product && tile == 0)
        extend(matrices->b, depth * product->n, product->b);
    for (u32 column = 0; column < product->n; column++) {
        u32 sums[TILE_ROWS] = {0}, *c = matrices->c[tile][column];
        for (u32 k = 0; k < depth; k++) {
            u32 *a = matrices->a[tile][k], b = matrices->b[column * depth + k];
            if (product->bit_product)
                FOR_EACH_ROW(row)
                    sums[row] += bit_count(product->bit_product == BITS_AND ? a[row] & b : a[row] ^ b);
            else
                FOR_EACH_ROW(row)
                    sums[row] += a[row] * b;
        }
        FOR_EACH_ROW(row) {
            s64 sum = (s64)(s32)c[row] + (s32)sums[row];
            c[row] = (u32)(product->saturates ? MAX(MIN(sum, INT32_MAX), INT32_MIN) : sum);
        }
    }
}
