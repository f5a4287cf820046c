#include "tools/conform/operands.h"

#include "sim/isa/lane/real.h"

enum { EDGES = 32 };

typedef struct {
    u64 random;
    u32 source;                    /* its place among the sample's */
    u64 earlier[MAX_CASE_SOURCES]; /* the sources before it, if of the same type */
    u32 earlier_count;
} Draw;

static u64 below(Draw *draw, u64 limit) {
    return next_random(&draw->random) % limit;
}

static u64 integer_edge(u32 index, u32 bits) {
    u64 top = (u64)1 << (bits - 1);
    const u64 edges[EDGES] = {
        0,         1,           2,          3,          7,          8,       15,      16,         31,
        32,        33,          63,         64,         127,        128,     255,     256,        0x7fff,
        0x8000,    0xffff,      0x800000,   0x7f80ff01, top,        top - 1, top + 1, UINT64_MAX, UINT64_MAX - 1,
        (u64)-128, (u64)-32769, 0x80008000, 0xffffffff, 0x100000000};
    return edges[index];
}

static u64 power_of_two(s32 exponent, Format format) {
    return real_to_bits((Real){.exponent = exponent, .significand = 1}, format, 0);
}

static u64 float_edge(u32 index, Format format) {
    u64 one = one_bits(format), infinity = infinity_bits(format), least_normal = (u64)1 << fraction_bits(format);
    const u64 magnitudes[EDGES / 2] = {0,
                                       1,
                                       least_normal - 1,
                                       least_normal,
                                       least_normal + 1,
                                       one - least_normal,
                                       one - 1,
                                       one,
                                       one + 1,
                                       one + least_normal / 2,
                                       one + least_normal + least_normal / 4,
                                       power_of_two(-1 - (s32)fraction_bits(format), format),
                                       infinity - 1,
                                       infinity,
                                       infinity + 1,
                                       infinity + least_normal / 2 + least_normal / 8};
    return magnitudes[index / 2] | (index % 2 ? sign_bit(format) : 0);
}

/* Runs of zeros and ones at the end make ties and near ties. */
static u64 random_bits(Draw *draw, u32 bits) {
    u64 value = next_random(&draw->random), tail = low_mask((u32)below(draw, bits + 1));
    u64 shapes[] = {value, value, value & ~tail, value | tail, (value & ~tail) + 1};
    return shapes[below(draw, COUNT_OF(shapes))] & low_mask(bits);
}

static u64 random_integer(Draw *draw, u32 bits) {
    u64 value = random_bits(draw, bits), shorter = value >> below(draw, bits), small = below(draw, 70);
    u64 shapes[] = {value, value, shorter, -shorter, small, draw->earlier[0] + small % 3 - 1};
    return shapes[below(draw, COUNT_OF(shapes))];
}

/* A value that cancels the earlier sources, or takes their product to the edge of the normal range. */
static u64 related_float(Draw *draw, Format format) {
    Real first = real_from_bits(draw->earlier[0], format), related = first;
    if (draw->earlier_count >= 2)
        related = real_product(first, real_from_bits(draw->earlier[1], format));
    else if (below(draw, 2))
        related = real_quotient(real_from_bits((u64)1 << fraction_bits(format), format), first);
    return real_to_bits(related, format, 0) + below(draw, 3) - 1;
}

static u64 random_float(Draw *draw, Format format) {
    /* Where integers and the narrower floats run out. */
    static const s32 LIMITS[] = {-150, -134, -126, -25, -14, -10, -6, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127};
    u64 sign = below(draw, 2) ? sign_bit(format) : 0, kind = below(draw, 8);
    if (kind < 2 && draw->earlier_count)
        return related_float(draw, format) ^ sign;
    if (kind == 2)
        return random_bits(draw, LAYOUTS[format].bits);
    s32 exponent = (s32)below(draw, 14) - 7;
    if (kind < 5)
        exponent = exponent % 2 + LIMITS[below(draw, COUNT_OF(LIMITS))];
    u64 power = power_of_two(exponent, format);
    return sign | ((power - (power == infinity_bits(format))) ^ random_bits(draw, fraction_bits(format)));
}

/* Two sources meet every pair of edges; a lone one needs few samples for them. */
static u64 draw_element(Draw *draw, Format format, u32 sample, bool alone) {
    u32 bits = LAYOUTS[format].bits;
    u32 edge = draw->source == 0   ? sample % EDGES
               : draw->source == 1 ? sample / EDGES % EDGES
                                   : (u32)below(draw, EDGES);
    if (sample < (alone ? EDGES : EDGES * EDGES))
        return (is_float(format) ? float_edge(edge, format) : integer_edge(edge, bits)) & low_mask(bits);
    return (is_float(format) ? random_float(draw, format) : random_integer(draw, bits)) & low_mask(bits);
}

static u64 draw_source(Draw *draw, PtxType type, u32 sample, bool alone) {
    if (type == TYPE_pred)
        return below(draw, 2);
    Format format = format_of(type), element = element_of(format);
    u64 value = draw_element(draw, element, sample, alone);
    if (is_pair(format))
        value |= draw_element(draw, element, SAMPLES - 1 - sample, alone) << LAYOUTS[format].bits;
    /* An 8-bit value's register has other bits, which must not matter. */
    return type_bits(type) == 8 ? value | below(draw, 256) << 8 : value;
}

void make_operands(const Batch *batch, Operands *out) {
    const PtxType *types = batch->sources;
    for (u32 sample = 0; sample < SAMPLES; sample++) {
        Draw draw = {.random = sample};
        for (; draw.source < MAX_CASE_SOURCES && types[draw.source] != TYPE_NONE; draw.source++) {
            u64 value = draw_source(&draw, types[draw.source], sample, types[1] == TYPE_NONE);
            out->sources[draw.source][sample] = value;
            if (types[draw.source] == types[0])
                draw.earlier[draw.earlier_count++] = value;
        }
    }
}
