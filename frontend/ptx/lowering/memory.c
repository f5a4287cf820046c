/* Loads, stores, atomics, fences and cache hints. */
#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/lowering/instructions.h"

#define MEMORY_TYPES "b32 b8 b16 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"

/* A block is a cluster of its own, so .shared::cluster is its shared memory. */
Space take_space(Lowering *lw) {
    static const Space SPACES[] = {SPACE_GENERIC,  SPACE_GLOBAL, SPACE_SHARED, SPACE_PARAM, SPACE_LOCAL,
                                   SPACE_CONSTANT, SPACE_SHARED, SPACE_SHARED, SPACE_PARAM, SPACE_PARAM};
    return SPACES[1 + take_one_of(lw, "global shared param local const shared::cta shared::cluster param::entry "
                                      "param::func")];
}

bool take_scope(Lowering *lw, Scope *scope) {
    int place = take_one_of(lw, "cta cluster gpu sys");
    if (place >= 0)
        *scope = (Scope)place;
    return place >= 0;
}

/* `names` lists the orders as MemoryOrder does, with '-' for those that the instruction can't have. */
MemoryOrder take_order(Lowering *lw, const char *names, MemoryOrder usual) {
    int place = take_one_of(lw, names);
    return place < 0 ? usual : (MemoryOrder)place;
}

/* Hints change no result. With .L2::cache_hint, a policy is the last operand. Returns the number of the others. */
u32 take_cache_hints(Lowering *lw) {
    take_one_of(lw, "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate");
    take_one_of(lw, "L2::evict_normal L2::evict_first L2::evict_last");
    take_one_of(lw, "L2::64B L2::128B L2::256B");
    u32 count = lw->in->operand_count;
    if (take_modifier(lw, "L2::cache_hint") && count)
        source(lw, &lw->in->operands[--count], TYPE_b64);
    return count;
}

bool expect_hinted_operands(Lowering *lw, u32 count) {
    return expect_operands(lw, count + lw->in->operand_count - take_cache_hints(lw));
}

static Operand symbol_in_space(Lowering *lw, const PtxOperand *base, Access *access) {
    Space home = symbol_space(lw, base->symbol);
    Operand address = symbol_address(lw, base);
    if (access->space == SPACE_GENERIC || (access->space == SPACE_PARAM && base->symbol->kind == SYMBOL_PARAM))
        access->space = home;
    if (access->space != home || home == SPACE_GENERIC)
        refuse(lw, GS_BAD_INPUT, base->text.start, "'%.*s' is not in the state space that '%.*s' accesses",
               TEXT_ARGS(base->text), TEXT_ARGS(lw->in->spelling));
    return address;
}

static bool has_modifier(const PtxInstruction *in, const char *name) {
    for (u32 i = 0; i < in->modifier_count; i++)
        if (text_is(in->modifiers[i], name))
            return true;
    return false;
}

Operand address_of(Lowering *lw, const PtxOperand *operand, Access *access) {
    if (operand->kind == PTX_SYMBOL) /* array[3] */
        return symbol_in_space(lw, operand, access);
    if (operand->kind != PTX_ADDRESS || operand->count != 1) {
        refuse(lw, GS_BAD_INPUT, operand->text.start, "expected an address in brackets, found '%.*s'",
               TEXT_ARGS(operand->text));
        return imm64(0);
    }
    const PtxOperand *base = operand->items;
    u64 offset = (u64)access->offset + operand->bits;
    if (base->kind == PTX_SYMBOL) {
        access->offset = 0;
        return add_offset(lw, symbol_in_space(lw, base, access), offset);
    }
    access->offset = (s64)offset;
    /* The address of a function's parameter is a local one. */
    if (access->space == SPACE_PARAM && lw->symbol->kind != SYMBOL_KERNEL && !has_modifier(lw->in, "param::entry"))
        access->space = SPACE_LOCAL;
    bool is_short = base->kind == PTX_REGISTER && type_bits(base->type) < 64 && window_of(access->space);
    return source(lw, base, is_short ? TYPE_u32 : TYPE_u64);
}

static bool names_parameter_in_registers(const PtxOperand *address, const Access *access) {
    return access->space == SPACE_PARAM && address->kind == PTX_ADDRESS && address->items[0].kind == PTX_SYMBOL &&
           address->items[0].symbol->in_registers;
}

/* Sets the access's shape from its vector modifier and type, and returns the type of one element. */
static PtxType take_shape(Lowering *lw, const char *types, Access *access) {
    PtxType type = require_type(lw, types);
    bool is_wide = type == TYPE_b128;
    access->elements = is_wide ? 2 : (u8)(1 << (take_one_of(lw, "v2 v4 v8") + 1));
    access->element_bytes = is_wide ? 8 : (u8)type_bytes(type);
    access->sign_extends = type_kind(type) == KIND_SIGNED && type_bits(type) < 32;
    if (access->elements * access->element_bytes > MAX_ACCESS_BYTES)
        refuse_instruction(lw);
    return type;
}

