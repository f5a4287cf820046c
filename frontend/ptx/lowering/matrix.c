/* Matrix products, and the loads and stores of their fragments. */
#include "frontend/ptx/lowering/instructions.h"
#include "sim/isa/tensor/multiply.h"

enum { MAX_FRAGMENT_REGISTERS = 8 };

static void take_sync_aligned(Lowering *lw) {
    require_one_of(lw, "sync");
    take_modifier(lw, "aligned");
}

/* An instruction of the whole warp: src[0] is left for the member mask. */
static void emit_aligned(Lowering *lw, WarpFn fn, u64 modifiers, Unit unit, Operand *dst, u32 dst_count, Operand *src,
                         u32 src_count) {
    src[0] = imm32(ALL_LANES);
    emit_warp(lw, fn, modifiers, unit, TRAIT_MEMBER_MASK, dst, dst_count, src, src_count);
}

/* Each of the first 8, 16 or 32 lanes accesses one row of 16 bytes. */
static void lower_row_access(Lowering *lw, const PtxInstruction *in, bool stores) {
    take_sync_aligned(lw);
    require_one_of(lw, "m8n8");
    require_type(lw, "b16");
    u32 count = 1U << require_one_of(lw, "x1 x2 x4");
    bool transposes = take_modifier(lw, "trans");
    Access access = {.space = take_space(lw), .element_bytes = 4, .elements = 4, .hints = HINT_ROWS};
    if (access.space != SPACE_GENERIC && access.space != SPACE_SHARED)
        refuse_instruction(lw);
    if (!expect_operands(lw, 2))
        return;
    Operand address = address_of(lw, &in->operands[!stores], &access), rows[1 + 4], fragments[1 + 4];
    temporaries(lw, rows + 1, 4, count < 4 && !stores);
    if (stores) {
        vector_sources(lw, &in->operands[1], TYPE_b32, count, fragments + 1);
        emit_aligned(lw, fragments_to_rows, transposes, UNIT_MEMORY, rows + 1, 4, fragments, 1 + count);
    }
    Guard guard = lw->guard;
    if (count < 4)
        narrow_guard(lw, compute(lw, ALU_setp_lt_u32, special(SPECIAL_LANE, REG_32), imm32(8 * count)));
    if (stores)
        emit_store(lw, access, address, rows + 1);
    else
        emit_load(lw, access, address, rows + 1);
    restore_guard(lw, guard);
    if (!stores) {
        vector_destinations(lw, &in->operands[0], TYPE_b32, count, fragments);
        emit_aligned(lw, rows_to_fragments, transposes, UNIT_MEMORY, fragments, count, rows, 1 + 4);
    }
}

void lower_ldmatrix(Lowering *lw, const PtxInstruction *in) {
    lower_row_access(lw, in, false);
}

void lower_stmatrix(Lowering *lw, const PtxInstruction *in) {
    lower_row_access(lw, in, true);
}

void lower_movmatrix(Lowering *lw, const PtxInstruction *in) {
    take_sync_aligned(lw);
    require_one_of(lw, "m8n8");
    require_one_of(lw, "trans");
    require_type(lw, "b16");
    if (!expect_operands(lw, 2))
        return;
    Operand src[2] = {NO_OPERAND, source(lw, &in->operands[1], TYPE_b32)};
    emit_aligned(lw, transpose_fragment, 0, UNIT_MEMORY, (Operand[]){destination(lw, &in->operands[0], TYPE_b32)}, 1,
                 src, 2);
}

typedef enum { DENSE, SPARSE, WMMA } Family;

#define WMMA_SHAPES "m16n16k16 m32n8k16 m8n32k16"

/* The products that sm_90 has. */
static const struct Form {
    const char *inputs, *sums;
    const char *shapes[3]; /* for each Family */
} FORMS[] = {
    {"f16", "f32 f16", {"m16n8k16 m16n8k8 m8n8k4", "m16n8k16 m16n8k32", WMMA_SHAPES}},
    {"bf16", "f32", {"m16n8k16 m16n8k8", "m16n8k16 m16n8k32", WMMA_SHAPES}},
    {"tf32", "f32", {"m16n8k8 m16n8k4", "m16n8k8 m16n8k16", "m16n16k8"}},
    {"e4m3 e5m2", "f32 f16", {"m16n8k32 m16n8k16", "m16n8k64", NULL}},
    {"f64", "f64", {"m8n8k4 m16n8k4 m16n8k8 m16n8k16", NULL, "m8n8k4"}},
    {"s8 u8", "s32", {"m8n8k16 m16n8k16 m16n8k32", "m16n8k32 m16n8k64", WMMA_SHAPES}},
    {"s4 u4", "s32", {"m8n8k32 m16n8k32 m16n8k64", "m16n8k64 m16n8k128", "m8n8k32"}},
    {"b1", "s32", {"m8n8k128 m16n8k128 m16n8k256", NULL, "m8n8k128"}},
};

