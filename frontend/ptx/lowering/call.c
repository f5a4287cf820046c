/* Calls: direct, through pointers, and to the functions that CUDA provides. */
#include "frontend/ptx/lowering/instructions.h"
#include "sim/services/heap.h"
#include "sim/services/print.h"

typedef VEC(Operand) Operands;

typedef struct {
    const PtxOperand *results, *target, *arguments, *prototype; /* all but the target may be NULL */
    Operands dst, src;
} Call;

/* A signature is spelled as its registers: 'w' for 32 bits and 'd' for 64. */
static const struct Service {
    const char *name, *results, *params;
    WarpFn fn;
    u8 traits;
} SERVICES[] = {
    {"vprintf", "w", "dd", service_printf, 0},
    {"__assertfail", "", "ddwdd", service_assert_fail, 0},
    {"malloc", "d", "d", service_malloc, TRAIT_UNREPEATABLE},
    {"__nv_aligned_device_malloc", "d", "dd", service_malloc, TRAIT_UNREPEATABLE},
    {"free", "", "d", service_free, 0},
};

/* call {(results),} target {, (arguments)} {, prototype} */
static Call split_operands(Lowering *lw, const PtxInstruction *in) {
    Call call = {0};
    const PtxOperand *next = in->operands, *end = next + in->operand_count;
    if (next < end && next->kind == PTX_LIST)
        call.results = next++;
    call.target = next++;
    if (next < end && next->kind == PTX_LIST)
        call.arguments = next++;
    if (next < end && call.target->kind == PTX_REGISTER)
        call.prototype = next++;
    expect_operands(lw, (u32)(next - in->operands));
    return call;
}

static void add_actual(Lowering *lw, const PtxOperand *actual, const Symbol *formal, bool is_result, Operands *out) {
    Operand (*resolve)(Lowering *, const PtxOperand *, PtxType) = is_result ? destination : source;
    Operand halves[2];
    if (actual->kind == PTX_SYMBOL && actual->symbol->in_registers) {
        for (u32 i = 0; i < parameter_word_count(actual->symbol); i++)
            VEC_PUSH(out, parameter_word(actual->symbol, i));
    } else if (actual->kind == PTX_VECTOR) {
        for (u32 i = 0; i < actual->count; i++)
            VEC_PUSH(out, resolve(lw, &actual->items[i], actual->items[i].type));
    } else if (actual->kind == PTX_REGISTER && actual->type == TYPE_b128) {
        wide_register(lw, actual, halves);
        VEC_PUSH(out, halves[0]);
        VEC_PUSH(out, halves[1]);
    } else {
        VEC_PUSH(out, resolve(lw, actual, formal && actual->kind != PTX_REGISTER ? formal->type : actual->type));
    }
}

static void add_actuals(Lowering *lw, const PtxOperand *list, const Parameters *formals, bool are_results,
                        Operands *out) {
    for (u32 i = 0; list && i < list->count && !refused(lw); i++) {
        add_actual(lw, &list->items[i], formals && i < formals->count ? &formals->items[i] : NULL, are_results, out);
        if (out->count > MAX_PARAM_BYTES)
            refuse(lw, GS_BAD_INPUT, list->text.start, "a call passes %d registers at most", MAX_PARAM_BYTES);
    }
}

static void pad_variable_arguments(Lowering *lw, const Parameters *formals, Call *call) {
    if (!formals->count || !VEC_LAST(formals).unsized)
        return;
    u32 words = 0;
    FOR_EACH(formal, formals)
        words += parameter_word_count(formal);
    if (call->src.count > words)
        refuse(lw, GS_UNSUPPORTED, call->target->text.start, "a call has %d bytes of variable arguments at most",
               MAX_VARIADIC_BYTES);
    for (u32 i = words - parameter_word_count(&VEC_LAST(formals)); i < call->src.count; i++)
        call->src.items[i] = convert_class(lw, call->src.items[i], REG_64);
    while (call->src.count < MIN(words, MAX_PARAM_BYTES))
        VEC_PUSH(&call->src, imm64(0));
}

static bool formals_match(const Parameters *formals, const Operands *actuals) {
    u32 next = 0;
    FOR_EACH(formal, formals)
        for (u32 i = 0; i < parameter_word_count(formal); i++, next++)
            if (next == actuals->count || parameter_word(formal, i).reg_class != actuals->items[next].reg_class)
                return false;
    return next == actuals->count;
}

static bool signature_matches(const Signature *signature, const Call *call) {
    return formals_match(&signature->params, &call->src) && formals_match(&signature->results, &call->dst);
}