static void take_consistency(Lowering *lw, const char *orders, Access *access) {
    access->order = take_order(lw, orders, ORDER_WEAK);
    access->scope = SCOPE_SYSTEM;
    if (access->order > ORDER_VOLATILE) {
        take_modifier(lw, "mmio");
        access->scope = (Scope)require_one_of(lw, "cta cluster gpu sys");
    }
}

void emit_load(Lowering *lw, Access access, Operand address, Operand *dst) {
    emit(lw, (Insn){.opcode = OP_LOAD,
                    .unit = UNIT_MEMORY,
                    .access = access,
                    .dst = dst,
                    .dst_count = access.elements,
                    .src = &address,
                    .src_count = 1});
}

void emit_store(Lowering *lw, Access access, Operand address, const Operand *values) {
    Operand src[1 + MAX_ACCESS_ELEMENTS] = {address};
    memcpy(src + 1, values, access.elements * sizeof *values);
    emit(lw,
         (Insn){
             .opcode = OP_STORE, .unit = UNIT_MEMORY, .access = access, .src = src, .src_count = 1U + access.elements});
}

/* `dst` is NULL for a reduction. */
void emit_atomic(Lowering *lw, Access access, Operand *dst, Operand *src, u32 src_count) {
    emit(lw, (Insn){.opcode = OP_ATOMIC,
                    .unit = UNIT_MEMORY,
                    .access = access,
                    .dst = dst,
                    .dst_count = dst ? access.elements : 0,
                    .src = src,
                    .src_count = src_count});
}

/* A load extends a narrow element to 32 bits by itself. */
static Operand loaded_element(Lowering *lw, const PtxOperand *item, PtxType type) {
    bool is_signed = type_kind(type) == KIND_SIGNED;
    if (item->kind == PTX_REGISTER && type_bits(type) < 32 && type_bits(item->type) > type_bits(type))
        type = type_bits(item->type) < 32 ? item->type : is_signed ? TYPE_s32 : TYPE_u32;
    return destination(lw, item, type);
}

static void loaded_elements(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out) {
    if (type == TYPE_b128) {
        wide_register(lw, operand, out);
        return;
    }
    const PtxOperand *items = vector_items(lw, operand, count);
    for (u32 i = 0; i < count; i++)
        out[i] = loaded_element(lw, &items[i], type);
}

static void stored_elements(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out) {
    if (type == TYPE_b128)
        wide_register(lw, operand, out);
    else
        vector_sources(lw, operand, type, count, out);
}

void lower_ld(Lowering *lw, const PtxInstruction *in) {
    Access access = {.space = take_space(lw)};
    PtxType type = take_shape(lw, MEMORY_TYPES, &access);
    take_consistency(lw, "weak volatile relaxed acquire", &access);
    int caching = take_one_of(lw, "cv cg ca cs lu");
    access.hints = (take_modifier(lw, "nc") ? HINT_READ_ONLY : 0) | (caching == 1 ? HINT_PAST_L1 : 0);
    if (caching == 0) /* fetches again each time */
        access.order = MAX(access.order, ORDER_VOLATILE);
    if (!expect_hinted_operands(lw, 2))
        return;
    bool in_registers = names_parameter_in_registers(&in->operands[1], &access);
    Operand address = in_registers ? NO_OPERAND : address_of(lw, &in->operands[1], &access);
    Operand dst[MAX_ACCESS_ELEMENTS];
    lw->allows_wider_registers = true;
    loaded_elements(lw, &in->operands[0], type, access.elements, dst);
    if (in_registers)
        read_parameter(lw, &in->operands[1], &access, dst);
    else
        emit_load(lw, access, address, dst);
}

void lower_ldu(Lowering *lw, const PtxInstruction *in) {
    lower_ld(lw, in);
}

static void refuse_if_read_only(Lowering *lw, const Access *access) {
    if (access->space == SPACE_CONSTANT || access->space == SPACE_PARAM)
        refuse(lw, GS_BAD_INPUT, lw->in->spelling.start, "%s can't be written",
               access->space == SPACE_PARAM ? "a kernel's parameters" : "constant memory");
}

void lower_st(Lowering *lw, const PtxInstruction *in) {
    Access access = {.space = take_space(lw)};
    PtxType type = take_shape(lw, MEMORY_TYPES, &access);
    take_consistency(lw, "weak volatile relaxed - release", &access);
    take_one_of(lw, "wb cg cs wt");
    if (!expect_hinted_operands(lw, 2))
        return;
    bool in_registers = names_parameter_in_registers(&in->operands[0], &access);
    Operand address = in_registers ? NO_OPERAND : address_of(lw, &in->operands[0], &access);
    Operand values[MAX_ACCESS_ELEMENTS];
    lw->allows_wider_registers = true;
    stored_elements(lw, &in->operands[1], type, access.elements, values);
    if (in_registers) {
        write_parameter(lw, &in->operands[0], &access, values);
    } else {
        refuse_if_read_only(lw, &access);
        emit_store(lw, access, address, values);
    }
}

