#include "sim/explore/machine.h"

#include "sim/engine/fault.h"
#include "sim/engine/paths.h"
#include "sim/services/heap.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* In steps of the budget. */
enum { COST_OF_A_WARP = 16, COST_OF_AN_ACCESS = 2 };

static StepInterest wants_step(void *self UNUSED, NodeKind kind UNUSED, const Insn *insn UNUSED, bool ends UNUSED) {
    return STEP_ALWAYS;
}

/* False for an access that other threads can't see, or that the engine is about to refuse. */
static bool locate(const Machine *machine, Thread *thread, const Op *op) {
    const Warp *warp = thread->warp;
    thread->detail = op_detail(warp, op);
    u32 width = access_width(thread_access(thread));
    u64 address = lane_address(op, warp->regs, thread->lane);
    Space space = resolve_space(thread_access(thread)->space, &address);
    Region region = space == SPACE_SHARED ? warp->shared : (Region){0};
    if (space == SPACE_GLOBAL)
        region = allocation_region(memory_find(machine->device.memory, address));
    thread->place = space == SPACE_GLOBAL   ? address
                    : space == SPACE_SHARED ? SHARED_WINDOW + warp->block->number * WINDOW_BYTES + address
                                            : LOCAL_WINDOW + thread->number * WINDOW_BYTES + address;
    bool valid = region_holds(region, address, width) && address % width == 0;
    thread->bytes = valid ? region.bytes + (address - region.start) : NULL;
    return valid;
}

static u32 lanes_to_hold(Machine *machine, Warp *warp, const Op *op, u32 lanes) {
    Thread *threads = warp_threads(machine, warp);
    u32 held = 0;
    FOR_EACH_BIT(lane, lanes) {
        machine->budget.spent += COST_OF_AN_ACCESS;
        if (locate(machine, &threads[lane], op) && machine->driver->holds(machine, &threads[lane])) {
            VEC_PUSH(&machine->held, &threads[lane]);
            held |= 1U << lane;
        }
    }
    return held;
}

static const Op *step(void *self, Warp *warp, const Op *op) {
    Machine *machine = self;
    const Driver *driver = machine->driver;
    if (!driver || machine->released) {
        machine->released = NULL;
        return op;
    }
    if (++machine->budget.spent > machine->budget.limit)
        return warp_pause(warp, op);
    NodeKind kind = op_detail(warp, op)->kind;
    if (kind == NODE_POLL && !driver->lets_lanes_poll) {
        count_stretch(op, warp);
        return op + 1;
    }
    u32 held = driver->inspect ? driver->inspect(machine, warp, op) : 0;
    if (node_accesses(kind))
        held |= lanes_to_hold(machine, warp, op, warp->lanes & ~held);
    return held ? paths_hold(warp, op, held) : op;
}

static void prepare_element(Machine *machine, Thread *thread, u32 element) {
    u32 size = thread_access(thread)->element_bytes;
    u8 *bytes = thread_bytes(thread, element);
    u64 present = thread->written[element] = read_element(bytes, size);
    if (thread->detail->kind != NODE_LOAD && place_space(thread->place) == SPACE_GLOBAL)
        old_values_keep(&machine->old_values, bytes, size);
    if (thread->forced >> element & 1)
        write_element(bytes, size, thread->read[element]);
    else
        thread->read[element] = present;
}

/* A load that was given a value leaves memory as it was. */
static void finish_element(Thread *thread, u32 element) {
    u32 size = thread_access(thread)->element_bytes;
    if (thread->detail->kind != NODE_LOAD)
        thread->written[element] = read_element(thread_bytes(thread, element), size);
    else if (thread->forced >> element & 1)
        write_element(thread_bytes(thread, element), size, thread->written[element]);
}

static void before_access(void *self, Warp *warp, const Op *op UNUSED, const Request *request) {
    Machine *machine = self;
    FOR_EACH_BIT(lane, machine->driver ? request->pattern->lanes : 0) {
        Thread *thread = warp_threads(machine, warp) + lane;
        for (u32 element = 0; thread->bytes && element < thread_access(thread)->elements; element++)
            prepare_element(machine, thread, element);
    }
}

