#include "sim/isa/clones.h"
#include "sim/isa/lane/lane.h"
#include "sim/isa/math/half.h"
#include "sim/isa/tensor/matrices.h"

#include <string.h>

/* For each register, element in it and lane, in that order, an index into one of the arrays of Matrices. */
typedef struct {
    u32 registers, elements, bits;
    u16 *indices;
} Spread;

typedef struct {
    MatrixProduct product;
    Spread a, b, c, d;
    u32 depth;
} Plan;

typedef union {
    u64 modifiers;
    const Plan *plan;
} PlanBits;

u32 product_input_bits(const MatrixProduct *product) {
    return product->bit_product ? 1 : product->a == FORMAT_tf32 ? 32 : LAYOUTS[product->a].bits;
}

/* `per_tile` is how many rows of TILE_ROWS a tile has room for; 0 for B, which lies column by column. */
static Spread plan_spread(Arena *arena, Fragment fragment, u32 per_tile) {
    Spread spread = {fragment_registers(fragment), elements_per_register(fragment), fragment.bits, NULL};
    spread.indices = ARENA_ARRAY(arena, u16, spread.registers * spread.elements * WARP_SIZE);
    for (u32 i = 0; i < spread.registers * spread.elements * WARP_SIZE; i++) {
        FragmentPlace place = fragment_place(fragment, i % WARP_SIZE, i / WARP_SIZE);
        u32 row = fragment.lines_are_columns ? place.along : place.line;
        u32 column = fragment.lines_are_columns ? place.line : place.along;
        spread.indices[i] = (u16)(per_tile ? (row / TILE_ROWS * per_tile + column) * TILE_ROWS + row % TILE_ROWS
                                           : column * fragment.length + row);
    }
    return spread;
}

u64 plan_product(Arena *arena, const MatrixProduct *product) {
    Plan *plan = ARENA_ARRAY(arena, Plan, 1);
    u32 bits = product->bit_product ? 32 : product_input_bits(product);
    plan->product = *product;
    plan->depth = product->bit_product ? product->k / 32 : product->k;
    plan->a = plan_spread(arena, fragment_of_a(product->m, plan->depth >> product->sparse, bits), MAX_DEPTH);
    plan->b = plan_spread(arena, fragment_of_b(product->n, plan->depth, bits), 0);
    plan->c = plan_spread(arena, fragment_of_c(product->m, product->n, LAYOUTS[product->c].bits), MAX_COLUMNS);
    plan->d = plan_spread(arena, fragment_of_c(product->m, product->n, LAYOUTS[product->d].bits), MAX_COLUMNS);
    return (PlanBits){.plan = plan}.modifiers;
}

ALWAYS_INLINE void gather_elements(const Spread *spread, u32 bits, const Lanes *const *src, u32 *restrict matrix) {
    const u16 *indices = spread->indices;
    for (u32 r = 0; r < spread->registers; r++) {
        const u32 *words = src[r]->b32;
#pragma GCC unroll 2
        for (u32 shift = 0; shift < 32; shift += bits, indices += WARP_SIZE)
#pragma GCC unroll 32
            for (u32 lane = 0; lane < WARP_SIZE; lane++)
                matrix[indices[lane]] = words[lane] >> shift & UINT32_MAX >> (32 - bits);
    }
}

/* Returns the source after the last one that it used. */
static const Lanes *const *gather(const Spread *spread, const Lanes *const *src, u32 *restrict matrix) {
    switch (spread->bits) {
    case 32: gather_elements(spread, 32, src, matrix); break;
    case 16: gather_elements(spread, 16, src, matrix); break;
    default: gather_elements(spread, spread->bits, src, matrix);
    }
    return src + spread->registers;
}

static void scatter(const Spread *spread, const u32 *matrix, Lanes *dst) {
    const u16 *indices = spread->indices;
    for (u32 r = 0; r < spread->registers; r++, indices += spread->elements * WARP_SIZE) {
        u32 *restrict out = dst[r].b32;
#pragma GCC unroll 32
        for (u32 lane = 0; lane < WARP_SIZE; lane++)
            out[lane] = matrix[indices[lane]];
        for (u32 lane = 0; lane < WARP_SIZE && spread->elements == 2; lane++)
            out[lane] |= matrix[indices[WARP_SIZE + lane]] << 16;
    }
}

