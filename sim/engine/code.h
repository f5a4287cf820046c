/* A compiled kernel: operations with their handlers and register slots resolved. It never changes once made. */
#pragma once

#include "sim/assembler/assembler.h"
#include "sim/device.h"

typedef struct Op Op;
typedef struct Warp Warp;

/* Executes one operation on the registers at `regs`. It returns the next one, or NULL when the warp stops. */
typedef const Op *(*Handler)(const Op *op, u8 *regs, Warp *warp);

/* Chaining to the next handler is a jump only where the compiler makes tail calls. Loops and calls always return
 * to the block's scheduler, so a handler that misses out on one cannot exhaust the stack. */
#ifdef GPUSIM_TAIL_CALLS
#define CONTINUE_AT(next, regs, warp) return (next)->run((next), (regs), (warp))
#else
#define CONTINUE_AT(next, regs, warp) return (void)(regs), (void)(warp), (next)
#endif

/* A result is normally written to all 32 lanes. It takes the careful way, which keeps the inactive lanes, when
 * Op.care and Warp.care share a bit. */
enum {
    CARE_ALWAYS = 1,   /* every warp has it */
    CARE_DIVERGED = 2, /* some lanes are waiting further on */
    CARE_LOOSE = 4,    /* some lanes are blocked, and may be anywhere; every op has it */
};

/* What an operation does. */
typedef enum {
    NODE_ENTER, /* defines the parameters */
    NODE_STOP,  /* ends a prologue */
    NODE_ALU,
    NODE_SPREAD, /* copies a uniform value to every lane */
    NODE_LANE,
    NODE_WARP,
    NODE_LOAD,
    NODE_STORE,
    NODE_ATOMIC,
    NODE_FORGET,  /* marks a descriptor stale */
    NODE_REGROUP, /* corrects the counts of an access in an unrolled loop */
    NODE_STEP,    /* shows the next one to the observer */
    NODE_WATCHED_STEP,
    NODE_LINE_UP, /* lets the block's other warps catch up */
    NODE_FENCE,
    NODE_CLOCK,
    NODE_BARRIER,
    NODE_BARRIER_RESULT,
    NODE_POLL, /* src[0] and dst[0] are a digest of the other sources; lanes yield when it repeats */
    NODE_CALL,
    NODE_JUMP, /* this and the following end a block */
    NODE_BRANCH,
    NODE_SWITCH,
    NODE_RETURN,
    NODE_EXIT,
    NODE_TRAP,
} NodeKind;

struct Op {
    Handler run;
    u32 dst, a, b, c; /* byte offsets in the frame */
    u32 index;        /* a tally for control operations, a site for accesses */
    u8 care;
    u8 width;
    u8 banking : 3; /* the Banking of an access, should it reach shared memory */
    u8 variant : 5; /* an access's entry in Level.accesses */
    bool exits : 1; /* lanes that wait here will do nothing more */
    bool wide : 1, biased : 1;
    bool batched : 1; /* the next op is a load that differs only in its offset */
    bool shows_nan : 1;
    bool branches : 1; /* the next op branches on this one's result */
    bool one_lane : 1; /* as in MachineInsn */
    union {
        const Op *targets[2]; /* where lanes go when a branch's predicate is true, and false */
        /* An access's address is a + c + offset when `a` is wide, and else (u32)(a + b + bias) * scale + c + offset.
         * Only `a` differs between lanes. */
        struct {
            u64 offset;
            u32 scale;
            u32 descriptor;
        };
    };
};

/* Sign extension is zero extension of a biased index, less the bias. */
#define SIGNED_INDEX_BIAS 0x80000000U

/* A uniform value takes 8 bytes, a uniform predicate being a mask of all lanes or none. */
typedef struct {
    u32 offset;
    RegClass reg_class : 8; /* so that a slot fits one host register */
    bool uniform;
} Slot;