static void after_access(void *self, Warp *warp, const Op *op UNUSED, const Request *request) {
    Machine *machine = self;
    FOR_EACH_BIT(lane, machine->driver ? request->pattern->lanes : 0) {
        Thread *thread = warp_threads(machine, warp) + lane;
        for (u32 element = 0; thread->bytes && element < thread_access(thread)->elements; element++)
            finish_element(thread, element);
        if (machine->driver->accessed)
            machine->driver->accessed(machine, thread);
        thread->accesses += thread->bytes != NULL;
        thread->forced = 0;
    }
}

static void observe(Machine *machine, const Driver *driver) {
    Observer *observer = &machine->observer;
    *observer = driver ? driver->synchronisation : (Observer){0};
    observer->self = machine;
    observer->wants_step = wants_step;
    observer->step = step;
    observer->before_access = before_access;
    observer->after_access = after_access;
    machine->driver = driver;
}

/* These change state that is no part of device memory, or change it unseen. */
static GsStatus refuse_hidden_state(const Program *program, GsError *err) {
    for (const Function *function = program->functions; function < program->functions + program->function_count;
         function++) {
        for (const Insn *insn = function->insns; insn < function->insns + function->insn_count; insn++) {
            if (insn->opcode != OP_WARP)
                continue;
            bool allocates = insn->warp.fn == service_malloc || insn->warp.fn == service_free;
            bool writes_surface = insn->unit == UNIT_TEXTURE && insn->traits & TRAIT_EFFECT && !insn->dst_count;
            if (!allocates && !writes_surface)
                continue;
            gs_fail(err, GS_UNSUPPORTED, "the schedules of a kernel that %s cannot be explored",
                    allocates ? "calls malloc or free" : "writes to a surface");
            return gs_locate(err, program->lines[insn->line].file, program->lines[insn->line].line, 0, NULL);
        }
    }
    return GS_OK;
}

static GsStatus refuse_large_launch(const Device *device, const Launch *launch, GsError *err) {
    u64 resident = launch_blocks_per_sm(device, launch) * device->options.gpu.sm_count;
    u64 most_blocks = MIN(resident, MAX_EXPLORED_THREADS / dim3_volume(launch->block));
    if (dim3_volume(launch->grid) <= most_blocks)
        return GS_OK;
    return gs_fail(err, GS_UNSUPPORTED,
                   "%s has %" PRIu64 " blocks, and at most %" PRIu64
                   " of this size can be explored; use a smaller input",
                   launch->kernel->program->functions[0].name, dim3_volume(launch->grid), most_blocks);
}

GsStatus machine_create(const Device *device, const Launch *launch, Machine **out, GsError *err) {
    GS_TRY(refuse_hidden_state(launch->kernel->program, err));
    GS_TRY(refuse_large_launch(device, launch, err));
    Machine *machine = NEW(Machine);
    machine->device = *device;
    machine->device.options.plain = true;
    machine->device.options.seed = 0;
    machine->device.observer = &machine->observer;
    machine->budget.limit = UINT64_MAX;
    observe(machine, NULL);
    GsStatus status = kernel_compile(&machine->device, launch->kernel->program, &machine->kernel, err);
    Launch own = *launch;
    own.kernel = machine->kernel;
    if (status == GS_OK)
        status = run_start(&machine->device, &own, &machine->run, err);
    if (status != GS_OK) {
        machine_destroy(machine);
        return status;
    }
    machine->run->deadline = INFINITY;
    atomic_store(&machine->run->next_ticket, machine->run->block_count);
    machine->threads_per_block = (u32)dim3_volume(launch->block);
    machine->thread_count = (u32)machine->run->block_count * machine->threads_per_block;
    machine->threads = NEW_ARRAY(Thread, machine->thread_count);
    *out = machine;
    return GS_OK;
}

static void discard_blocks(Machine *machine) {
    Worker *worker = machine->run->workers;
    FOR_EACH(block, &machine->blocks)
        block_destroy(*block);
    FOR_EACH(frame, &worker->frames)
        free(*frame);
    memset(worker->spare_frames, 0, machine->kernel->program->function_count * sizeof(Frame *));
    machine->blocks.count = worker->frames.count = machine->held.count = machine->run->output.count = 0;
    machine->faulted = NULL;
}

