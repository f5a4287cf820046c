/* The checker's state, and what its parts offer each other.
 *
 * There is one clock for the whole device, which ticks wherever threads synchronise or another block starts to run.
 * An access is remembered by its time, and what a thread knows is a time for each thread, warp or block: it comes
 * after all that they did earlier than that. Most accesses are therefore ordered by one comparison. */
#pragma once

#include "sim/check/checker.h"
#include "sim/check/knowledge.h"
#include "sim/check/plan.h"
#include "sim/observer.h"

enum { TIME_BITS = 34, THREAD_BITS = 10, WORD_BYTES = 4, WHOLE_WORD = 0xf };

/* A finding that is being counted. */
typedef struct {
    const SourceLine *lines[2];
    u32 detail; /* an example with more replaces the finding's text */
    Finding finding;
} Case;

/* A launch or a transfer. */
typedef struct Operation {
    u64 start, finish;
    u64 horizon; /* everything earlier happens before it */
    u32 timeline;
    u64 tick;
    VEC(u64) before;
    bool ended;
    bool polls, polls_host; /* it has waited on global memory, and on such as the host can write */
    bool interleaved;       /* some block made way for another before its end */

    const Plan *plan; /* NULL for a transfer */
    Dim3 grid, block;
    TransferKind kind;
    void *origin;
    AddOrigin add_origin;

    VEC(Case) cases;
    u64 live_blocks;
    struct BlockCheck *spare_block;
    Store bypasses; /* convergence.c's */
} Operation;

/* From its start to the next one's, only one block or transfer ran. */
typedef struct {
    u64 start;
    u64 block_id, block_number;
    Operation *operation;
} Stint;

enum { WITHIN_BLOCK, DEVICE_WIDE, REACHES };

/* What threads know, and what they have under way. */
typedef struct {
    Knowledge *known;
    Knowledge *observed[REACHES]; /* known after a fence of that reach */
    Knowledge *signalled;         /* the part of that which came by a flag, and not by taking a lock */
    Knowledge *released[REACHES]; /* at their last fence, for strong writes to pass on */
} View;

/* Where uninitialised bytes were first loaded. */
typedef struct {
    FindingKind kind;
    const SourceLine *line;
    Dim3 block, thread;
    char *what;
    u64 address;
    bool is_padding; /* it came with initialised bytes, and has only been copied since */
    bool computed;   /* it has been through arithmetic */
} Origin;

/* A byte's state is one of these, or else an origin's number. */
enum { BYTE_UNWRITTEN = 0, BYTE_DEFINED = 0xff };

typedef struct {
    u8 *states; /* NULL when all are defined */
    u64 size, undefined;
} Definedness;

typedef struct Taint Taint;

typedef struct {
    u64 synced;                   /* when all its lanes last synchronised */
    u64 (*lane_times)[WARP_SIZE]; /* what each lane knows of each; NULL until only some synchronise */
    View view;                    /* what all its lanes share */
    View *lane_views;             /* NULL until needed */
    u32 lanes_with_views;
    Definedness local;
    Taint *taint;
    const Op *last_write; /* of all lanes, except those of `wrote_apart` */
    u32 wrote_apart;
    u32 arrived; /* its lanes at the last barrier */
    const Op *lane_writes[WARP_SIZE];
} WarpCheck;

/* A barrier that some warps have reached. */
typedef struct {
    View view;
    const Op *op; /* the __syncthreads at which `thread` came first */
    u32 thread;
    u32 warps, complete; /* that have come with any of their lanes, and with all */
    bool diverged;
    bool mixed; /* some came by another kind of barrier */
} Gathering;

typedef struct Shadow Shadow;

typedef struct BlockCheck {
    Block *block;
    Operation *operation;
    u64 id;    /* when it started */
    u64 since; /* when its current stint did */
    u64 phase; /* when all its threads last synchronised */
    bool has_views;
    bool out_of_step; /* its threads have waited at different barriers, which spoils all later ones */
    View view;
    Store channels;
    Shadow *shared;
    struct BlockAudit *audit;
    Gathering gatherings[BARRIER_COUNT_PER_BLOCK];
    WarpCheck warps[];
} BlockCheck;

struct Checker {
    Observer observer;
    Device *device;
    NameArray name_array;
    void *naming_context;
    bool audits_barriers;
    const char *failure;
    u64 now;
    u64 retired; /* everything earlier happens before all that is to come */
    BlockCheck *running;
    Operation *transfer;
    Operation *next; /* one that has a precedence and has yet to begin */
    VEC(Operation *) operations;
    VEC(Stint) stints;
    u32 last_stint; /* a hint */
    VEC(Plan *) plans;
    Store channels;
    VEC(Origin) origins;
    u64 pending_bytes, crowd_bytes;
};

/* One warp's access. */
typedef struct {
    Checker *checker;
    BlockCheck *block;
    Warp *warp;
    const Op *op;
    OpPlan *plan;
    const Request *request;
    Shadow *shadow; /* NULL for local memory */
    u64 offset;     /* of the request's lowest address, in the shadow */
} Visit;

static inline u64 tick(Checker *checker) {
    if (UNLIKELY(checker->now + 1 >= (u64)1 << TIME_BITS))
        checker->failure = "the program has synchronised more often than the checker can count";
    else
        checker->now++;
    return checker->now;
}

static inline u32 thread_of(const Warp *warp, u32 lane) {
    return warp->index * (u32)WARP_SIZE + lane;
}

static inline BlockCheck *block_check(const Warp *warp) {
    return warp->block->observed;
}