static bool type_among(PtxType type, const char *names) {
    return text_among(text_of(type_name(type)), names) >= 0;
}

/* Takes one of `shapes`, if the instruction has one. */
static bool take_shape(Lowering *lw, const char *shapes, MatrixProduct *product) {
    int place = shapes ? take_one_of(lw, shapes) : -1;
    if (place < 0)
        return false;
    char *at = (char *)shapes;
    while (place--)
        at = strchr(at, ' ') + 1;
    product->m = (u32)strtoul(at + 1, &at, 10);
    product->n = (u32)strtoul(at + 1, &at, 10);
    product->k = (u32)strtoul(at + 1, &at, 10);
    return true;
}

static Format format_of(PtxType type) {
    switch (type) {
#define X(name, ...) \
    case TYPE_##name: return FORMAT_##name;
        FORMATS(X)
#undef X
    default: return FORMAT_u32;
    }
}

/* The types are D's, A's, B's and C's. */
static bool take_product(Lowering *lw, Family family, const PtxType types[4], MatrixProduct *product) {
    const struct Form *form = FORMS;
    while (form < FORMS + COUNT_OF(FORMS) && !type_among(types[1], form->inputs))
        form++;
    *product = (MatrixProduct){.d = format_of(types[0]),
                               .a = format_of(types[1]),
                               .b = format_of(types[2]),
                               .c = format_of(types[3]),
                               .sparse = family == SPARSE};
    if (form == FORMS + COUNT_OF(FORMS) || !type_among(types[2], form->inputs) || !type_among(types[0], form->sums) ||
        !type_among(types[3], form->sums) || !take_shape(lw, form->shapes[family], product)) {
        refuse_instruction(lw);
        return false;
    }
    product->fused_k = family == WMMA && product->a == FORMAT_tf32 ? 4 : product->k;
    if (types[1] == TYPE_b1) {
        product->bit_product = (BitProduct)(BITS_AND + require_one_of(lw, "and xor"));
        require_one_of(lw, "popc");
    } else if (product->d == FORMAT_s32) {
        product->saturates = take_modifier(lw, "satfinite");
    } else if (product->d == FORMAT_f64) {
        int rounding = take_one_of(lw, "rn rz rm rp");
        product->rounding = (Rounding)MAX(rounding, 0);
    }
    return true;
}

static PtxType register_type(Fragment fragment) {
    return fragment.bits == 64 ? TYPE_b64 : TYPE_b32;
}

/* wmma holds f16 inputs in eight registers, repeating a shorter fragment. */
static u32 listed_registers(Fragment fragment, bool repeats) {
    return repeats ? MAX_FRAGMENT_REGISTERS : fragment_registers(fragment);
}

/* Instructions of one spelling and selector share a plan. */
static u64 shared_plan(Lowering *lw, const MatrixProduct *product) {
    MapEntry *entry = map_entry(&lw->decoder->plans, product->selector, lw->in->spelling);
    if (!entry->number)
        entry->number = plan_product(&lw->decoder->program->arena, product);
    return entry->number;
}

/* d, a, b, c{, indices, selector} */
static void emit_product(Lowering *lw, const PtxInstruction *in, MatrixProduct product, bool repeats) {
    if (!expect_operands(lw, product.sparse ? 6 : 4))
        return;
    u32 bits = product_input_bits(&product), count = 1;
    Fragment fragments[] = {fragment_of_c(product.m, product.n, LAYOUTS[product.d].bits),
                            fragment_of_a(product.m, product.k >> product.sparse, bits),
                            fragment_of_b(product.n, product.k, bits),
                            fragment_of_c(product.m, product.n, LAYOUTS[product.c].bits)};
    Operand dst[MAX_FRAGMENT_REGISTERS], src[2 + 3 * MAX_FRAGMENT_REGISTERS];
    for (u32 i = 1; i < COUNT_OF(fragments); i++) {
        vector_sources(lw, &in->operands[i], register_type(fragments[i]),
                       listed_registers(fragments[i], repeats && i < 3), src + count);
        count += fragment_registers(fragments[i]);
    }
    if (product.sparse) {
        u32 lanes_with_indices = product.k * bits / (bits >= 16 ? 256 : 128);
        src[count++] = source(lw, &in->operands[4], TYPE_b32);
        product.selector = literal(lw, &in->operands[5], 4 / lanes_with_indices - 1);
    }
    u32 results = fragment_registers(fragments[0]);
    vector_destinations(lw, &in->operands[0], register_type(fragments[0]), results, dst);
    emit_aligned(lw, multiply_matrices, shared_plan(lw, &product), UNIT_TENSOR, dst, results, src, count);
}

