/* What can be told about a kernel without running it. A plan outlives its kernel, since later races may name it. */
#pragma once

#include "sim/check/store.h"
#include "sim/engine/access.h"

#include <string.h>

/* All that decides whether two accesses may go unordered. Accesses of one class have equal bits. */
typedef union {
    struct {
        u16 width : 6;
        u16 reads : 1, writes : 1;
        u16 strong : 1;       /* atomic, relaxed or stronger, or volatile */
        u16 device_wide : 1;  /* its scope reaches beyond the block */
        u16 observes : 1;     /* a strong read whose value is used */
        u16 carries_data : 1; /* a volatile store, or a volatile load that decides no branch */
        u16 updates : 1;      /* a volatile store that follows from a volatile load which no loop waits on */
        u16 guarded : 1;      /* it carries data in a kernel that has fences to protect that data */
        u16 peeks : 1;        /* a volatile load that no loop waits on, or an atomic whose result decides nothing */
        u16 unused : 1;
    };
    u16 bits;
} AccessClass;

/* In PTX's terms: such accesses never make a data race. */
static inline bool morally_strong(AccessClass a, AccessClass b, bool same_block) {
    return a.strong && b.strong && a.width == b.width && (same_block || (a.device_wide && b.device_wide));
}

static inline const char *access_verb(AccessClass class) {
    return !class.writes ? "reads" : class.reads ? "atomically updates" : "writes";
}

/* The accesses of one class on one line. */
typedef struct {
    AccessClass class;
    u32 line;
} AccessSite;

enum { SITE_BITS = 14 };

/* A variable in a function is named "function(int*)::name". */
static inline const char *unqualified(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* An array that a pointer may have come from. Local ones count from the start of their function's memory. */
typedef struct {
    Space space;
    u32 start, end;   /* the end is 0 for dynamic shared memory */
    const char *name; /* NULL for a local one */
} Array;

enum { MAX_TRACED_ARRAYS = 63 };

typedef struct {
    AccessClass class;
    u16 site;
    bool copies_record; /* a load of one part of a struct */
    u32 last_shape;     /* a hint for shadow_defer */
    u64 arrays;         /* the access must stay in one of these Plan.arrays; 0 if they are unknown */
} OpPlan;

typedef struct {
    Arena arena;
    const char *name;
    SourceLine *lines;
    VEC(AccessSite) sites;
    VEC(Array) arrays;
    u64 printed_arrays; /* those that hold arguments of printf */
    const Op *first_op; /* only to number the others by */
    OpPlan *ops;
    struct Audit *audit;     /* NULL unless its barriers are being judged */
    u32 reserved_shared_end; /* below it, CUDA's library keeps state by rules of its own */
    bool releases;           /* it has a fence, or an access that acquires or releases */
    bool counts;             /* some barrier is for a stated number of threads */
    bool syncs_warps;        /* lanes are ordered by more than block barriers */
    bool guards;             /* some access is guarded */
    bool observes;           /* some access does, and not by peeking */
    bool has_meetings;       /* barriers, or instructions with a member mask */
} Plan;

Plan *plan_create(const Kernel *kernel);
void plan_destroy(Plan *plan);

/* Whether an instruction with a member mask orders its lanes' accesses. */
static inline bool orders_lanes(const Insn *insn) {
    return insn->traits & TRAIT_SYNCS_MEMORY || (insn->traits & TRAIT_MEMBER_MASK && insn->unit == UNIT_TENSOR);
}

/* Barriers with numbers or counts are written in PTX, which lets warps meet from different places. */
static inline bool is_syncthreads(const Insn *insn) {
    return insn->src[0].kind == OPERAND_IMMEDIATE && !insn->src[0].value && insn->src[1].kind == OPERAND_IMMEDIATE &&
           !insn->src[1].value;
}

static inline bool is_register_operand(const Operand *operand) {
    return operand->kind == OPERAND_REG;
}

/* These fill in the plans of one function's instructions. */
void find_volatile_roles(const Function *function, OpPlan *insns);
void find_peeking_atomics(const Function *function, OpPlan *insns);
void find_record_copies(const Function *function, OpPlan *insns);

/* Likewise for all functions, and Plan.arrays. */
void find_arrays(const Program *program, Plan *plan, OpPlan **insns);
