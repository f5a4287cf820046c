/* Finds, in one run, all that a kernel's barriers keep apart.
 *
 * Each thread counts its arrivals at each barrier. A barrier lies between two accesses when their threads' counts for
 * it differ, whichever other barriers stay, and even if a diverging one has put the run out of step. */
#include "sim/check/barriers.h"
#include "sim/check/shadow.h"

#include <string.h>

enum { MAX_MARKS = 64 }; /* on one word */

/* How far a thread has come. Threads that go the same way share these. */
typedef struct Progress {
    const struct Progress *previous;
    u64 total;      /* of arrivals at the audited barriers */
    u64 reductions; /* barriers with a result, which must stay */
    u64 warp_syncs;
    u32 arrivals[];
} Progress;

typedef struct {
    const Progress *progress;
    u16 thread, site;
    u8 bytes;
} Mark;

typedef VEC(Mark) Marks;

typedef struct BlockAudit {
    Arena arena;
    Store words; /* of Marks */
    const Op *places[MAX_AUDITED_BARRIERS];
    const Progress *threads[MAX_WARPS * WARP_SIZE];
} BlockAudit;

static bool is_audited(const Insn *insn) {
    return is_syncthreads(insn) && insn->barrier == BARRIER_SYNC;
}

static u32 find_barrier(const Audit *audit, SourceLine at) {
    u32 index = 0;
    while (index < audit->barriers.count && (audit->barriers.items[index].at.line != at.line ||
                                             strcmp(audit->barriers.items[index].at.file, at.file) != 0))
        index++;
    return index;
}