/* The four bits that say which two quarters of a chunk of a row are kept. */
static u32 chunk_indices(const MatrixProduct *product, const Lanes *indices, u32 chunks, u32 row, u32 chunk) {
    u32 first_lane = row % 8 * 4 + product->selector * chunks / 4;
    if (product_input_bits(product) >= 16)
        return indices->b32[first_lane + chunk / 4] >> 4 * (row / 8 * 4 + chunk % 4) & 15;
    return indices->b32[first_lane + row / 8 + chunk / 8 * 2] >> 4 * (chunk % 8) & 15;
}

/* Moves a sparse A's elements to their places, last first, with zeros between. A quarter of a chunk is an element,
 * two of 4 bits, or half a tf32. */
static void expand(const MatrixProduct *product, const Lanes *indices, Matrices *matrices) {
    u32 bits = product_input_bits(product), kept = bits == 32 ? 1 : bits == 4 ? 4 : 2, chunks = product->k / kept / 2;
    u32(*a)[TILE_ROWS] = matrices->a[0];
    memset(matrices->absent, 0xff, sizeof matrices->absent);
    for (u32 chunk = chunks; chunk-- > 0;)
        for (u32 row = 0; row < TILE_ROWS; row++) {
            u32 quarters = chunk_indices(product, indices, chunks, row, chunk), values[4];
            for (u32 i = 0; i < kept; i++)
                values[i] = a[chunk * kept + i][row];
            for (u32 i = 0; i < 2 * kept; i++)
                a[2 * chunk * kept + i][row] = 0;
            for (u32 i = 0; i < kept; i++) {
                u32 quarter = quarters >> (2 * i >= kept ? 2 : 0) & 3;
                u32 k = 2 * chunk * kept + quarter * kept / 2 + (kept == 4 ? i % 2 : 0);
                a[k][row] = values[i];
                matrices->absent[k] &= (u16) ~(1U << row);
            }
        }
}

static const Lanes *const *gather_doubles(const Spread *spread, const Lanes *const *src, u64 *matrix) {
    for (u32 i = 0; i < spread->registers * WARP_SIZE; i++)
        matrix[spread->indices[i]] = src[i / WARP_SIZE]->b64[i % WARP_SIZE];
    return src + spread->registers;
}

VECTOR_CLONES static void add_products(u64 *restrict sums, const u64 *restrict a, u64 b) {
    for (u32 row = 0; row < TILE_ROWS; row++)
        sums[row] = f64_bits(fma_ordered(as_f64(a[row]), as_f64(b), as_f64(sums[row])));
}

/* f64 is a chain of FMAs. */
static void multiply_doubles(const WarpCall *call, const Plan *plan) {
    enum { DEPTH = 16, COLUMNS = 8 };
    const MatrixProduct *product = &plan->product;
    u64 a[DEPTH][TILE_ROWS] = {0}, b[COLUMNS * DEPTH] = {0}, c[COLUMNS * TILE_ROWS] = {0};
    gather_doubles(&plan->c, gather_doubles(&plan->b, gather_doubles(&plan->a, call->src + 1, (u64 *)a), b), c);
    u32 modifiers = product->rounding | format_modifier(FORMAT_f64, 0);
    for (u32 column = 0; column < COLUMNS; column++)
        for (u32 k = 0; k < product->k; k++) {
            u64 *sums = c + column * TILE_ROWS, factor = b[column * product->k + k];
            if (product->rounding == ROUND_NEAREST_EVEN)
                add_products(sums, a[k], factor);
            else
                for (u32 row = 0; row < product->m; row++)
                    sums[row] = float_fma((u64[]){a[k][row], factor, sums[row]}, modifiers);
        }
    for (u32 i = 0; i < plan->d.registers * WARP_SIZE; i++)
        call->dst[i / WARP_SIZE].b64[i % WARP_SIZE] = c[plan->d.indices[i]];
}

