/* Fuses multiplications with additions by ptxas's rules, which docs/arithmetic.md lists. The multiplication itself
 * stays, for the engine to drop once nothing reads it. */
#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/arithmetic/emit.h"
#include "frontend/ptx/arithmetic/machine_blocks.h"
#include "sim/isa/lane/lane.h"

typedef enum { ROLE_OTHER, ROLE_MUL, ROLE_ADD, ROLE_SUB, ROLE_NEG, ROLE_MOVE } Role;

/* The vector rows of one type. `fma` goes by FMA_NEGATE_PRODUCT and FMA_NEGATE_ADDEND. */
typedef struct {
    Format format;
    u32 ftz;
    AluOp mul, add, sub, neg, fma[4];
} Family;

#define NO_ROW ALU_COUNT

// clang-format off
static const Family FAMILIES[] = {
    {FORMAT_f32, 0,       ALU_mul_f32,  ALU_add_f32,  ALU_sub_f32,  ALU_neg_f32, {ALU_fma_f32, ALU_fnma_f32, ALU_fms_f32, NO_ROW}},
    {FORMAT_f32, MOD_FTZ, ALU_mul_ftz,  ALU_add_ftz,  ALU_sub_ftz,  ALU_neg_ftz, {ALU_fma_ftz, ALU_fnma_ftz, ALU_fms_ftz, NO_ROW}},
    {FORMAT_f64, 0,       ALU_mul_f64,  ALU_add_f64,  ALU_sub_f64,  ALU_neg_f64, {ALU_fma_f64, ALU_fnma_f64, ALU_fms_f64, NO_ROW}},
    {FORMAT_f16x2, 0,     ALU_mul_f16,  ALU_add_f16,  ALU_sub_f16,  NO_ROW,      {ALU_fma_f16, NO_ROW, NO_ROW, NO_ROW}},
    {FORMAT_bf16x2, 0,    ALU_mul_bf16, ALU_add_bf16, ALU_sub_bf16, NO_ROW,      {ALU_fma_bf16, NO_ROW, NO_ROW, NO_ROW}},
};
// clang-format on

typedef struct {
    Role role;
    u32 modifiers; /* the format, .ftz and .sat; a 16-bit float counts as a pair */
} Meaning;

typedef struct {
    u32 insn;
    u32 modifiers;
    u32 uses;
    bool kept;           /* something needs it rounded */
    bool factors_change; /* before its last use */
    bool travels;        /* a factor is fixed, so it can fuse in other blocks */
} Product;

/* A register or source that holds a product. */
typedef struct {
    Product *product; /* or NULL */
    bool negated;
} Term;

typedef struct {
    u32 insn;
    Meaning meaning;
    Term terms[2];
    bool fused;
} Sum;

typedef struct {
    Term holds;
    u32 written_at; /* one past its last write so far */
    u32 writes;
    bool crosses_blocks; /* some block reads it before writing it */
    bool read_first;     /* in the order of the text */
    bool fixed;          /* it only ever holds a literal, a parameter or a constant, or its negation */
} Register;

typedef struct {
    Function *function;
    const bool *contractible;
    Arena *arena;
    bool *starts_block;
    Register *registers;
    Product *products;
    u32 product_count;
    VEC(Sum) sums;
} Fusion;

static u32 family_modifiers(const Family *family) {
    return format_modifier(family->format, 0) | family->ftz;
}

static Meaning lane_meaning(LaneFn fn, u32 modifiers) {
    Format format = format_at(modifiers, 0);
    format = format == FORMAT_f16 ? FORMAT_f16x2 : format == FORMAT_bf16 ? FORMAT_bf16x2 : format;
    /* Machine code negates bf16 with an instruction of its own. */
    Role role = fn == float_mul                             ? ROLE_MUL
                : fn == float_add                           ? ROLE_ADD
                : fn == float_sub                           ? ROLE_SUB
                : fn == float_neg && format == FORMAT_f16x2 ? ROLE_NEG
                                                            : ROLE_OTHER;
    return (Meaning){role, format_modifier(format, 0) | (modifiers & (MOD_FTZ | MOD_SAT))};
}

static Meaning meaning_of(const Insn *insn) {
    if (insn->opcode == OP_LANE)
        return lane_meaning(insn->lane.fn, insn->lane.modifiers);
    if (insn->opcode != OP_ALU)
        return (Meaning){ROLE_OTHER, 0};
    for (const Family *family = FAMILIES; family < FAMILIES + COUNT_OF(FAMILIES); family++) {
        AluOp rows[] = {family->mul, family->add, family->sub, family->neg};
        for (u32 i = 0; i < COUNT_OF(rows); i++)
            if (rows[i] == insn->alu)
                return (Meaning){ROLE_MUL + i, family_modifiers(family)};
    }
    return (Meaning){insn->alu == ALU_mov_b32 || insn->alu == ALU_mov_b64 ? ROLE_MOVE : ROLE_OTHER, 0};
}

