/* The state of decoding one kernel and one of its functions, which the files of this folder share. */
#pragma once

#include "frontend/ptx/lower.h"
#include "frontend/ptx/source_lines.h"
#include "frontend/ptx/syntax/scope.h"
#include "frontend/ptx/variables.h"
#include "sim/isa/fault.h"

/* The shared memory below a kernel's variables, which CUDA keeps for itself. */
enum { RESERVED_SHARED_BYTES = 1024 };

typedef struct {
    ModuleIndex *index;
    ModuleVariables *variables;
    Program *program;
    SourceLines lines;
    Symbols functions; /* in the order of Program.functions; grows as calls are met */
    Map placements;    /* where a function or shared variable is declared -> its index or address, plus 1 */
    Map plans;         /* of matrix products */
    VEC(Variable) shared_variables;
    u32 shared_end, dynamic_alignment;
    u64 insn_count, operand_count;
    bool uses_heap;
    bool outdated; /* Insns were emitted on an assumption that proved wrong, so the kernel must be decoded again */
} Decoder;

/* A label that a branch or a list of targets waits for. */
typedef struct {
    Text label;
    u32 number; /* appended to the label, for the targets of a range; else NO_INDEX */
    u32 scope;
    u32 insn;
    u32 *slot; /* where the target goes; for a branch, NULL until the Insns have stopped moving */
} Jump;

/* A result that is extended into a wider register when its instruction ends. */
typedef struct {
    Operand reg, value;
    PtxType type;
} Widening;

typedef struct {
    Operand predicate; /* OPERAND_NONE if all lanes take part */
    bool negated;
} Guard;

struct Lowering {
    Decoder *decoder;
    Symbol *symbol;
    Function function;
    Lexer lexer;
    Scopes scopes;
    Arena scratch, operand_items;
    VEC(Insn) insns;
    VEC(bool) contractible;
    VEC(Jump) jumps;
    VEC(Symbol *) results; /* the function's, as declared in its scope */
    Operand carry;
    Operand stack_top; /* the local address of the next alloca */
    u64 stack_end;     /* as an offset in the frame */
    u32 location;
    bool keeps_loop; /* a pragma has asked it of the next instruction */

    /* The current instruction; `in` is NULL between instructions. */
    const PtxInstruction *in;
    u32 ptx_line;
    const char *statement; /* where it starts */
    u32 taken_modifiers;   /* one bit for each */
    bool allows_wider_registers;
    Guard guard;
    VariableStart names;
    u32 first_insn, first_temporary;
    VEC(Widening) widenings;
};

#define NO_OPERAND ((Operand){OPERAND_NONE, REG_32, 0})

static inline Operand imm32(u64 bits) {
    return immediate(REG_32, bits);
}

static inline Operand imm64(u64 bits) {
    return immediate(REG_64, bits);
}

static inline Operand special(Special which, RegClass reg_class) {
    return (Operand){OPERAND_SPECIAL, reg_class, which};
}

/* context.c */
u32 reserve_registers(Lowering *lw, u64 count, const char *at);
void begin_instruction(Lowering *lw, const PtxInstruction *in, const PtxOperand *guard);
void end_instruction(Lowering *lw);
/* Takes a modifier that the instruction can't do without; 0 after a refusal. */
int require_one_of(Lowering *lw, const char *names);
PtxType require_type(Lowering *lw, const char *names);
void emit_warp(Lowering *lw, WarpFn fn, u64 modifiers, Unit unit, u8 traits, Operand *dst, u32 dst_count, Operand *src,
               u32 src_count);
/* Until restore_guard, only the lanes that also have `condition` take part. */
Guard narrow_guard(Lowering *lw, Operand condition);
void restore_guard(Lowering *lw, Guard guard);
void emit_fault_if(Lowering *lw, Operand condition, Fault fault);
Operand compute_lane(Lowering *lw, LaneFn fn, u32 modifiers, RegClass result, Operand *src, u32 src_count);

/* values.c */
/* The items of a vector of `count`; a scalar stands for a vector of one. After a refusal they are blank. */
const PtxOperand *vector_items(Lowering *lw, const PtxOperand *operand, u32 count);
void vector_sources(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out);
void vector_destinations(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out);
/* The low and high half of a .b128 register. */
void wide_register(Lowering *lw, const PtxOperand *operand, Operand halves[2]);
u32 literal(Lowering *lw, const PtxOperand *operand, u32 most);
/* REG_32s. Those that only some lanes will write should start as zeros. */
void temporaries(Lowering *lw, Operand *out, u32 count, bool zeroed);
Operand convert_class(Lowering *lw, Operand value, RegClass reg_class);
Operand add_offset(Lowering *lw, Operand address, u64 offset);
/* The low `bits` of a REG_32, extended to 32. */
Operand extend_low_bits(Lowering *lw, Operand value, u32 bits, bool is_signed);

/* placement.c */
void declare_in_function(Lowering *lw, Symbol *symbol);
u64 reserve_local(Lowering *lw, u64 size, u32 alignment, const char *at);
Space symbol_space(const Lowering *lw, const Symbol *symbol);
/* A REG_64 address in the symbol's own space, with the operand's offset. */
Operand symbol_address(Lowering *lw, const PtxOperand *operand);
/* Dynamic memory follows the static variables. If more of those turn up, the kernel is decoded again. */
u32 assume_dynamic_shared_start(Decoder *decoder, u32 alignment);
u64 window_of(Space space);
u32 function_index(Decoder *decoder, Symbol *function);

/* parameters.c: the .param variables of calls live in registers, eight bytes to each. */
u32 parameter_word_count(const Symbol *symbol);
Operand parameter_word(const Symbol *symbol, u32 word);
void hold_in_registers(Lowering *lw, Symbol *symbol);
void declare_parameters(Lowering *lw);
void emit_return(Lowering *lw);
void read_parameter(Lowering *lw, const PtxOperand *address, const Access *access, const Operand *dst);
void write_parameter(Lowering *lw, const PtxOperand *address, const Access *access, const Operand *src);

/* memory.c */
Space take_space(Lowering *lw);
bool take_scope(Lowering *lw, Scope *scope);
MemoryOrder take_order(Lowering *lw, const char *names, MemoryOrder usual);
u32 take_cache_hints(Lowering *lw);
bool expect_hinted_operands(Lowering *lw, u32 count);
/* The register or value of "[base + offset]", with the offset added to the access's. */
Operand address_of(Lowering *lw, const PtxOperand *operand, Access *access);
void emit_load(Lowering *lw, Access access, Operand address, Operand *dst);
void emit_store(Lowering *lw, Access access, Operand address, const Operand *values);
void emit_atomic(Lowering *lw, Access access, Operand *dst, Operand *src, u32 src_count);

/* stack.c */
void open_stack(Lowering *lw);

/* special.c */
Operand special_register_value(Lowering *lw, const PtxOperand *operand);

/* control.c */
void resolve_jumps(Lowering *lw);

/* dispatch.c */
void lower_instruction(Lowering *lw, const PtxInstruction *in);

/* body.c */
GsStatus lower_function(Decoder *decoder, Symbol *symbol, Function *out, GsError *err);