static inline WarpCheck *warp_check(const Warp *warp) {
    return &block_check(warp)->warps[warp->index];
}

static inline const SourceLine *line_of(const Warp *warp, const Op *op) {
    return &block_check(warp)->operation->plan->lines[op_detail(warp, op)->insn->line];
}

/* history.c: the order of launches and transfers. */
Operation *history_begin(Checker *checker);
void history_add_stint(Checker *checker, Operation *operation, u64 block_id, u64 block_number);
const Stint *history_stint(Checker *checker, u64 time);
bool operation_precedes(const Operation *earlier, const Operation *later);
void history_free(Checker *checker);

/* sync.c: the order within launches. */
typedef struct {
    const Stint *stint;
    u32 thread;
    u64 time;
} Event;

bool sync_orders(const Checker *checker, Event earlier, const BlockCheck *block, u32 thread);
bool sync_lacks_only_fence(Event earlier, const BlockCheck *block, u32 thread);
bool sync_was_signalled(Event earlier, const BlockCheck *block, u32 thread);
void sync_lanes(Checker *checker, Warp *warp, u32 lanes, const u32 member_masks[WARP_SIZE]);
void sync_arrive(Checker *checker, Warp *warp, u32 number);
void sync_pass_barrier(Checker *checker, BlockCheck *block, u32 number, u32 waiters);
void sync_fence(Checker *checker, Warp *warp, const Access *fence);
void sync_strong_access(const Visit *visit);
void sync_end_block(BlockCheck *block);
void channels_free(Store *channels);

/* races.c */
void races_check_access(const Visit *visit);
void races_check_row(Checker *checker, Shadow *shadow, u64 offset, u64 bytes, bool writes);

/* bounds.c. Returns whether all lanes are within bounds. */
bool bounds_check_access(const Visit *visit);

/* heap.c */
u64 heap_granules_bytes(const Shadow *shadow);
void heap_note_malloc(Checker *checker, Shadow *shadow, u64 offset, u64 size);
void heap_note_free(Shadow *shadow, u64 offset);
void heap_check_access(const Visit *visit);

/* defined.c: which bytes of memory hold a value. */
void definedness_reset(Checker *checker, Definedness *memory, u64 size);
void definedness_free(Definedness *memory);
void defined_forget(Checker *checker, Shadow *shadow, u64 offset, u64 bytes);
void defined_check_access(const Visit *visit);
void defined_copy(Checker *checker, Shadow *to, u64 to_offset, Shadow *from, u64 from_offset, u64 bytes);

/* taint.c: which bits of registers do. */
typedef struct {
    u64 bits;
    u8 origin;
} Doubt;

u32 taint_lanes(const Warp *warp, const Frame *frame, Slot slot);
Doubt taint_read(const Warp *warp, const Frame *frame, Slot slot, u32 lane);
void taint_write(Warp *warp, const Frame *frame, Slot slot, u32 lane, Doubt doubt);
void taint_step(Checker *checker, Warp *warp, const Op *op);
void taint_meeting(Checker *checker, Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]);
void taint_free(WarpCheck *warp);

/* origins.c. origin_find returns 0 for one that is to be added, and BYTE_DEFINED if there is no room for it. */
u8 origin_find(const Checker *checker, const Origin *like);
u8 origin_add(Checker *checker, Origin origin);
u8 origin_after_arithmetic(Checker *checker, u8 number);
void origin_report_use(Checker *checker, u8 number, const Warp *warp, const Op *op, u32 lane, const char *use);
void origin_report_copy(Checker *checker, u8 number, u64 count);

static inline const Origin *origin_at(const Checker *checker, u8 number) {
    return &checker->origins.items[number - 1];
}

/* convergence.c */
void convergence_note_write(Warp *warp, const Op *op, u32 lanes);
bool convergence_is_in_loop(const Warp *warp, const Op *meeting);
u32 convergence_gone_past(const Warp *warp, const Op *meeting, u32 absent);
void convergence_arrive(Warp *warp, const Op *op, u32 number, u32 lanes);
void convergence_pass_barrier(BlockCheck *block, u32 number);
void convergence_reset(BlockCheck *block);
void convergence_check_masks(Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]);
void convergence_check_unfinished(BlockCheck *block);

/* audit.c: which barriers keep which accesses apart. */
struct Audit *audit_create(const Kernel *kernel, const Plan *plan);
void audit_destroy(struct Audit *audit);
void audit_start_block(BlockCheck *block);
void audit_access(const Visit *visit);
void audit_arrive(const Warp *warp, const Op *op, u32 lanes);
void audit_sync_lanes(const Warp *warp, u32 lanes);
void audit_end_block(BlockCheck *block);

/* cases.c: one finding for each kind and pair of lines, either of which may be NULL.
 * It returns the finding if it has yet to be described, and else only counts. */
Finding *case_count(Operation *operation, FindingKind kind, const SourceLine *first, const SourceLine *second,
                    u32 detail, u64 count);
void cases_deliver(Operation *operation, Findings *findings);

/* These take over the role. */
void add_thread_place(Finding *finding, const SourceLine *line, Dim3 block, Dim3 thread, char *role);
void add_lane_place(Finding *finding, const Warp *warp, const Op *op, u32 lane, char *role);
void add_transfer_place(Finding *finding, const Operation *transfer, char *role);

/* Such as "tile[3]". `run` may be NULL. The caller frees it. */
char *name_element(const Run *run, const Allocation *allocation, Space space, u64 address, u32 width);
