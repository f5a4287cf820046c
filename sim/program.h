/* A decoded kernel with every function it can call: what a front end hands to the engine.
 * It is free of PTX syntax. One source instruction may become several Insns, and registers are unlimited. */
#pragma once

#include "sim/base/alloc.h"
#include "sim/isa/alu.h"
#include "sim/isa/warp_call.h"

/* Generic addresses: an offset in one of these windows means that space; any other address is global.
 * Constant memory has global addresses. No host or device allocation can lie this high. */
#define SHARED_WINDOW 0x0100000000000000U
#define LOCAL_WINDOW 0x0200000000000000U
#define PARAM_WINDOW 0x0300000000000000U
#define FUNCTION_WINDOW 0x0400000000000000U /* where pointers to functions point */
#define WINDOW_BYTES 0x100000000U

/* Values of 8 and 16 bits live in the low bits of a REG_32, whose other bits mean nothing. */
typedef enum { REG_PRED, REG_32, REG_64 } RegClass;

/* REG_32 unless marked. */
typedef enum {
    SPECIAL_THREAD_X,
    SPECIAL_THREAD_Y,
    SPECIAL_THREAD_Z,
    SPECIAL_LANE,
    SPECIAL_WARP,
    SPECIAL_BLOCK_X,
    SPECIAL_BLOCK_Y,
    SPECIAL_BLOCK_Z,
    SPECIAL_SM,
    SPECIAL_BLOCK_DIM_X,
    SPECIAL_BLOCK_DIM_Y,
    SPECIAL_BLOCK_DIM_Z,
    SPECIAL_GRID_DIM_X,
    SPECIAL_GRID_DIM_Y,
    SPECIAL_GRID_DIM_Z,
    SPECIAL_SM_COUNT,
    SPECIAL_WARPS_PER_SM,
    SPECIAL_DYNAMIC_SHARED_BYTES,
    SPECIAL_GRID_ID,        /* REG_64 */
    SPECIAL_GRID_WORKSPACE, /* REG_64: zeroed global memory for a cooperative launch's grid barrier, else 0 */
    SPECIAL_LOCAL_BASE,     /* REG_64: the local address of this call's Function.local_bytes */
    SPECIAL_COUNT
} Special;

typedef enum {
    OPERAND_NONE, /* a result that nobody wants */
    OPERAND_REG,
    OPERAND_IMMEDIATE,
    OPERAND_SPECIAL,
} OperandKind;

/* Any source may be of any kind but NONE. Its class must be the one that the instruction expects. */
typedef struct {
    OperandKind kind;
    RegClass reg_class;
    u64 value; /* the register's number, the bits (0 or 1 for a predicate), or a Special */
} Operand;

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONSTANT, SPACE_PARAM } Space;
typedef enum {
    ORDER_WEAK,
    ORDER_VOLATILE,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SC
} MemoryOrder;
typedef enum { SCOPE_BLOCK, SCOPE_CLUSTER, SCOPE_DEVICE, SCOPE_SYSTEM } Scope;

/* What the engine knows about an atomic's update. Updates of one kind, OTHER and the float ones aside, commute. */
typedef enum {
    ATOMIC_OTHER,
    ATOMIC_ADD,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MIN_SIGNED,
    ATOMIC_MAX_SIGNED,
    ATOMIC_MIN_UNSIGNED,
    ATOMIC_MAX_UNSIGNED,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_AND_SWAP,
    ATOMIC_FLOAT_ADD
} AtomicKind;

enum { MAX_ACCESS_ELEMENTS = 8, MAX_ACCESS_BYTES = 32 };

/* Access.hints, which change what an access costs and not what it does. */
enum {
    HINT_READ_ONLY = 1, /* the kernel never writes what it loads */
    HINT_PAST_L1 = 2,
    HINT_ASYNC = 4, /* the load of an asynchronous copy, or the store that follows it */
    HINT_ROWS = 8,  /* each group of 8 lanes accesses the rows of one matrix */
};

/* The address is src[0] + offset. src[0] is a REG_64, or a REG_32 for shared, local and parameter addresses.
 * Elements of 8 bytes are REG_64 and narrower ones REG_32; a load extends to 32 bits. */
typedef struct {
    Space space;
    MemoryOrder order;
    Scope scope;
    u8 element_bytes, elements; /* powers of two; the address must be a multiple of their product */
    bool sign_extends;
    u8 hints;
    s64 offset;
    AtomicKind atomic;
    /* An atomic's new value for one element, from {old value, operand, second operand if any, whether it lies in shared
     * memory}. A 128-bit compare-and-swap is two elements that are both written only if both match. */
    LaneFn update;
    u32 modifiers;
} Access;

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_ALL, BARRIER_ANY } BarrierKind;

typedef enum {
    OP_NOP,     /* only counts */
    OP_ALU,     /* dst[0] = alu(src...), on vector code */
    OP_LANE,    /* dst[0] = lane.fn(src..., modifiers), for each active lane; at most MAX_LANE_SOURCES */
    OP_WARP,    /* warp.fn computes all dst from all src, for the whole warp at once */
    OP_LOAD,    /* dst[i] = element i at src[0] */
    OP_STORE,   /* element i at src[0] = src[1 + i] */
    OP_ATOMIC,  /* dst[i] = old element i (none for a reduction); src[1 + i] and src[1 + elements + i] are its operands
                 */
    OP_FENCE,   /* access.order and access.scope */
    OP_BARRIER, /* src: barrier number, thread count (0 for the block), and a predicate for the kinds with a dst */
    OP_CLOCK,   /* dst[0], a REG_64, only ever grows; src[0], if present, is a number of ticks to sleep */
    OP_BRANCH,  /* to `target`; conditional when guarded */
    OP_SWITCH,  /* to table.targets[src[0]] */
    OP_CALL,    /* dst = functions[callee](src...); with callee NO_INDEX, the last src is a Function.address */
    OP_RETURN,  /* hands back Function.results; in the kernel, the same as OP_EXIT */
    OP_EXIT,
    OP_TRAP,
} Opcode;

