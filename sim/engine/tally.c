/* Turns what the workers counted into a launch's counters. */
#include "sim/engine/state.h"

enum { TOUCHES_BEFORE_SORTING = 1024 };

u32 split_slot_count(const Kernel *kernel) {
    return kernel->branches.count + kernel->program->line_count + 1;
}

void count_split(Warp *warp, u32 branch) {
    Block *block = warp->block;
    SplitTally *splits = block->worker->splits;
    u32 bit = 1U << warp->index;
    splits[branch].splits++;
    if (block->split_warps[branch] & bit)
        return;
    const Kernel *kernel = warp_kernel(warp);
    u32 slots[] = {branch, kernel->branches.count + kernel->branches.items[branch]->line, split_slot_count(kernel) - 1};
    Run *run = block->worker->run;
    if (run->split_warps && !(block->split_warps[split_slot_count(kernel) - 1] & bit))
        atomic_fetch_add_explicit(&run->split_warps[grid_map_cell(&run->map, block->index)], 1, memory_order_relaxed);
    for (u32 i = 0; i < COUNT_OF(slots); i++) {
        splits[slots[i]].warps += !(block->split_warps[slots[i]] & bit);
        block->split_warps[slots[i]] |= bit;
    }
    block->has_split = true;
}

static int compare_touches(const void *left, const void *right) {
    const Touch *a = left, *b = right;
    if (a->insn != b->insn)
        return (uintptr_t)a->insn < (uintptr_t)b->insn ? -1 : 1;
    return (a->allocation_address > b->allocation_address) - (a->allocation_address < b->allocation_address);
}

static void drop_repeated_touches(Worker *worker) {
    Touch *touches = worker->touches.items;
    if (worker->touches.count < 2)
        return;
    qsort(touches, worker->touches.count, sizeof *touches, compare_touches);
    u32 kept = 1;
    for (u32 i = 1; i < worker->touches.count; i++)
        if (compare_touches(&touches[kept - 1], &touches[i]) != 0)
            touches[kept++] = touches[i];
    worker->touches.count = worker->distinct_touches = kept;
}

void worker_note_touch(Worker *worker, const Insn *insn, const Allocation *allocation) {
    VEC_PUSH(&worker->touches, (Touch){insn, allocation->address});
    if (worker->touches.count >= 2 * worker->distinct_touches + TOUCHES_BEFORE_SORTING)
        drop_repeated_touches(worker);
}

static void add_tally(Tally *sum, Tally more) {
    sum->runs += more.runs;
    sum->lanes += more.lanes;
}

static void add_site(Site *sum, const Site *more) {
    sum->sectors += more->sectors;
    sum->more_requests += more->more_requests;
    sum->bursts += more->bursts;
    sum->wavefronts += more->wavefronts;
    sum->conflicts += more->conflicts;
    sum->global_collisions += more->global_collisions;
    sum->shared_collisions += more->shared_collisions;
    for (Space space = 0; space <= SPACE_PARAM; space++)
        add_tally(&sum->generic[space], more->generic[space]);
}

static void add_worker(const Kernel *kernel, Worker *sum, const Worker *more) {
    for (u32 i = 0; i < kernel->tally_count; i++)
        add_tally(&sum->tallies[i], more->tallies[i]);
    for (u32 i = 0; i < kernel->site_count; i++)
        add_site(&sum->sites[i], &more->sites[i]);
    for (u32 i = 0; i < split_slot_count(kernel); i++) {
        sum->splits[i].splits += more->splits[i].splits;
        sum->splits[i].warps += more->splits[i].warps;
    }
    FOR_EACH(touch, &more->touches)
        VEC_PUSH(&sum->touches, *touch);
}

static void add_requests(u64 *requests, u64 *threads, Tally tally) {
    *requests += tally.runs;
    *threads += tally.lanes;
}

