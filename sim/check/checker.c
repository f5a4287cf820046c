/* The checker's hooks: each hands an event to the parts that it concerns. */
#include "sim/check/barriers.h"
#include "sim/check/shadow.h"
#include "sim/engine/paths.h"

static Shadow *shadow_of(Checker *checker, const Allocation *allocation) {
    if (UNLIKELY(!allocation->observed)) {
        Allocation *own = memory_find(checker->device->memory, allocation->address);
        own->observed = shadow_create(checker, own, own->size);
        own->release_observed = shadow_destroy;
    }
    return allocation->observed;
}

static __attribute__((noinline)) void switch_to(Checker *checker, BlockCheck *block) {
    block->since = tick(checker);
    block->operation->interleaved |= block->id != 0;
    block->id = block->id ? block->id : block->since;
    history_add_stint(checker, block->operation, block->id, block->block->number);
    checker->running = block;
}

/* Comes first wherever a block makes an access or reads the clock. */
ALWAYS_INLINE BlockCheck *resume(Checker *checker, const Block *block) {
    if (UNLIKELY(checker->running != block->observed))
        switch_to(checker, block->observed);
    return block->observed;
}

static void run_started(void *self, Run *run) {
    Checker *checker = self;
    Kernel *kernel = run->launch.kernel;
    if (!kernel->observed) {
        Plan *plan = kernel->observed = plan_create(kernel);
        plan->audit = checker->audits_barriers ? audit_create(kernel, plan) : NULL;
        VEC_PUSH(&checker->plans, plan);
    }
    Operation *operation = run->observed = history_begin(checker);
    operation->plan = kernel->observed;
    operation->grid = run->launch.grid;
    operation->block = run->launch.block;
}

static BlockCheck *block_check_create(Checker *checker, const Block *block) {
    BlockCheck *own = must_calloc(1, sizeof(BlockCheck) + block->warp_count * sizeof(WarpCheck));
    own->operation = block->worker->run->observed;
    own->shared = shadow_create(checker, NULL, block->shared.size);
    return own;
}

static void block_check_destroy(BlockCheck *block, u32 warp_count) {
    for (WarpCheck *warp = block->warps; warp < block->warps + warp_count; warp++) {
        free(warp->lane_times);
        free(warp->lane_views);
        definedness_free(&warp->local);
    }
    shadow_destroy(block->shared);
    free(block);
}

/* What a reused state remembers of earlier blocks is all older than this one's start, and so says nothing. */
static void block_started(void *self, Block *block) {
    Checker *checker = self;
    Operation *operation = block->worker->run->observed;
    BlockCheck *own = operation->spare_block ? operation->spare_block : block_check_create(checker, block);
    operation->spare_block = NULL;
    operation->interleaved |= operation->live_blocks++ > 0;
    block->observed = own;
    own->block = block;
    own->id = 0;
    switch_to(checker, own);
    own->shared->floor = own->phase = own->id;
    if (block->shared.size)
        definedness_reset(checker, &own->shared->defined, block->shared.size);
    own->out_of_step = false;
    convergence_reset(own);
    if (operation->plan->audit)
        audit_start_block(own);
}

static void block_ended(void *self, Block *block) {
    Checker *checker = self;
    BlockCheck *own = block->observed;
    convergence_check_unfinished(own);
    if (own->audit)
        audit_end_block(own);
    sync_end_block(own);
    for (WarpCheck *warp = own->warps; warp < own->warps + block->warp_count; warp++) {
        if (warp->taint)
            taint_free(warp);
        if (warp->local.states)
            definedness_reset(checker, &warp->local, warp->local.size);
        warp->last_write = NULL;
        warp->wrote_apart = 0;
    }
    checker->running = NULL;
    own->operation->live_blocks--;
    if (own->operation->spare_block)
        block_check_destroy(own, block->warp_count);
    else
        own->operation->spare_block = own;
}

static void end_operation(Checker *checker, Operation *operation, Findings *findings) {
    operation->ended = true;
    operation->finish = checker->now;
    cases_deliver(operation, findings);
}