/* atom d, [a], b{, c} and red [a], b */
static void lower_atomic(Lowering *lw, const PtxInstruction *in, bool has_result) {
    static const char *const OPERATIONS[] = {"cas", "exch", "add", "inc", "dec", "min", "max", "and", "or", "xor"};
    Access access = {.space = take_space(lw), .scope = SCOPE_DEVICE};
    PtxType type = take_shape(lw, "b32 b16 b64 b128 u32 u64 s32 s64 f32 f64 f16 f16x2 bf16 bf16x2", &access);
    access.order = take_order(lw, "- - relaxed acquire release acq_rel", ORDER_RELAXED);
    take_scope(lw, &access.scope);
    take_modifier(lw, "noftz");
    int operation = require_one_of(lw, "cas exch add inc dec min max and or xor");
    u32 value_count = operation == 0 ? 2 : 1;
    if (!expect_hinted_operands(lw, has_result + 1 + value_count))
        return;
    Operand dst[MAX_ACCESS_ELEMENTS], src[1 + 2 * MAX_ACCESS_ELEMENTS];
    src[0] = address_of(lw, &in->operands[has_result], &access);
    for (u32 i = 0; i < value_count; i++)
        stored_elements(lw, &in->operands[has_result + 1 + i], type, access.elements, &src[1 + i * access.elements]);
    has_result &= in->operands[0].kind != PTX_SINK;
    if (has_result)
        loaded_elements(lw, &in->operands[0], type, access.elements, dst);
    refuse_if_read_only(lw, &access);
    if (access.space == SPACE_LOCAL ||
        !choose_atomic_update(text_of(OPERATIONS[operation]), type == TYPE_b128 ? TYPE_b64 : type, &access))
        refuse_instruction(lw);
    emit_atomic(lw, access, has_result ? dst : NULL, src, 1 + value_count * access.elements);
}

void lower_atom(Lowering *lw, const PtxInstruction *in) {
    lower_atomic(lw, in, true);
}

void lower_red(Lowering *lw, const PtxInstruction *in) {
    lower_atomic(lw, in, false);
}

static void emit_fence(Lowering *lw, MemoryOrder order, Scope scope) {
    if (expect_operands(lw, 0))
        emit(lw, (Insn){.opcode = OP_FENCE, .unit = UNIT_MEMORY, .access = {.order = order, .scope = scope}});
}

/* All proxies see one memory here, so a fence between them has nothing to order. */
static bool take_proxy(Lowering *lw) {
    if (!take_modifier(lw, "proxy"))
        return false;
    require_one_of(lw, "alias async async::generic");
    take_space(lw);
    return true;
}

void lower_fence(Lowering *lw, const PtxInstruction *in) {
    (void)in;
    bool between_proxies = take_proxy(lw);
    MemoryOrder order = take_order(lw, "- - - acquire release acq_rel sc", ORDER_ACQ_REL);
    take_one_of(lw, "mbarrier_init sync_restrict::shared::cta sync_restrict::shared::cluster");
    if (!between_proxies)
        emit_fence(lw, order, (Scope)require_one_of(lw, "cta cluster gpu sys"));
    else if (expect_operands(lw, 0))
        take_modifier(lw, "cluster");
}

void lower_membar(Lowering *lw, const PtxInstruction *in) {
    (void)in;
    if (!take_proxy(lw))
        emit_fence(lw, ORDER_SC, (Scope[]){SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_SYSTEM}[require_one_of(lw, "cta gl sys")]);
}

/* An instruction that only moves lines between caches: [address], and perhaps a size. */
static void lower_cache_hint(Lowering *lw, const PtxInstruction *in, const char *levels, u32 operands) {
    Access access = {.space = take_space(lw)};
    require_one_of(lw, levels);
    if (expect_operands(lw, operands))
        address_of(lw, &in->operands[0], &access);
}

void lower_prefetch(Lowering *lw, const PtxInstruction *in) {
    lower_cache_hint(lw, in, "L1 L2 L2::evict_last L2::evict_normal tensormap", 1);
}

void lower_prefetchu(Lowering *lw, const PtxInstruction *in) {
    lower_cache_hint(lw, in, "L1", 1);
}

void lower_applypriority(Lowering *lw, const PtxInstruction *in) {
    lower_cache_hint(lw, in, "L2::evict_normal", 2);
}

void lower_discard(Lowering *lw, const PtxInstruction *in) {
    lower_cache_hint(lw, in, "L2", 2);
}

/* A policy is opaque, and only ever used as a hint. */
void lower_createpolicy(Lowering *lw, const PtxInstruction *in) {
    require_one_of(lw, "fractional range cvt");
    take_modifier(lw, "global");
    while (take_modifier(lw, "L2 L2::evict_last L2::evict_normal L2::evict_first L2::evict_unchanged"))
        continue;
    require_type(lw, "b64");
    if (expect_operands(lw, MAX(in->operand_count, 1)))
        emit_move(lw, destination(lw, &in->operands[0], TYPE_b64), imm64(0));
}
