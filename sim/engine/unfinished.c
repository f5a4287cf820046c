/* Says where the threads of a deadlocked or timed-out launch are, and what they wait for. */
#include "sim/engine/fault.h"

#include <inttypes.h>

enum { MAX_STOPS = 12 };

/* The threads that are at one line for one reason. */
typedef struct {
    const Insn *insn;
    PathState state;
    u64 threads;
    Dim3 block, thread; /* the first of them */
} Stop;

typedef VEC(Stop) Stops;

static void add_path(Stops *stops, const Warp *warp, Path path) {
    bool behind_its_cause = path.state == PATH_AT_BARRIER || path.state == PATH_POLLING;
    const Insn *insn = op_detail(warp, path.op - behind_its_cause)->insn;
    FOR_EACH(stop, stops) {
        if (stop->state == path.state && stop->insn->line == insn->line) {
            stop->threads += bit_count(path.lanes);
            return;
        }
    }
    VEC_PUSH(stops, (Stop){insn, path.state, bit_count(path.lanes), warp->block->index,
                           warp_thread(warp, lowest_bit(path.lanes))});
}

static void add_block(Stops *stops, const Block *block) {
    FOR_EACH_BIT(index, block->alive) {
        const Warp *warp = &block->warps[index];
        bool running = block->state == BLOCK_PAUSED && block->paused == warp;
        PathState state =
            running || (block->ready | block->yielded | block->lined_up | block->awaiting_turn) >> index & 1
                ? PATH_READY
                : PATH_AT_BARRIER;
        if (warp->op)
            add_path(stops, warp, (Path){warp->op, warp->frame, warp->lanes, state});
        for (u32 i = warp->path_count; i-- > 0;)
            add_path(stops, warp, warp->paths[i]);
    }
}

/* What causes a wait is listed before the waits that follow from it. */
static void add_places(Finding *finding, const Program *program, const Stops *stops) {
    static const struct {
        PathState state;
        const char *doing;
    } reasons[] = {
        {PATH_POLLING, "in a loop, waiting for a value to change"},
        {PATH_HELD, "in a loop, waiting for a value to change"},
        {PATH_MEETING, "waiting for the other lanes that the mask names"},
        {PATH_AT_BARRIER, "at a barrier, waiting for the rest of the block"},
        {PATH_READY, "here"},
    };
    for (u32 i = 0; i < COUNT_OF(reasons); i++)
        FOR_EACH(stop, stops)
            if (stop->state == reasons[i].state && finding->places.count < MAX_STOPS)
                finding_add_thread(finding, program, stop->insn, stop->block, stop->thread)->role =
                    must_format("%" PRIu64 " %s %s", stop->threads, stop->threads == 1 ? "thread is" : "threads are",
                                reasons[i].doing);
}

void describe_unfinished(Run *run, FindingKind why) {
    Stops stops = {0};
    u64 under_way = 0;
    FOR_EACH(block, &run->parked) {
        under_way += *block != NULL;
        if (*block)
            add_block(&stops, *block);
    }
    /* In a deadlock, blocks that started early on other host threads have not started as far as the GPU goes. */
    u64 unstarted = run->block_count - MIN(run->block_count, atomic_load(&run->next_ticket));
    for (const Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        bool shown = worker->block_started && why != FINDING_DEADLOCK;
        unstarted += worker->ticket_end - worker->ticket - shown;
        under_way += shown;
        if (shown)
            add_block(&stops, worker->block);
    }
    const char *what = why == FINDING_DEADLOCK ? "no thread can go on, and nothing is left that could release one"
                                               : "the kernel was still running when its time was up";
    Finding *finding = findings_add(&run->result.findings, why, "%s (%" PRIu64 " of %" PRIu64 " blocks unfinished)",
                                    what, under_way + unstarted, run->block_count);
    if (why == FINDING_DEADLOCK && unstarted)
        finding->hint =
            must_format("Only %" PRIu64 " of these blocks fit on the GPU at once, so a block can't wait for "
                        "one that starts later. Launch fewer blocks, or split the kernel in two.",
                        run->resident_limit);
    add_places(finding, run->kernel->program, &stops);
    VEC_FREE(&stops);
}
