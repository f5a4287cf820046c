#include "tests/warp_cases/cases.h"

#include "sim/isa/math/float.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* Each warp draws its floats in one of these ways. */
typedef enum { WHOLE, MODERATE, MODERATE_TOO, WIDE, SPECIAL, TINY, ZEROS, HUGE_VALUES, FLAVOURS } Flavour;

static u64 below(u64 *seed, u64 bound) {
    return next_random(seed) % bound;
}

static u64 random_float(u64 *seed, Flavour flavour, u32 bits, u32 exponent_bits) {
    u32 fraction_bits = bits - 1 - exponent_bits;
    u64 top = (1U << exponent_bits) - 1, bias = top / 2, sign = below(seed, 2) << (bits - 1);
    u64 fraction = below(seed, (u64)1 << fraction_bits), exponent = bias - 3 + below(seed, 7);
    if (flavour == WHOLE) {
        exponent = bias + 1 + below(seed, 2);
        fraction &= (u64)1 << (fraction_bits - 1);
    } else if (flavour == WIDE) {
        exponent = bias - MIN(bias, 40) + below(seed, 2 * MIN(bias, 40));
    } else if (flavour == SPECIAL && !below(seed, 48)) {
        exponent = top;
        fraction *= below(seed, 2);
    } else if (flavour == TINY) {
        exponent = below(seed, 2) ? below(seed, 3) : bias / 2 - below(seed, bias / 8 + 1);
    } else if (flavour == ZEROS && below(seed, 6)) {
        exponent = fraction = 0;
    } else if (flavour == HUGE_VALUES) {
        exponent = below(seed, 16) ? bias + bias / 2 - below(seed, 4) : top - 1;
    }
    return sign | exponent << fraction_bits | fraction;
}

static u32 packed_floats(u64 *seed, Flavour flavour, u32 bits, u32 exponent_bits) {
    u32 word = 0;
    for (u32 shift = 0; shift < 32; shift += bits)
        word |= (u32)random_float(seed, flavour, bits, exponent_bits) << shift;
    return word;
}

static u32 coordinate(u64 *seed, Flavour flavour, f32 low, f32 high) {
    static const f32 EXTREMES[] = {NAN, INFINITY, -INFINITY, 1e9F, -1e9F, 70000.3F, -1e-20F, -0.0F};
    f32 value = low + (high - low) * (f32)below(seed, 1 << 24) * 0x1p-24F;
    if (flavour == SPECIAL && !below(seed, 4))
        value = EXTREMES[below(seed, COUNT_OF(EXTREMES))];
    return f32_bits(flavour == WHOLE ? floorf(value * 16) / 16 : flavour == ZEROS ? floorf(value * 512) / 512 : value);
}

static u32 nibbles_among(u64 *seed, const char *choices) {
    u32 word = 0;
    for (u32 shift = 0; shift < 32; shift += 4)
        word |= (u32)choices[below(seed, strlen(choices))] << shift;
    return word;
}

static u64 random_input(u64 *seed, char kind, Flavour flavour) {
    switch (kind) {
    case 'h': return packed_floats(seed, flavour, 16, 5);
    case 'b': return packed_floats(seed, flavour, 16, 8);
    case 'f': return packed_floats(seed, flavour, 32, 8);
    case 'p': return packed_floats(seed, flavour, 8, 4);
    case 'q': return packed_floats(seed, flavour, 8, 5);
    case 'd': return random_float(seed, flavour, 64, 11);
    case 'c': return coordinate(seed, flavour, -1.5F, 2.5F);
    case 'u': return coordinate(seed, flavour, -4, 20);
    case 'l': return coordinate(seed, flavour, -1, 5);
    case 'n': return below(seed, 24) - 3;
    case 'k': return below(seed, 4);
    case 'e': return (u32)INT32_MAX - 30000 + below(seed, 60000);
    case 'm': return nibbles_among(seed, "\x4\x8\xc\x9\xd\xe");
    case 't': return nibbles_among(seed, "\x4\xe");
    default: return next_random(seed);
    }
}