static void run_ended(void *self, Run *run) {
    Operation *operation = run->observed;
    if (operation->spare_block)
        block_check_destroy(operation->spare_block, (u32)(run->result.warps / run->block_count));
    store_free(&operation->bypasses);
    end_operation(self, operation, &run->result.findings);
}

static StepInterest wants_step(void *self, NodeKind kind, const Insn *insn, bool ends_stretch) {
    (void)self, (void)insn, (void)ends_stretch;
    switch (kind) {
    case NODE_FENCE: return STEP_ALWAYS;
    case NODE_BARRIER:
    case NODE_JUMP:
    case NODE_EXIT:
    case NODE_TRAP: return STEP_NEVER;
    default: return STEP_WHEN_WATCHED;
    }
}

static const Op *step(void *self, Warp *warp, const Op *op) {
    const OpDetail *detail = op_detail(warp, op);
    if (detail->kind == NODE_FENCE) {
        resume(self, warp->block);
        sync_fence(self, warp, &detail->insn->access);
    } else {
        taint_step(self, warp, op);
    }
    return op;
}

/* A release covers the access itself, so the clock ticks behind it. */
static void check_order(const Visit *visit, bool is_exempt) {
    const Plan *plan = visit->block->operation->plan;
    AccessClass class = visit->plan->class;
    bool synchronises = class.strong && plan->releases;
    if (UNLIKELY(class.observes) && !class.peeks && !class.writes && visit->shadow->allocation) {
        MemoryKind kind = visit->shadow->allocation->kind;
        visit->block->operation->polls = true;
        visit->block->operation->polls_host |= kind == MEMORY_PINNED || kind == MEMORY_MANAGED;
    }
    if (synchronises) {
        tick(visit->checker);
        sync_strong_access(visit);
    }
    if (!is_exempt)
        races_check_access(visit);
    if (synchronises)
        tick(visit->checker);
}

static void before_access(void *self, Warp *warp, const Op *op, const Request *request) {
    Checker *checker = self;
    if (request->space == SPACE_PARAM || UNLIKELY(checker->failure != NULL))
        return;
    BlockCheck *block = resume(checker, warp->block);
    const Plan *plan = block->operation->plan;
    Visit visit = {checker, block, warp, op, &plan->ops[op - plan->first_op], request, NULL, request->address};
    if (request->space == SPACE_GLOBAL) {
        visit.shadow = shadow_of(checker, request->allocation);
        visit.offset -= request->allocation->address;
        if (UNLIKELY(visit.shadow->granules != NULL))
            heap_check_access(&visit);
    } else if (request->space == SPACE_SHARED) {
        visit.shadow = block->shared;
        visit.offset -= warp->shared.start;
    }
    AccessClass class = visit.plan->class;
    bool reserved = request->space == SPACE_SHARED && request->address < plan->reserved_shared_end;
    bool strays = visit.plan->arrays && !bounds_check_access(&visit) && !class.writes;
    if (visit.shadow)
        check_order(&visit, reserved);
    if (!strays && !reserved && (!visit.shadow || visit.shadow->defined.undefined || warp->watched))
        defined_check_access(&visit);
    if (UNLIKELY(block->audit != NULL) && visit.shadow)
        audit_access(&visit);
    if (class.writes && plan->has_meetings)
        convergence_note_write(warp, op, request->pattern->lanes);
}

static void arrive_from(Warp *warp, const Op *op, u32 number, u32 lanes) {
    convergence_arrive(warp, op, number, lanes);
    if (block_check(warp)->audit)
        audit_arrive(warp, op, lanes);
}

static void barrier_reached(void *self, Warp *warp, u32 number, BarrierKind kind, u32 lanes) {
    (void)kind;
    if (resume(self, warp->block)->operation->plan->counts)
        sync_arrive(self, warp, number);
    if (!warp->path_count || !paths_lanes_in(warp, PATH_AT_BARRIER))
        return arrive_from(warp, warp->op - 1, number, lanes);
    for (u32 i = warp->path_count; i-- > 0;)
        arrive_from(warp, warp->paths[i].op - 1, number, warp->paths[i].lanes);
}