static bool whole_warp_takes_part(const WarpCall *call) {
    if (call->active != ALL_LANES)
        warp_call_fault(call, lowest_bit(call->active), FINDING_BAD_WARP_MASK,
                        "a matrix product needs all 32 lanes of the warp, and only lanes 0x%08x execute it",
                        call->active);
    return call->active == ALL_LANES;
}

void multiply_matrices(const WarpCall *call) {
    const Plan *plan = (PlanBits){.modifiers = call->modifiers}.plan;
    const MatrixProduct *product = &plan->product;
    if (!whole_warp_takes_part(call))
        return;
    if (product->d == FORMAT_f64) {
        multiply_doubles(call, plan);
        return;
    }
    Matrices matrices;
    matrices.depth = plan->depth;
    memset(matrices.absent, 0, sizeof matrices.absent);
    if (product->m < TILE_ROWS) {
        memset(matrices.a, 0, plan->depth * sizeof matrices.a[0][0]);
        memset(matrices.c, 0, product->n * sizeof matrices.c[0][0]);
    }
    const Lanes *const *src = gather(&plan->a, call->src + 1, (u32 *)matrices.a);
    src = gather(&plan->b, src, matrices.b);
    src = gather(&plan->c, src, (u32 *)matrices.c);
    if (product->sparse)
        expand(product, *src, &matrices);
    for (u32 tile = 0; tile * TILE_ROWS < product->m; tile++)
        (product->d == FORMAT_s32 ? accumulate_integers : accumulate_floats)(product, &matrices, tile);
    scatter(&plan->d, (u32 *)matrices.c, call->dst);
}

typedef struct {
    u32 row, column;
} Cell;

/* A quad pair is lanes 4q to 4q + 3 with the four that lie 16 higher. This one holds a line of its A or B. */
static u32 lane_of_line(u32 lane, u32 line) {
    return (lane & 12) + line % 4 + line / 4 * 16;
}

static f32 half_at(const Lanes *const *registers, u32 lane, u32 element) {
    return f16_to_f32(registers[element / 2]->b32[lane] >> element % 2 * 16);
}

static f32 quad_factor(const Lanes *const *registers, bool transposed, u32 lane, u32 line, u32 k) {
    return transposed ? half_at(registers, lane_of_line(lane, (line & 4) + k), line % 4)
                      : half_at(registers, lane_of_line(lane, line), k);
}

static Cell quad_cell(bool halves, u32 lane, u32 element) {
    if (halves)
        return (Cell){lane % 4 + lane / 16 * 4, element};
    return (Cell){(lane & 1) + (element & 2) + lane / 16 * 4, (element & 5) + (lane & 2)};
}

void multiply_quad_pairs(const WarpCall *call) {
    const Lanes *const *a = call->src + 1, *const *b = a + 2, *const *c = b + 2;
    bool c_halves = call->src_count == 1 + 2 + 2 + 4, d_halves = call->dst_count == 4;
    if (!whole_warp_takes_part(call))
        return;
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        for (u32 element = 0; element < 8; element++) {
            Cell cell = quad_cell(d_halves, lane, element);
            f32 sum = d_halves ? -0.0F : 0.0F;
            for (u32 k = 0; k < 4; k++)
                sum += quad_factor(a, call->modifiers & QUAD_A_BY_COLUMNS, lane, cell.row, k) *
                       quad_factor(b, call->modifiers & QUAD_B_BY_ROWS, lane, cell.column, k);
            sum += c_halves ? half_at(c, lane_of_line(lane, cell.row), cell.column) : as_f32(c[element]->b32[lane]);
            if (!d_halves)
                call->dst[element].b32[lane] = canonical_bits(sum);
            else if (element % 2)
                call->dst[element / 2].b32[lane] |= f32_to_f16(sum) << 16;
            else
                call->dst[element / 2].b32[lane] = f32_to_f16(sum);
        }
}