static void count_access(Counters *line, const Insn *insn, const MachineInsn *machine, const Site *site,
                         Tally executed) {
    Tally by_space[SPACE_PARAM + 1];
    for (Space space = 0; space <= SPACE_PARAM; space++)
        by_space[space] = space == insn->access.space ? executed : site->generic[space];
    u64 global_bytes = by_space[SPACE_GLOBAL].lanes * access_width(&insn->access);
    u64 sectors = site->sectors * machine->requests;
    by_space[SPACE_GLOBAL].runs = by_space[SPACE_GLOBAL].runs * machine->requests + site->more_requests;
    by_space[SPACE_SHARED].runs *= machine->requests;
    line->shared_wavefronts += site->wavefronts * machine->passes;
    line->shared_bank_conflicts += site->conflicts * machine->passes;
    if (insn->opcode == OP_LOAD) {
        add_requests(&line->global_load_requests, &line->global_thread_loads, by_space[SPACE_GLOBAL]);
        add_requests(&line->shared_load_requests, &line->shared_thread_loads, by_space[SPACE_SHARED]);
        add_requests(&line->local_load_requests, &line->local_thread_loads, by_space[SPACE_LOCAL]);
        add_requests(&line->constant_load_requests, &line->constant_thread_loads, by_space[SPACE_CONSTANT]);
        line->global_load_sectors += insn->access.space == SPACE_CONSTANT ? 0 : sectors;
        line->global_load_bursts += insn->access.space == SPACE_CONSTANT ? 0 : site->bursts;
        line->global_load_bytes += global_bytes;
    } else if (insn->opcode == OP_STORE) {
        add_requests(&line->global_store_requests, &line->global_thread_stores, by_space[SPACE_GLOBAL]);
        add_requests(&line->shared_store_requests, &line->shared_thread_stores, by_space[SPACE_SHARED]);
        add_requests(&line->local_store_requests, &line->local_thread_stores, by_space[SPACE_LOCAL]);
        line->global_store_sectors += sectors;
        line->global_store_bursts += site->bursts;
        line->global_store_bytes += global_bytes;
    } else {
        add_requests(&line->global_atomic_requests, &line->global_thread_atomics, by_space[SPACE_GLOBAL]);
        add_requests(&line->shared_atomic_requests, &line->shared_thread_atomics, by_space[SPACE_SHARED]);
        line->global_atomic_sectors += sectors;
        line->global_atomic_bursts += site->bursts;
        line->global_atomic_collisions += site->global_collisions;
        line->shared_atomic_collisions += site->shared_collisions;
    }
}

static void count_insn(const Worker *sum, const Routine *routine, u32 index, Counters *lines, BranchCount *branches) {
    const Insn *insn = &routine->function->insns[index];
    InsnTallies where = routine->tallies[index];
    Counters *line = &lines[insn->line];
    Tally reached = sum->tallies[where.reached], executed = sum->tallies[where.executed];
    line->warp_instructions += insn->weight * reached.runs;
    line->thread_instructions += insn->weight * reached.lanes;
    if (insn->opcode == OP_BARRIER)
        line->barriers += executed.runs;
    if (insn->opcode == OP_WARP && insn->unit == UNIT_TEXTURE)
        add_requests(&line->texture_requests, &line->texture_thread_accesses, executed);
    if (where.site == NO_INDEX)
        return;
    if (insn->opcode == OP_LOAD || insn->opcode == OP_STORE || insn->opcode == OP_ATOMIC) {
        count_access(line, insn, &routine->machine[index], &sum->sites[where.site], executed);
        return;
    }
    SplitTally split = sum->splits[where.site];
    branches[where.site - 1] = (BranchCount){insn->line, insn->ptx_line, reached.runs, split.splits, split.warps};
    line->branches += reached.runs;
    line->divergent_branches += split.splits;
}

static int compare_branches(const void *left, const void *right) {
    const BranchCount *a = left, *b = right;
    return (a->ptx_line > b->ptx_line) - (a->ptx_line < b->ptx_line);
}

void run_tally(Run *run) {
    const Kernel *kernel = run->kernel;
    const Program *program = kernel->program;
    Worker *sum = run->workers;
    for (u32 i = 1; i < run->worker_count; i++)
        if (run->workers[i].tallies)
            add_worker(kernel, sum, &run->workers[i]);
    drop_repeated_touches(sum);

    Counters *lines = NEW_ARRAY(Counters, program->line_count);
    BranchCount *branches = NEW_ARRAY(BranchCount, kernel->branches.count - 1);
    for (const Routine *routine = kernel->routines; routine < kernel->routines + program->function_count; routine++) {
        for (u32 i = 0; i < routine->function->insn_count; i++)
            if (routine->tallies[i].reached != NO_INDEX)
                count_insn(sum, routine, i, lines, branches);
    }
    qsort(branches, kernel->branches.count - 1, sizeof *branches, compare_branches);

    LaunchResult *result = &run->result;
    for (u32 i = 0; i < program->line_count; i++) {
        lines[i].divergent_warps = sum->splits[kernel->branches.count + i].warps;
        counters_add(&result->total, &lines[i]);
    }
    result->total.divergent_warps = sum->splits[split_slot_count(kernel) - 1].warps;
    result->lines = lines;
    result->branches = branches;
    result->branch_count = kernel->branches.count - 1;
    result->touches = sum->touches.items;
    result->touch_count = sum->touches.count;
    result->output = run->output.items;
    result->output_length = run->output.count;
}

u64 run_split_warps(const Run *run, u32 cell) {
    return run->split_warps[cell];
}

Visits run_visits(const Run *run, u32 function, u32 insn) {
    u32 reached = run->kernel->routines[function].tallies[insn].reached;
    Tally tally = reached == NO_INDEX ? (Tally){0} : run->workers->tallies[reached];
    return (Visits){tally.runs, tally.lanes};
}