typedef enum {
    UNIT_INT,
    UNIT_F32,
    UNIT_F64,
    UNIT_F16,
    UNIT_SPECIAL,
    UNIT_MEMORY,
    UNIT_TEXTURE,
    UNIT_TENSOR,
    UNIT_CONTROL
} Unit;

/* Insn.traits */
enum {
    TRAIT_APPROXIMATE = 1,   /* the result's last bits may differ from one GPU to another */
    TRAIT_UNREPEATABLE = 2,  /* the result differs between runs on hardware: clocks, heap addresses, SM numbers */
    TRAIT_MEMBER_MASK = 4,   /* OP_WARP: src[0] names the lanes that execute it together, and it waits for them */
    TRAIT_ORDERED = 8,       /* OP_WARP: it changes state that blocks share, so it runs in the launch's fixed order */
    TRAIT_EFFECT = 16,       /* OP_WARP: it runs even if no result is used */
    TRAIT_SYNCS_MEMORY = 32, /* OP_WARP: it orders its lanes' memory accesses, as __syncwarp does */
    TRAIT_KEEPS_LOOP = 64,   /* it starts a loop that the assembler is told not to unroll */
};

/* The start of a shared variable, or of one in the function's local memory. */
typedef struct {
    Space space; /* SPACE_GENERIC for none */
    u32 offset;
} VariableStart;

typedef struct {
    Opcode opcode;
    Unit unit;
    u8 traits;
    u8 weight; /* source instructions that it counts as: 1 for the first Insn made from one, 0 for the others */
    bool guard_negated;
    Operand guard; /* OPERAND_NONE, or the predicate that lanes need in order to take part */
    u32 dst_count, src_count;
    Operand *dst, *src;
    u32 line;     /* index into Program.lines */
    u32 location; /* index into Program.locations, or NO_INDEX */
    u32 ptx_line;
    const char *text;    /* for reports: the source instruction, up to a semicolon; may be NULL */
    VariableStart names; /* the variable whose address its source instruction spells out */
    union {
        AluOp alu;
        struct {
            LaneFn fn;
            u32 modifiers;
        } lane;
        struct {
            WarpFn fn;
            u64 modifiers;
        } warp;
        Access access;
        BarrierKind barrier;
        u32 target; /* index into the function's insns */
        struct {
            const u32 *targets;
            u32 count;
        } table;
        u32 callee;
        struct { /* what an OP_NOP does about asynchronous copies, which only time shows */
            bool commits, waits;
            u32 groups_left;
        } copies;
    };
} Insn;

typedef struct {
    const char *name; /* demangled */
    u64 address;      /* the value of a pointer to it; 0 if none is taken */
    Insn *insns;      /* the last is an unguarded branch, return, exit or trap */
    u32 insn_count;
    u32 reg_count;             /* registers are numbered from 0, and each has one class */
    Operand *params, *results; /* registers; a call's src and dst match them in number and class */
    u32 param_count, result_count;
    u32 local_bytes, local_alignment;
} Function;

/* The line that a user would look at: the innermost one outside CUDA's and the system's headers, or the PTX line
 * where there is no line information. Each appears once in Program.lines. */
typedef struct {
    const char *file;
    u32 line;
} SourceLine;

/* An exact position, with the chain of calls that it was inlined through. */
typedef struct {
    const char *file, *function; /* function may be NULL */
    u32 line, column;
    u32 inlined_at; /* index into Program.locations, or NO_INDEX */
} SourceLocation;

typedef struct {
    const char *name; /* demangled; may be NULL for a parameter */
    u32 offset, size;
    enum { HOLDS_BITS, HOLDS_INTEGER, HOLDS_FLOAT } holds; /* how a scalar parameter is declared */
} Variable;

typedef struct Program {
    Arena arena;         /* holds everything that the program points to */
    const char *symbol;  /* the kernel's mangled name */
    Function *functions; /* functions[0] is the kernel */
    u32 function_count;
    SourceLine *lines;
    u32 line_count;
    SourceLocation *locations;
    u32 location_count;
    Variable *params; /* offsets in SPACE_PARAM */
    u32 param_count, param_bytes;
    Variable *shared_variables; /* offsets in SPACE_SHARED; dynamic ones have size 0 */
    u32 shared_variable_count;
    u32 shared_start; /* the lowest valid shared address; 0 if the kernel uses CUDA's part, which starts as zeros */
    u32 dynamic_shared_start; /* where the launch's dynamic bytes begin */
    u32 static_shared_bytes;  /* as counted against the GPU's limits */
    u32 max_threads;          /* from __launch_bounds__; 0 if none */
    Dim3 required_block;      /* zeros if any will do */
    u32 registers_per_thread; /* of the machine code; 0 when unknown */
} Program;