static void barrier_released(void *self, Block *block, u32 number, u32 waiters) {
    BlockCheck *own = resume(self, block);
    convergence_pass_barrier(own, number);
    sync_pass_barrier(self, own, number, waiters);
    own->shared->floor = own->phase;
}

static void lanes_met(void *self, Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]) {
    resume(self, warp->block);
    convergence_check_masks(warp, op, lanes, member_masks);
    taint_meeting(self, warp, op, lanes, member_masks);
    if (!orders_lanes(op_detail(warp, op)->insn))
        return;
    sync_lanes(self, warp, lanes, member_masks);
    if (block_check(warp)->audit)
        audit_sync_lanes(warp, lanes);
}

static void heap_changed(void *self, u64 address, u64 size) {
    Checker *checker = self;
    const Allocation *heap = memory_find(checker->device->memory, address);
    if (size)
        heap_note_malloc(checker, shadow_of(checker, heap), address - heap->address, size);
    else
        heap_note_free(shadow_of(checker, heap), address - heap->address);
}

Checker *checker_create(Device *device, NameArray name_array, void *context) {
    Checker *checker = NEW(Checker);
    checker->device = device;
    checker->name_array = name_array;
    checker->naming_context = context;
    checker->observer = (Observer){.self = checker,
                                   .wants_step = wants_step,
                                   .step = step,
                                   .run_started = run_started,
                                   .block_started = block_started,
                                   .block_ended = block_ended,
                                   .run_ended = run_ended,
                                   .before_access = before_access,
                                   .barrier_reached = barrier_reached,
                                   .barrier_released = barrier_released,
                                   .lanes_met = lanes_met,
                                   .heap_changed = heap_changed};
    device->observer = &checker->observer;
    return checker;
}

void checker_destroy(Checker *checker) {
    if (!checker)
        return;
    history_free(checker);
    channels_free(&checker->channels);
    FOR_EACH(plan, &checker->plans) {
        audit_destroy((*plan)->audit);
        plan_destroy(*plan);
    }
    FOR_EACH(origin, &checker->origins)
        free(origin->what);
    VEC_FREE(&checker->plans);
    VEC_FREE(&checker->origins);
    free(checker);
}

void checker_audit_barriers(Checker *checker) {
    checker->audits_barriers = true;
}

void checker_begin_transfer(Checker *checker, TransferKind kind, void *origin, AddOrigin add_origin) {
    Operation *transfer = checker->transfer = history_begin(checker);
    transfer->kind = kind;
    transfer->origin = origin;
    transfer->add_origin = add_origin;
    history_add_stint(checker, transfer, transfer->start, 0);
}

/* NULL for the host's own memory. */
static Shadow *check_side(Checker *checker, u64 *address, u64 bytes, bool writes) {
    const Allocation *allocation = memory_find(checker->device->memory, *address);
    if (!allocation || !region_holds(allocation_region(allocation), *address, bytes))
        return NULL;
    *address -= allocation->address;
    races_check_row(checker, shadow_of(checker, allocation), *address, bytes, writes);
    return allocation->observed;
}

void checker_transfer_row(Checker *checker, u64 to, u64 from, u64 bytes) {
    if (checker->failure)
        return;
    Shadow *source = check_side(checker, &from, bytes, false), *destination = check_side(checker, &to, bytes, true);
    defined_copy(checker, destination, to, source, from, bytes);
}

void checker_end_transfer(Checker *checker, Findings *findings) {
    end_operation(checker, checker->transfer, findings);
    checker->transfer = NULL;
}

void checker_mark_uninitialised(Checker *checker, Allocation *allocation) {
    definedness_reset(checker, &shadow_of(checker, allocation)->defined, allocation->size);
}

GsStatus checker_status(const Checker *checker, GsError *err) {
    return checker->failure ? gs_fail(err, GS_UNSUPPORTED, "checking stopped: %s", checker->failure) : GS_OK;
}