/* "h4 f2": each thread's first four words hold pairs of halves, and the next two floats. */
static void fill_input(WarpCase *warp_case, const char *kinds) {
    u64 seed = 1;
    for (u32 thread = 0; thread < CASE_THREADS; thread++) {
        u32 *word = &warp_case->input[thread * CASE_INPUT_WORDS];
        for (char *at = (char *)kinds + strspn(kinds, " "); *at != '|'; at += strspn(at, " ")) {
            char kind = *at++;
            for (u64 count = strtoul(at, &at, 10); count; count--) {
                u64 bits = random_input(&seed, kind, (Flavour)(thread / WARP_SIZE % FLAVOURS));
                *word++ = (u32)bits;
                if (kind == 'd')
                    *word++ = (u32)(bits >> 32);
            }
        }
    }
}

static u32 random_channel(u64 *seed, const Image *image, Flavour flavour) {
    u32 bits = 8 * image->channel_bytes;
    return image->kind == CHANNEL_FLOAT ? (u32)random_float(seed, flavour, bits, bits == 16 ? 5 : 8)
                                        : (u32)next_random(seed);
}

/* In a chequered image, each of eight neighbours has a place of its own in the channels, so a sample spells out
 * its weights. */
static u32 chequered_channel(Dim3 at, u32 level, u32 channel) {
    return (at.x & 1) + 2 * (at.y & 1) == channel ? f32_bits((at.z + level) & 1 ? 1024 : 1) : 0;
}

static void fill_texels(WarpCase *warp_case, bool chequered, Flavour flavour) {
    Image *image = &warp_case->texture.image;
    u64 seed = 2;
    for (u32 level = 0; level < image->level_count; level++) {
        Dim3 shape = level_shape(image, level);
        size_t row_bytes = (size_t)shape.x * image->channels * image->channel_bytes, start = warp_case->texel_bytes;
        image->levels[level] = (MipLevel){start, row_bytes};
        warp_case->texel_bytes += row_bytes * shape.y * shape.z;
        warp_case->texels = must_realloc(warp_case->texels, warp_case->texel_bytes, 1);
        for (u64 i = 0; i < dim3_volume(shape) * image->channels; i++) {
            u32 bits = chequered ? chequered_channel(dim3_position(shape, i / 4), level, i % 4)
                                 : random_channel(&seed, image, flavour);
            memcpy(warp_case->texels + start + i * image->channel_bytes, &bits, image->channel_bytes);
        }
    }
}

static f32 number_after(const char *text, const char *word, f32 otherwise) {
    const char *at = strstr(text, word);
    return at ? strtof(at + strlen(word), NULL) : otherwise;
}

static u32 next_number(char **at) {
    return (u32)strtoul(*at + 1, at, 10);
}

/* "f32x4 16x8x0 filter wrap" */
static void parse_texture(WarpCase *warp_case, const char *text) {
    static const char *const MODES[] = {"wrap", "clamp", "mirror", "border"};
    Image *image = &warp_case->texture.image;
    Sampler *sampler = &warp_case->texture.sampler;
    char *at = (char *)text;
    image->kind = *at == 'f' ? CHANNEL_FLOAT : *at == 's' ? CHANNEL_SIGNED : CHANNEL_UNSIGNED;
    image->channel_bytes = next_number(&at) / 8;
    image->channels = next_number(&at);
    image->width = next_number(&at);
    image->height = next_number(&at);
    image->depth = next_number(&at);
    image->layered = strstr(text, "layered");
    image->cubemap = strstr(text, "cubemap");
    image->linear_memory = strstr(text, "buffer");
    image->level_count = (u32)number_after(text, "levels=", 1);
    *sampler = (Sampler){.filters = strstr(text, "filter"),
                         .filters_levels = strstr(text, "blend"),
                         .normalized_coordinates = strstr(text, "normalized"),
                         .reads_normalized = strstr(text, "fractions"),
                         .srgb = strstr(text, "srgb"),
                         .level_bias = number_after(text, "bias=", 0),
                         .min_level = number_after(text, "min=", 0),
                         .max_level = number_after(text, "max=", (f32)image->level_count - 1)};
    for (u32 channel = 0; channel < 4; channel++)
        sampler->border[channel] = number_after(text, "border=", 0) * (f32)(channel + 1);
    for (AddressMode mode = 0; mode < COUNT_OF(MODES); mode++)
        for (u32 axis = 0; axis < 3 && strstr(text, MODES[mode]); axis++)
            sampler->address_modes[axis] = mode;
    warp_case->has_texture = true;
    warp_case->pitched = strstr(text, "pitched");
    warp_case->texture.is_surface = strstr(text, "surface");
    fill_texels(warp_case, strstr(text, "chequered"), (Flavour)number_after(text, "flavour=", MODERATE));
}