static Register *register_of(const Fusion *fusion, Operand operand) {
    return operand.kind == OPERAND_REG ? &fusion->registers[operand.value] : NULL;
}

static void survey_registers(Fusion *fusion) {
    const Function *function = fusion->function;
    for (u32 i = 0, block_start = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        block_start = fusion->starts_block[i] ? i : block_start;
        for (u32 k = 0; k < insn->src_count; k++) {
            if (insn->src[k].kind != OPERAND_REG)
                continue;
            Register *read = &fusion->registers[insn->src[k].value];
            read->crosses_blocks |= read->written_at <= block_start;
            read->read_first |= read->written_at == 0;
        }
        for (u32 k = 0; k < insn->dst_count; k++) {
            if (insn->dst[k].kind != OPERAND_REG)
                continue;
            Register *written = &fusion->registers[insn->dst[k].value];
            written->writes++;
            written->written_at = is_guarded(insn) ? written->written_at : i + 1;
        }
    }
    for (u32 i = 0; i < function->reg_count; i++)
        fusion->registers[i].written_at = 0;
    for (u32 i = 0; i < function->result_count; i++) {
        Register *result = &fusion->registers[function->results[i].value];
        result->crosses_blocks = result->read_first = true;
    }
    for (u32 i = 0; i < function->param_count; i++)
        fusion->registers[function->params[i].value].writes++;
}

static Term term_of(const Fusion *fusion, Operand operand) {
    const Register *reg = register_of(fusion, operand);
    return reg ? reg->holds : (Term){0};
}

/* Whether every read sees the value of its one write. */
static bool has_one_value(const Register *reg) {
    return reg->writes == 1 && !reg->read_first;
}

/* Machine code takes these as operands straight from the constant bank. */
static bool is_fixed(const Fusion *fusion, Operand operand) {
    const Register *reg = register_of(fusion, operand);
    return reg ? reg->fixed : operand.kind == OPERAND_IMMEDIATE;
}

static bool gives_fixed(const Fusion *fusion, const Insn *insn) {
    Role role = meaning_of(insn).role;
    bool loads = insn->opcode == OP_LOAD && (insn->access.space == SPACE_PARAM || insn->access.space == SPACE_CONSTANT);
    return (loads || role == ROLE_MOVE || role == ROLE_NEG) && is_fixed(fusion, insn->src[0]);
}

static void keep(Term term) {
    if (term.product)
        term.product->kept = true;
}

static void note_sum(Fusion *fusion, u32 index, Meaning meaning) {
    const Insn *insns = fusion->function->insns;
    Sum sum = {index, meaning, {term_of(fusion, insns[index].src[0]), term_of(fusion, insns[index].src[1])}, false};
    for (u32 k = 0; k < 2; k++) {
        Product *product = sum.terms[k].product;
        if (!product)
            continue;
        product->uses++;
        product->kept |= product->modifiers != (meaning.modifiers & ~(u32)MOD_SAT) || product == sum.terms[!k].product;
        for (u32 factor = 0; factor < 2; factor++) {
            const Register *reg = register_of(fusion, insns[product->insn].src[factor]);
            product->factors_change |=
                reg && (reg->written_at > product->insn || (product->travels && reg->writes > 1));
        }
    }
    VEC_PUSH(&fusion->sums, sum);
}

/* Notes what an Insn does with the products it reads, and returns what its result holds. */
static Term note_sources(Fusion *fusion, u32 index) {
    const Insn *insn = &fusion->function->insns[index];
    Meaning meaning = meaning_of(insn);
    if (fusion->contractible[index] && (meaning.role == ROLE_ADD || meaning.role == ROLE_SUB)) {
        note_sum(fusion, index, meaning);
        return (Term){0};
    }
    if (!is_guarded(insn) && (meaning.role == ROLE_NEG || meaning.role == ROLE_MOVE)) {
        Term copy = term_of(fusion, insn->src[0]);
        return (Term){copy.product, copy.negated != (meaning.role == ROLE_NEG)};
    }
    for (u32 k = 0; k < insn->src_count; k++)
        keep(term_of(fusion, insn->src[k]));
    if (!fusion->contractible[index] || is_guarded(insn) ||
        (insn->src[0].kind == OPERAND_IMMEDIATE && insn->src[1].kind == OPERAND_IMMEDIATE))
        return (Term){0};
    Product *product = &fusion->products[fusion->product_count++];
    bool travels = is_fixed(fusion, insn->src[0]) || is_fixed(fusion, insn->src[1]);
    *product = (Product){.insn = index, .modifiers = meaning.modifiers, .travels = travels};
    return (Term){product, false};
}