static void emit_quad_product(Lowering *lw, const PtxInstruction *in, const MatrixProduct *product, u64 layouts) {
    u32 addends = product->c == FORMAT_f16 ? 4 : 8, results = product->d == FORMAT_f16 ? 4 : 8;
    Operand dst[8], src[1 + 2 + 2 + 8];
    if (results < addends)
        refuse_instruction(lw);
    if (!expect_operands(lw, 4))
        return;
    vector_sources(lw, &in->operands[1], TYPE_b32, 2, src + 1);
    vector_sources(lw, &in->operands[2], TYPE_b32, 2, src + 3);
    vector_sources(lw, &in->operands[3], TYPE_b32, addends, src + 5);
    vector_destinations(lw, &in->operands[0], TYPE_b32, results, dst);
    emit_aligned(lw, multiply_quad_pairs, layouts, UNIT_TENSOR, dst, results, src, 5 + addends);
}

static u32 take_layouts(Lowering *lw) {
    u32 layouts = require_one_of(lw, "row col") ? QUAD_A_BY_COLUMNS : 0;
    return layouts | (require_one_of(lw, "col row") ? QUAD_B_BY_ROWS : 0);
}

void lower_mma(Lowering *lw, const PtxInstruction *in) {
    Family family = take_modifier(lw, "sp sp::ordered_metadata") ? SPARSE : DENSE;
    take_sync_aligned(lw);
    u32 layouts = take_layouts(lw);
    PtxType types[4];
    for (u32 i = 0; i < COUNT_OF(types); i++)
        types[i] = take_type(lw);
    MatrixProduct product;
    if (!take_product(lw, family, types, &product))
        return;
    if (product.a == FORMAT_f16 && product.m == 8)
        emit_quad_product(lw, in, &product, layouts);
    else if (layouts || product.c != product.d)
        refuse_instruction(lw);
    else
        emit_product(lw, in, product, false);
}

/* A fragment's registers are the same whichever way its matrix lay in memory. */
static void lower_wmma_product(Lowering *lw, const PtxInstruction *in) {
    take_layouts(lw);
    PtxType types[4];
    for (u32 i = 0; i < COUNT_OF(types); i++)
        types[i] = take_type(lw);
    if (types[2] == TYPE_NONE) { /* with f16 inputs, only D's and C's are written */
        types[3] = types[1];
        types[1] = types[2] = TYPE_f16;
    }
    MatrixProduct product;
    if (take_product(lw, WMMA, types, &product))
        emit_product(lw, in, product, product.a == FORMAT_f16);
}

/* A matrix in memory, from where each lane's first element of a fragment lies. */
typedef struct {
    Fragment fragment;
    bool lines_are_contiguous;
    Access access;
    Operand first, pitch;
} Tile;

static Operand advanced(Lowering *lw, Operand address, Operand count, Operand bytes) {
    return compute(lw, ALU_add_b64, address, compute(lw, ALU_mul_wide_u32, count, bytes));
}

static Tile locate_tile(Lowering *lw, Fragment fragment, const PtxOperand *address, const PtxOperand *stride) {
    Tile tile = {
        fragment, require_one_of(lw, "row col") == fragment.lines_are_columns, {.space = take_space(lw)}, {0}, {0}};
    if ((!tile.lines_are_contiguous && fragment.bits < 8) || tile.access.space > SPACE_SHARED)
        refuse_instruction(lw);
    Operand base = convert_class(lw, address_of(lw, address, &tile.access), REG_64);
    Operand elements =
        stride ? source(lw, stride, TYPE_u32) : imm32(tile.lines_are_contiguous ? fragment.length : fragment.lines);
    tile.pitch = fragment.bits < 8 ? compute(lw, ALU_shr_u32, elements, imm32(lowest_bit(8U / fragment.bits)))
                                   : compute(lw, ALU_mul_lo_b32, elements, imm32(fragment.bits / 8U));
    Operand lane = special(SPECIAL_LANE, REG_32), line = compute(lw, ALU_shr_u32, lane, imm32(2));
    Operand quarter = compute(lw, ALU_and_b32, lane, imm32(3));
    if (tile.lines_are_contiguous)
        tile.first =
            advanced(lw, advanced(lw, base, line, tile.pitch), quarter, imm32(fragment.run * fragment.bits / 8U));
    else
        tile.first = advanced(lw, advanced(lw, base, line, imm32(fragment.bits / 8U)),
                              compute(lw, ALU_mul_lo_b32, quarter, imm32(fragment.run)), tile.pitch);
    return tile;
}