void machine_rewind(Machine *machine) {
    old_values_restore(&machine->old_values);
    if (machine->blocks.count)
        discard_blocks(machine);
}

void machine_destroy(Machine *machine) {
    if (!machine)
        return;
    machine_rewind(machine);
    run_destroy(machine->run);
    kernel_destroy(machine->kernel);
    VEC_FREE(&machine->blocks);
    VEC_FREE(&machine->held);
    VEC_FREE(&machine->old_values);
    free(machine->threads);
    free(machine);
}

Run *machine_run(const Machine *machine) {
    return machine->run;
}

static void run_block(Machine *machine, Block *block) {
    if (machine->faulted || budget_exhausted(&machine->budget) || block->state == BLOCK_ENDED)
        return;
    femode_t callers;
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    if (block_run(block) == BLOCK_FAULTED)
        machine->faulted = block;
    fesetmode(&callers);
}

static void add_block(Machine *machine) {
    Block *block = block_create(machine->run->workers);
    if (!block)
        abort(); /* as for all memory that a stated limit bounds */
    block_start(block, machine->blocks.count);
    VEC_PUSH(&machine->blocks, block);
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        FOR_EACH_BIT(lane, warp->launched) {
            Thread *thread = warp_threads(machine, warp) + lane;
            *thread = (Thread){.warp = warp, .number = (u32)(thread - machine->threads), .lane = lane};
        }
        machine->budget.spent += COST_OF_A_WARP + bit_count(warp->launched);
    }
}

void machine_start(Machine *machine, const Driver *driver, void *context) {
    machine_rewind(machine);
    observe(machine, driver);
    machine->context = context;
    while (machine->blocks.count < machine->run->block_count)
        add_block(machine);
    machine_nudge(machine);
}

void machine_step(Machine *machine, u32 index) {
    Thread *thread = machine->released = machine->held.items[index];
    machine->held.items[index] = machine->held.items[--machine->held.count];
    paths_release(thread->warp, 1U << thread->lane);
    Block *block = thread->warp->block;
    u32 polling = block->polling & ~block->ready; /* these must not take the released lane's turn */
    block->polling = 0;
    run_block(machine, block);
    block->polling |= polling & block->alive;
    machine->released = NULL;
}

void machine_nudge(Machine *machine) {
    FOR_EACH(block, &machine->blocks)
        run_block(machine, *block);
}

bool machine_has_ended(const Machine *machine) {
    FOR_EACH(block, &machine->blocks)
        if ((*block)->state != BLOCK_ENDED)
            return false;
    return true;
}

static Finding take_last(Findings *findings) {
    return findings->items[--findings->count];
}

static void park_blocks(Machine *machine) {
    FOR_EACH(block, &machine->blocks)
        if ((*block)->state != BLOCK_ENDED)
            VEC_PUSH(&machine->run->parked, *block);
}

Finding machine_explain(Machine *machine) {
    if (machine->faulted)
        return take_last(&machine->faulted->fault);
    park_blocks(machine);
    describe_unfinished(machine->run, FINDING_DEADLOCK);
    machine->run->parked.count = 0;
    return take_last(&machine->run->result.findings);
}

void machine_hand_over(Machine *machine) {
    Run *run = machine->run;
    if (machine->faulted) {
        VEC_PUSH(&run->result.findings, take_last(&machine->faulted->fault));
        run->result.faulted = run->finished = true;
    }
    FOR_EACH(thread, &machine->held)
        paths_wake((*thread)->warp, PATH_HELD, ALL_LANES);
    FOR_EACH(thread, &machine->held)
        if (!(*thread)->warp->op)
            paths_release((*thread)->warp, 0);
    park_blocks(machine);
    FOR_EACH(block, &machine->blocks)
        if ((*block)->state == BLOCK_ENDED)
            block_destroy(*block);
    machine->blocks.count = machine->held.count = machine->old_values.count = 0;
    observe(machine, NULL);
}