static bool spelling_matches(const char *spelling, const Operands *actuals) {
    FOR_EACH(actual, actuals)
        if (*spelling++ != "pwd"[actual->reg_class])
            return false;
    return !*spelling;
}

static void refuse_mismatch(Lowering *lw, const PtxOperand *declared) {
    refuse(lw, GS_BAD_INPUT, declared->text.start, "the arguments or results of this call don't match '%.*s'",
           TEXT_ARGS(declared->text));
}

static void emit_call(Lowering *lw, const Call *call, u32 callee) {
    emit(lw, (Insn){.opcode = OP_CALL,
                    .unit = UNIT_CONTROL,
                    .callee = callee,
                    .dst = call->dst.items,
                    .dst_count = call->dst.count,
                    .src = call->src.items,
                    .src_count = call->src.count});
}

static void call_service(Lowering *lw, const Call *call) {
    Text name = call->target->text;
    for (const struct Service *service = SERVICES; service < SERVICES + COUNT_OF(SERVICES); service++) {
        if (!text_is(name, service->name))
            continue;
        if (!spelling_matches(service->results, &call->dst) || !spelling_matches(service->params, &call->src))
            refuse_mismatch(lw, call->target);
        lw->decoder->uses_heap |= service->fn == service_malloc;
        emit_warp(lw, service->fn, 0, UNIT_CONTROL, service->traits | TRAIT_ORDERED | TRAIT_EFFECT, call->dst.items,
                  call->dst.count, call->src.items, call->src.count);
        return;
    }
    const char *readable = readable_name(&lw->scratch, name);
    if (strncmp(readable, "cuda", 4) == 0 || strncmp(readable, "__cuda", 6) == 0)
        refuse(lw, GS_UNSUPPORTED, name.start,
               "'%s' belongs to CUDA's device runtime (dynamic parallelism), which is "
               "not supported",
               readable);
    else
        refuse(lw, GS_BAD_INPUT, name.start, "'%s' is called, and defined nowhere", readable);
}

static void call_directly(Lowering *lw, const Call *call) {
    Symbol *function = index_lookup(lw->decoder->index, lw->symbol->unit, call->target->text);
    if (!signature_matches(function->signature, call))
        refuse_mismatch(lw, call->target);
    if (is_defined(function))
        emit_call(lw, call, function_index(lw->decoder, function));
    else
        call_service(lw, call);
}

/* Any kernel of the module may have made the pointer, so each function that it could mean joins the program. */
static void call_through_pointer(Lowering *lw, Call *call, const Signature *prototype) {
    ModuleIndex *index = lw->decoder->index;
    if (prototype && !signature_matches(prototype, call))
        refuse_mismatch(lw, call->prototype);
    index_find_taken_addresses(index);
    FOR_EACH(function, &index->functions)
        if ((*function)->address_taken && signature_matches((*function)->signature, call))
            function_index(lw->decoder, *function);
    VEC_PUSH(&call->src, source(lw, call->target, TYPE_u64));
    emit_call(lw, call, NO_INDEX);
}

static const Signature *signature_of(const PtxOperand *operand, SymbolKind kind) {
    return operand && operand->kind == PTX_SYMBOL && operand->symbol->kind == kind ? operand->symbol->signature : NULL;
}

void lower_call(Lowering *lw, const PtxInstruction *in) {
    take_modifier(lw, "uni");
    Call call = split_operands(lw, in);
    if (refused(lw))
        return;
    bool indirect = call.target->kind == PTX_REGISTER;
    const Signature *signature =
        indirect ? signature_of(call.prototype, SYMBOL_PROTOTYPE) : signature_of(call.target, SYMBOL_FUNCTION);
    if (indirect && (!call.prototype || call.prototype->kind != PTX_SYMBOL))
        refuse(lw, GS_BAD_INPUT, call.target->text.start,
               "a call through a pointer needs a prototype or a target list");
    if (!indirect && !signature)
        refuse(lw, GS_BAD_INPUT, call.target->text.start, "no function '%.*s' is declared",
               TEXT_ARGS(call.target->text));
    add_actuals(lw, call.arguments, signature ? &signature->params : NULL, false, &call.src);
    if (signature)
        pad_variable_arguments(lw, &signature->params, &call);
    add_actuals(lw, call.results, signature ? &signature->results : NULL, true, &call.dst);
    if (!refused(lw) && indirect)
        call_through_pointer(lw, &call, signature);
    else if (!refused(lw))
        call_directly(lw, &call);
    VEC_FREE(&call.dst);
    VEC_FREE(&call.src);
}