/* The address of one of each lane's elements; the access gets its offset and shape. */
static Operand element_address(Lowering *lw, const Tile *tile, u32 element, u32 bytes, u32 count, Access *access) {
    FragmentPlace place = fragment_place(tile->fragment, 0, element);
    u32 pitches = tile->lines_are_contiguous ? place.line : place.along;
    *access = tile->access;
    access->offset =
        (s64)((u64)access->offset + (tile->lines_are_contiguous ? place.along : place.line) * tile->fragment.bits / 8);
    access->element_bytes = (u8)bytes;
    access->elements = (u8)count;
    return pitches ? advanced(lw, tile->first, imm32(pitches), tile->pitch) : tile->first;
}

/* A register whose elements lie in different rows of memory. */
static void move_scattered(Lowering *lw, const Tile *tile, u32 index, Operand reg, bool stores) {
    u32 bits = tile->fragment.bits, count = elements_per_register(tile->fragment);
    Operand word = imm32(0);
    for (u32 i = 0; i < count; i++) {
        Access access;
        Operand address = element_address(lw, tile, index * count + i, bits / 8, 1, &access);
        Operand element = stores ? compute(lw, ALU_shr_u32, reg, imm32(i * bits)) : temporary(lw, REG_32);
        if (stores) {
            emit_store(lw, access, address, &element);
        } else {
            emit_load(lw, access, address, &element);
            word = compute(lw, ALU_or_b32, word, compute(lw, ALU_shl_b32, element, imm32(i * bits)));
        }
    }
    if (!stores)
        emit_move(lw, reg, word);
}

static void move_fragment(Lowering *lw, const Tile *tile, Operand *registers, bool stores) {
    u32 per_register = elements_per_register(tile->fragment);
    u32 at_once = tile->lines_are_contiguous ? tile->fragment.run / per_register : 1;
    for (u32 i = 0; i < fragment_registers(tile->fragment); i += at_once) {
        if (!tile->lines_are_contiguous && per_register > 1) {
            move_scattered(lw, tile, i, registers[i], stores);
            continue;
        }
        Access access;
        Operand address =
            element_address(lw, tile, i * per_register, MAX(tile->fragment.bits / 8U, 4), at_once, &access);
        if (stores)
            emit_store(lw, access, address, registers + i);
        else
            emit_load(lw, access, address, registers + i);
    }
}

/* wmma.load.a d, [address]{, stride} and wmma.store.d [address], d{, stride} */
static void lower_wmma_access(Lowering *lw, const PtxInstruction *in, bool stores) {
    int matrix = stores ? 2 + require_one_of(lw, "d") : require_one_of(lw, "a b c");
    PtxType type = take_type(lw);
    MatrixProduct shape = {0};
    for (const struct Form *form = FORMS; form < FORMS + COUNT_OF(FORMS) && !shape.m; form++)
        if (type_among(type, matrix < 2 ? form->inputs : form->sums))
            take_shape(lw, form->shapes[WMMA], &shape);
    if (!shape.m)
        refuse_instruction(lw);
    if (!expect_operands(lw, in->operand_count > 2 ? 3 : 2))
        return;
    Fragment fragment = matrix == 0   ? fragment_of_a(shape.m, shape.k, type_bits(type))
                        : matrix == 1 ? fragment_of_b(shape.n, shape.k, type_bits(type))
                                      : fragment_of_c(shape.m, shape.n, type_bits(type));
    Tile tile = locate_tile(lw, fragment, &in->operands[!stores], in->operand_count > 2 ? &in->operands[2] : NULL);
    u32 count = fragment_registers(fragment), listed = listed_registers(fragment, type == TYPE_f16 && matrix < 2);
    Operand registers[MAX_FRAGMENT_REGISTERS];
    (stores ? vector_sources : vector_destinations)(lw, &in->operands[stores], register_type(fragment), listed,
                                                    registers);
    for (u32 i = 0; i < listed; i++)
        if (registers[i].kind == OPERAND_NONE)
            registers[i] = temporary(lw, registers[i].reg_class);
    move_fragment(lw, &tile, registers, stores);
    for (u32 i = count; i < listed; i++)
        emit_move(lw, registers[i], registers[i - count]);
}

void lower_wmma(Lowering *lw, const PtxInstruction *in) {
    take_sync_aligned(lw);
    int operation = require_one_of(lw, "load store mma");
    if (operation == 2)
        lower_wmma_product(lw, in);
    else
        lower_wmma_access(lw, in, operation == 1);
}