static void note_insn(Fusion *fusion, u32 index) {
    const Insn *insn = &fusion->function->insns[index];
    Term result = note_sources(fusion, index);
    for (u32 k = 0; k < insn->dst_count; k++) {
        Register *written = register_of(fusion, insn->dst[k]);
        if (!written)
            continue;
        if (is_guarded(insn))
            keep(written->holds);
        written->holds = result;
        written->fixed = has_one_value(written) && gives_fixed(fusion, insn);
        written->written_at = index + 1;
    }
}

static void close_block(Fusion *fusion, u32 start, u32 end) {
    for (const Insn *insn = &fusion->function->insns[start]; insn < &fusion->function->insns[end]; insn++) {
        Register *written = insn->dst_count ? register_of(fusion, insn->dst[0]) : NULL;
        if (!written || !written->holds.product || (written->holds.product->travels && has_one_value(written)))
            continue;
        if (written->crosses_blocks)
            keep(written->holds);
        written->holds = (Term){0};
    }
}

static void find_sums(Fusion *fusion) {
    for (u32 i = 0, block_start = 0; i < fusion->function->insn_count; i++) {
        note_insn(fusion, i);
        if (fusion->starts_block[i + 1]) {
            close_block(fusion, block_start, i + 1);
            block_start = i + 1;
        }
    }
}

/* Moves the multiplication to its last spare slot, behind copies of its factors. */
static void copy_factors(Fusion *fusion, Product *product) {
    Insn *slots = &fusion->function->insns[product->insn], multiplication = slots[0];
    for (u32 k = 0; k < SPARE_SLOTS; k++) {
        Operand factor = multiplication.src[k];
        multiplication.src[k] = (Operand){OPERAND_REG, factor.reg_class, fusion->function->reg_count++};
        slots[k].opcode = OP_ALU;
        slots[k].alu = factor.reg_class == REG_64 ? ALU_mov_b64 : ALU_mov_b32;
        slots[k].dst_count = slots[k].src_count = 1;
        slots[k].dst = arena_copy(fusion->arena, &multiplication.src[k], 1, sizeof(Operand));
        slots[k].src = arena_copy(fusion->arena, &factor, 1, sizeof(Operand));
    }
    multiplication.weight = 0;
    slots[SPARE_SLOTS] = multiplication;
    product->insn += SPARE_SLOTS;
    product->factors_change = false;
}

static void become_fma(Insn *insn, u32 modifiers, u32 negations) {
    for (const Family *family = FAMILIES; family < FAMILIES + COUNT_OF(FAMILIES); family++) {
        if (family_modifiers(family) == modifiers && family->fma[negations] != NO_ROW) {
            insn->opcode = OP_ALU;
            insn->alu = family->fma[negations];
            return;
        }
    }
    insn->opcode = OP_LANE;
    insn->lane.fn = float_fma;
    insn->lane.modifiers = modifiers | MODE(negations);
}

static void fuse(Fusion *fusion, Sum *sum, u32 side) {
    Term term = sum->terms[side];
    if (term.product->factors_change)
        copy_factors(fusion, term.product);
    Insn *insn = &fusion->function->insns[sum->insn];
    const Operand *factors = fusion->function->insns[term.product->insn].src;
    Operand src[] = {factors[0], factors[1], insn->src[!side]};
    insn->src = arena_copy(fusion->arena, src, COUNT_OF(src), sizeof *src);
    insn->src_count = COUNT_OF(src);
    u32 negations = term.negated ? FMA_NEGATE_PRODUCT : 0;
    if (sum->meaning.role == ROLE_SUB)
        negations ^= side ? FMA_NEGATE_PRODUCT : FMA_NEGATE_ADDEND;
    become_fma(insn, sum->meaning.modifiers, negations);
    keep(sum->terms[!side]);
    sum->fused = true;
}

static u32 cost(Term term) {
    return term.product && !term.product->kept ? term.product->uses : UINT32_MAX;
}

/* Of two products, the one with fewer uses fuses, or else the first. */
static void fuse_sums(Fusion *fusion, u32 most_uses) {
    FOR_EACH(sum, &fusion->sums) {
        u32 side = cost(sum->terms[1]) < cost(sum->terms[0]);
        if (!sum->fused && cost(sum->terms[side]) <= most_uses)
            fuse(fusion, sum, side);
    }
}

void fuse_multiply_adds(Function *function, const bool *contractible, Arena *arena) {
    u32 candidates = 0;
    for (u32 i = 0; i < function->insn_count; i++)
        candidates += contractible[i];
    if (candidates < 2)
        return;
    Fusion fusion = {.function = function,
                     .contractible = contractible,
                     .arena = arena,
                     .starts_block = find_machine_blocks(function),
                     .registers = NEW_ARRAY(Register, function->reg_count + 1),
                     .products = NEW_ARRAY(Product, candidates)};
    survey_registers(&fusion);
    find_sums(&fusion);
    fuse_sums(&fusion, 1);
    fuse_sums(&fusion, UINT32_MAX - 1);
    free(fusion.starts_block);
    free(fusion.registers);
    free(fusion.products);
    VEC_FREE(&fusion.sums);
}