/* What only the slower handlers need to know about an operation. */
typedef struct {
    const Insn *insn; /* never NULL */
    NodeKind kind;
    AluOp alu; /* of a NODE_ALU; it need not be the instruction's own */
    const Slot *dst, *src;
    u32 dst_count, src_count;
    const Op **cases;          /* of a switch */
    const Slot *live_uniforms; /* where paths can join, the uniform registers that hold a value before it */
    u32 live_uniform_count;
    bool ordered; /* on global memory, it waits for its block's turn */
} OpDetail;

/* Where the operands of an access stand in its sources. */
enum { ADDRESS_LANES, ADDRESS_INNER, ADDRESS_OUTER, ACCESS_DATA };

/* The shape of the addresses in a register, kept until the register changes. */
typedef struct {
    u64 lowest; /* the lowest lane's value, biased */
    struct Pattern *pattern;
    u32 lanes; /* what it holds for; 0 when stale */
} Descriptor;

typedef enum { SOURCE_REGISTER, SOURCE_IMMEDIATE, SOURCE_SPECIAL, SOURCE_PARAM } SourceKind;

/* Where a value comes from. All but registers are put in the frame before it runs. */
typedef struct {
    SourceKind kind;
    u8 param_bytes;
    bool param_signed;
    u64 value; /* the bits, a Special or a parameter offset */
} Source;

typedef struct {
    Slot slot;
    Source source;
} Preset;

/* Instructions are counted by the stretch: each control operation adds its warp and lanes to one tally. */
typedef struct {
    u32 reached;    /* the tally of lanes that got here, or NO_INDEX in dead code */
    u32 executed;   /* that of lanes whose guard let them through */
    u32 site;       /* an access's site or a conditional branch's number, or NO_INDEX */
    u32 regrouping; /* its number among the accesses that are regrouped */
} InsnTallies;

/* A frame holds uniform registers, then predicates and presets, then descriptors, then lane registers. */
typedef struct {
    const Function *function;
    const Op *launch_prologue, *block_prologue; /* NULL if there is none */
    const Op *entry;
    InsnTallies *tallies;       /* one for each Insn */
    const MachineInsn *machine; /* likewise */
    Slot *params;
    VEC(Preset) lasting; /* set when the frame is made */
    VEC(Preset) passing; /* set for each block or call; registers here are the block prologue's */
    u32 uniform_bytes, descriptors_start, descriptors_end, frame_bytes;
} Routine;

enum { ALU_UNIFORM = 7, ALU_FORMS = 8 }; /* other forms have a bit for each uniform source */

/* Level.accesses: each kind of word access has four entries, by its WORD flags. */
enum { WORD_WIDE = 1, WORD_SHARED = 2 };
enum {
    ACCESS_LOAD_WORD = 0,
    ACCESS_STORE_WORD = 4,
    ACCESS_LOAD_BATCH = 8,
    ACCESS_ANY = 12,
    ACCESS_LOAD_LOCAL,
    ACCESS_STORE_LOCAL,
    ACCESS_VARIANTS
};

/* The handlers compiled for one vector level. */
typedef struct {
    const Handler (*alu)[ALU_FORMS];
    const Handler *accesses;
    void (*copy_lanes)(void *to, const void *from, Slot source, u32 lanes);
    Handler describe_and_access, access_lane_by_lane, load_uniform, regroup, spread32, spread64;
} Level;

struct Kernel {
    Arena arena;
    const Program *program;
    Routine *routines; /* one for each function */
    Op *ops;
    OpDetail *details; /* one for each op */
    u32 op_count, tally_count, site_count, regrouped_count;
    VEC(const Insn *) branches; /* by number; 0 stands for those that the program didn't write */
    bool ordered;               /* some operation waits for its block's turn */
    bool plain;
    const Level *level;
    const struct Observer *observer;
    void *observed; /* the observer's */
};

const Level *level_handlers(VectorLevel level);

static inline u32 access_width(const Access *access) {
    return (u32)access->element_bytes * access->elements;
}

static inline bool special_is_per_lane(Special special) {
    return special <= SPECIAL_LANE;
}