static int compare_lines(const void *left, const void *right) {
    const SourceLine *a = &((const AuditedBarrier *)left)->at, *b = &((const AuditedBarrier *)right)->at;
    int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

Audit *audit_create(const Kernel *kernel, const Plan *plan) {
    Audit audit = {0};
    if (plan->releases || plan->counts)
        audit.obstacle = "the kernel also synchronises through fences, flags or numbered barriers";
    for (const OpDetail *detail = kernel->details; detail < kernel->details + kernel->op_count; detail++) {
        SourceLine at = plan->lines[detail->insn->line];
        if (detail->kind != NODE_BARRIER || !is_audited(detail->insn) ||
            find_barrier(&audit, at) < audit.barriers.count)
            continue;
        if (audit.barriers.count < MAX_AUDITED_BARRIERS)
            VEC_PUSH(&audit.barriers, (AuditedBarrier){.at = at});
        else
            audit.obstacle = "the kernel has barriers on more than 64 lines";
    }
    if (!audit.barriers.count)
        return NULL;
    qsort(audit.barriers.items, audit.barriers.count, sizeof(AuditedBarrier), compare_lines);
    return memcpy(NEW(Audit), &audit, sizeof audit);
}

void audit_destroy(Audit *audit) {
    if (!audit)
        return;
    FOR_EACH(need, &audit->needs)
        free(need->element);
    VEC_FREE(&audit->needs);
    VEC_FREE(&audit->barriers);
    free(audit);
}

const Audit *kernel_audit(const Kernel *kernel) {
    return kernel->observed ? ((const Plan *)kernel->observed)->audit : NULL;
}

static Audit *audit_of(const BlockCheck *block) {
    return block->operation->plan->audit;
}

static size_t progress_bytes(const BlockCheck *block) {
    return sizeof(Progress) + audit_of(block)->barriers.count * sizeof(u32);
}

void audit_start_block(BlockCheck *block) {
    BlockAudit *own = block->audit = NEW(BlockAudit);
    const Progress *start = arena_alloc(&own->arena, 1, progress_bytes(block));
    for (u32 thread = 0; thread < COUNT_OF(own->threads); thread++)
        own->threads[thread] = start;
}

enum { AT_REDUCTION = MAX_AUDITED_BARRIERS, AT_WARP_SYNC };

static void advance(const Warp *warp, u32 lanes, u32 place) {
    BlockCheck *block = block_check(warp);
    Progress *next = NULL;
    FOR_EACH_BIT(lane, lanes) {
        const Progress **progress = &block->audit->threads[thread_of(warp, lane)];
        if (!next || next->previous != *progress) {
            next = arena_copy(&block->audit->arena, *progress, 1, progress_bytes(block));
            next->previous = *progress;
            next->reductions += place == AT_REDUCTION;
            next->warp_syncs += place == AT_WARP_SYNC;
            if (place < AT_REDUCTION) {
                next->arrivals[place]++;
                next->total++;
            }
        }
        *progress = next;
    }
}

void audit_arrive(const Warp *warp, const Op *op, u32 lanes) {
    BlockCheck *block = block_check(warp);
    Audit *audit = audit_of(block);
    u32 index = find_barrier(audit, *line_of(warp, op));
    if (!is_audited(op_detail(warp, op)->insn) || index == audit->barriers.count)
        return advance(warp, lanes, AT_REDUCTION);
    advance(warp, lanes, index);
    block->audit->places[index] = op;
    audit->barriers.items[index].arrivals += bit_count(lanes);
    audit->barriers.items[index].in_loop |= convergence_is_in_loop(warp, op);
}

void audit_sync_lanes(const Warp *warp, u32 lanes) {
    advance(warp, lanes, AT_WARP_SYNC);
}

static BarrierSet barriers_between(const Audit *audit, const Progress *a, const Progress *b) {
    BarrierSet set = 0;
    for (u32 i = 0; i < audit->barriers.count; i++)
        set |= (BarrierSet)(a->arrivals[i] != b->arrivals[i]) << i;
    return set;
}

static const AccessSite *site_of(const Visit *visit, const Mark *mark) {
    return &visit->block->operation->plan->sites.items[mark->site];
}

static AuditedAccess describe(const Visit *visit, const Mark *mark) {
    const Operation *launch = visit->block->operation;
    const AccessSite *site = site_of(visit, mark);
    return (AuditedAccess){launch->plan->lines[site->line], access_verb(site->class),
                           dim3_position(launch->block, mark->thread)};
}

/* Volatile accesses make no data race, but a barrier between them is there for a reason. */
static bool need_order(AccessClass a, AccessClass b) {
    return (a.writes || b.writes) && !(morally_strong(a, b, true) && a.reads && a.writes && b.reads && b.writes);
}

static void note_need(const Visit *visit, const Mark *earlier, const Mark *later, u64 address) {
    Audit *audit = audit_of(visit->block);
    const Progress *a = earlier->progress, *b = later->progress;
    if (earlier->thread == later->thread || a->reductions != b->reductions ||
        (earlier->thread / WARP_SIZE == later->thread / WARP_SIZE && a->warp_syncs != b->warp_syncs))
        return;
    BarrierSet between = barriers_between(audit, a, b);
    FOR_EACH(need, &audit->needs)
        if (need->between == between)
            return;
    const Request *request = visit->request;
    if (between)
        VEC_PUSH(&audit->needs, (Need){between,
                                       {describe(visit, earlier), describe(visit, later)},
                                       name_element(visit->warp->block->worker->run, request->allocation,
                                                    request->space, address, request->pattern->width)});
}

/* A thread's later access, or any later write, is the harder one to keep apart from what follows. Of like accesses
 * between the same barriers, two from different warps stand for all. */
static void visit_word(const Visit *visit, Marks *marks, Mark mark, u64 address) {
    AccessClass class = visit->plan->class;
    u32 kept = 0, warps_alike = 0;
    FOR_EACH(old, marks) {
        AccessClass old_class = site_of(visit, old)->class;
        if (old->bytes & mark.bytes && need_order(old_class, class))
            note_need(visit, old, &mark, address);
        bool alike = old_class.bits == class.bits && old->bytes == mark.bytes;
        if ((class.writes && !class.reads) || (alike && old->thread == mark.thread))
            old->bytes &= (u8)~mark.bytes;
        else if (alike && !barriers_between(audit_of(visit->block), old->progress, mark.progress))
            warps_alike |= 1U << old->thread / WARP_SIZE;
        if (old->bytes && marks->count - (old - marks->items) < MAX_MARKS)
            marks->items[kept++] = *old;
    }
    marks->count = kept;
    if (bit_count(warps_alike) < 2)
        VEC_PUSH(marks, mark);
}

void audit_access(const Visit *visit) {
    BlockAudit *own = visit->block->audit;
    const Request *request = visit->request;
    FOR_EACH_BIT(lane, audit_of(visit->block)->obstacle ? 0 : request->pattern->lanes) {
        u32 thread = thread_of(visit->warp, lane);
        u64 address = request->address + request->pattern->offsets[lane];
        u64 start = address + (request->space == SPACE_SHARED ? SHARED_WINDOW : 0),
            end = start + request->pattern->width;
        FOR_EACH_WORD(word, start, end)
            visit_word(visit, store_obtain(&own->words, word, sizeof(Marks)),
                       (Mark){own->threads[thread], (u16)thread, visit->plan->site, (u8)bytes_within(word, start, end)},
                       address);
    }
}

/* A thread may stop short of the one that came furthest, but not take another way, nor go on behind a barrier. */
static BarrierSet diverging_for(const BlockCheck *block, u32 thread, const Progress *furthest) {
    const Audit *audit = audit_of(block);
    const Progress *own = block->audit->threads[thread], *level = furthest;
    BarrierSet missed = barriers_between(audit, own, furthest);
    while (level->total > own->total)
        level = level->previous;
    BarrierSet diverging = missed & barriers_between(audit, own, level);
    for (u32 i = 0; i < audit->barriers.count && !diverging; i++)
        if (missed >> i & 1 && convergence_gone_past(&block->block->warps[thread / WARP_SIZE], block->audit->places[i],
                                                     1U << thread % WARP_SIZE))
            diverging |= (BarrierSet)1 << i;
    return diverging;
}

static void find_diverging(const BlockCheck *block) {
    Audit *audit = audit_of(block);
    u32 threads = (u32)dim3_volume(block->operation->block);
    const Progress *furthest = block->audit->threads[0];
    for (u32 thread = 0; thread < threads; thread++)
        if (block->audit->threads[thread]->total > furthest->total)
            furthest = block->audit->threads[thread];
    BarrierSet diverging = 0;
    for (u32 thread = 0; thread < threads; thread++)
        diverging |= diverging_for(block, thread, furthest);
    for (u32 i = 0; i < audit->barriers.count; i++)
        audit->barriers.items[i].diverges |= diverging >> i & 1;
}

void audit_end_block(BlockCheck *block) {
    BlockAudit *own = block->audit;
    if (block->block->alive)
        audit_of(block)->obstacle = "a launch did not finish";
    else
        find_diverging(block);
    FOR_EACH(entry, &own->words.entries)
        VEC_FREE((Marks *)entry->value);
    store_free(&own->words);
    arena_free(&own->arena);
    free(own);
    block->audit = NULL;
}