/* "{i4:2}" stands for "{i4, i5}". */
static void write_body(FILE *out, const char *at, const char *end) {
    while (at < end) {
        char *next = NULL;
        u64 first = at[0] == '{' ? strtoul(at + 2, &next, 10) : 0;
        if (!next || *next != ':') {
            fputc(*at++, out);
            continue;
        }
        u64 count = strtoul(next + 1, &next, 10);
        for (u64 i = 0; i < count; i++)
            fprintf(out, "%s%c%u", i ? ", " : "{", at[1], (u32)(first + i));
        at = next;
    }
}

static char *make_ptx(const char *body, const char *end) {
    char *ptx = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&ptx, &length);
    fputs(".version 8.7\n.target sm_90\n.address_size 64\n"
          ".visible .entry test(.param .u64 in_, .param .u64 out_, .param .u64 image_) {\n"
          ".reg .b32 i<32>, o<16>, r<16>, lane, warp, own; .reg .b64 d<16>, a<4>, in, out, image;\n"
          ".reg .b64 own_in, own_out; .reg .b16 h<4>; .reg .pred p<4>; .shared .align 128 .b8 tile[4096];\n"
          "mov.u32 lane, %tid.x; mov.u32 warp, %ctaid.x; ld.param.u64 image, [image_];\n"
          "ld.param.u64 in, [in_]; mad.wide.u32 in, warp, 4096, in; mad.wide.u32 own_in, lane, 128, in;\n"
          "ld.param.u64 out, [out_]; mad.wide.u32 out, warp, 2048, out; mad.wide.u32 own_out, lane, 64, out;\n"
          "mov.u32 own, tile; mad.lo.u32 own, lane, 128, own;\n",
          out);
    for (u32 i = 0; i < CASE_INPUT_WORDS; i++)
        fprintf(out, "ld.global.b32 i%u, [own_in+%u]; st.shared.b32 [own+%u], i%u;\n", i, 4 * i, 4 * i, i);
    for (u32 i = 0; i < CASE_OUTPUT_WORDS; i++)
        fprintf(out, "mov.b64 d%u, {i%u, i%u}; mov.b32 o%u, 0;\n", i, 2 * i, 2 * i + 1, i);
    fputs("bar.warp.sync -1;\n", out);
    write_body(out, body, end);
    fputs("\n", out);
    for (u32 i = 0; i < CASE_OUTPUT_WORDS; i++)
        fprintf(out, "setp.ne.b32 p0, o%u, 0; @p0 st.global.b32 [own_out+%u], o%u;\n", i, 4 * i, i);
    fputs("}\n", out);
    fclose(out);
    return ptx;
}

/* line := digest inputs '|' body ('||' texture)? */
WarpCase *case_parse(const char *line) {
    const char *bar = strchr(line, '|');
    if (line[0] == '#' || !bar)
        return NULL;
    WarpCase *warp_case = NEW(WarpCase);
    warp_case->digest = strtoull(line, (char **)&warp_case->text, 16);
    fill_input(warp_case, warp_case->text);
    const char *texture = strstr(bar, "|| ");
    warp_case->ptx = make_ptx(bar + 1, texture ? texture : bar + strlen(bar));
    if (texture)
        parse_texture(warp_case, texture + strlen("|| "));
    return warp_case;
}

void case_free(WarpCase *warp_case) {
    free(warp_case->ptx);
    free(warp_case->texels);
    free(warp_case);
}

u64 case_digest(const WarpCase *warp_case) {
    u64 texels = warp_case->texels ? XXH3_64bits(warp_case->texels, warp_case->texel_bytes) : 0;
    return XXH3_64bits_withSeed(warp_case->output, sizeof warp_case->output, texels);
}
