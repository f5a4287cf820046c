/* Says what a race is between, why nothing orders it, and what usually mends it. */
#include "sim/check/race.h"

#include <string.h>

typedef struct {
    const char *parties, *reason, *fix;
} Explanation;

typedef enum {
    CAUSE_TRANSFER,
    CAUSE_STREAMS,
    CAUSE_SCOPE,
    CAUSE_WIDTHS,
    CAUSE_NO_ACQUIRE,
    CAUSE_BLOCKS,
    CAUSE_WARPS,
    CAUSE_LANES,
} Cause;

static const Explanation explanations[] = {
    [CAUSE_TRANSFER] = {"two streams", "no event or synchronisation orders the transfer with the other access",
                        "Put both in one stream, or order them with cudaEventRecord and cudaStreamWaitEvent."},
    [CAUSE_STREAMS] = {"two launches", "they are in different streams, and no event or synchronisation orders them",
                       "Put both in one stream, or order them with cudaEventRecord and cudaStreamWaitEvent."},
    [CAUSE_SCOPE] = {"threads of different blocks", "an atomic with block scope is atomic only within its own block",
                     "Use an atomic with device scope, such as atomicAdd in place of atomicAdd_block."},
    [CAUSE_WIDTHS] = {"two threads", "atomic accesses of different sizes are not atomic with each other",
                      "Access the location with one size throughout."},
    [CAUSE_NO_ACQUIRE] = {"two threads",
                          "the first was released through a flag, but no fence follows the read of that flag",
                          "Call __threadfence() after reading the flag, or read it with memory_order_acquire."},
    [CAUSE_BLOCKS] = {"threads of different blocks", "blocks run in any order, and __syncthreads() orders only one",
                      "Split the kernel in two, or write to a second array. To hand data over through a flag or a "
                      "lock, call __threadfence() before setting it and after reading it."},
    [CAUSE_WARPS] = {"threads of different warps", "no barrier of their block lies between the accesses",
                     "Put __syncthreads() between the accesses, where every thread of the block reaches it."},
    [CAUSE_LANES] = {"threads of one warp", "a warp's threads need not run in step, and no barrier lies between",
                     "Read into a register, call __syncwarp() or __syncthreads(), and only then write."},
};

static Cause cause_of(const Race *race) {
    const Racer *earlier = &race->earlier, *later = &race->later;
    const Stint *first = earlier->event.stint, *second = later->event.stint;
    if (!first->operation->plan || !race->visit)
        return CAUSE_TRANSFER;
    if (race->kind == FINDING_DATA_RACE && earlier->class.strong && later->class.strong)
        return earlier->class.width == later->class.width ? CAUSE_SCOPE : CAUSE_WIDTHS;
    if (sync_lacks_only_fence(earlier->event, race->visit->block, later->event.thread))
        return CAUSE_NO_ACQUIRE;
    if (first->operation != second->operation)
        return CAUSE_STREAMS;
    if (first->block_id != second->block_id)
        return CAUSE_BLOCKS;
    return earlier->event.thread / WARP_SIZE == later->event.thread / WARP_SIZE ? CAUSE_LANES : CAUSE_WARPS;
}

static const SourceLine *racer_line(const Racer *racer) {
    const Plan *plan = racer->event.stint->operation->plan;
    return plan ? &plan->lines[plan->sites.items[racer->site].line] : NULL;
}

static void add_racer(Finding *finding, const Race *race, const Racer *racer, const char *element) {
    const Stint *stint = racer->event.stint;
    const Operation *operation = stint->operation;
    const char *verb = access_verb(racer->class);
    if (!operation->plan && operation->kind == TRANSFER_FREE)
        return add_transfer_place(finding, operation, must_strdup("frees the memory"));
    if (!operation->plan)
        return add_transfer_place(
            finding, operation,
            must_format("this %s %s %s", operation->kind == TRANSFER_COPY ? "copy" : "memset", verb, element));
    bool apart = race->earlier.event.stint->operation != race->later.event.stint->operation;
    add_thread_place(finding, racer_line(racer), dim3_position(operation->grid, stint->block_number),
                     dim3_position(operation->block, racer->event.thread),
                     must_format("%s %s%s%s", verb, element, apart ? " in " : "", apart ? operation->plan->name : ""));
}

static char *fix_for(const Race *race, Cause cause) {
    bool one_line = racer_line(&race->earlier) == racer_line(&race->later) && cause >= CAUSE_BLOCKS;
    if (race->same_value)
        return must_strdup("The result is the same in any order, but the race is still undefined. Let one thread "
                           "store the value, or store it atomically.");
    if (one_line && race->earlier.class.writes && race->later.class.writes)
        return must_strdup("If each thread should have an element of its own, check the index. If they should all "
                           "add to one, use an atomic such as atomicAdd.");
    return must_format("%s%s", explanations[cause].fix,
                       one_line ? " If several threads update one element, use an atomic such as atomicAdd." : "");
}

static void describe(Finding *finding, const Race *race) {
    const Racer *earlier = &race->earlier, *later = &race->later;
    const Allocation *allocation = race->shadow->allocation;
    const Warp *warp = race->visit ? race->visit->warp : NULL;
    u64 address = race->offset + (allocation ? allocation->address : warp ? warp->shared.start : 0);
    u32 width = race->visit ? later->class.width : earlier->class.width;
    char *element = name_element(warp ? warp->block->worker->run : NULL, allocation,
                                 allocation ? SPACE_GLOBAL : SPACE_SHARED, address, width);
    Cause cause = cause_of(race);
    const char *conflict = race->same_value                               ? "write the same value to"
                           : earlier->class.writes && later->class.writes ? "both write"
                                                                          : "read and write";
    if (race->kind == FINDING_USE_AFTER_FREE)
        finding->message = must_strdup("memory is freed in one stream while another may still be using it");
    else
        finding->message = must_format("%s %s %s%s: %s", explanations[cause].parties, conflict, element,
                                       race->kind == FINDING_VOLATILE_RACE ? ", which volatile does not make safe" : "",
                                       explanations[cause].reason);
    finding->hint = fix_for(race, cause);
    finding->address = allocation ? address : 0;

    /* By line, so that the pair is the same finding whichever came first. */
    bool swapped = !racer_line(earlier) || (racer_line(later) && racer_line(later)->line < racer_line(earlier)->line);
    add_racer(finding, race, swapped ? later : earlier, element);
    add_racer(finding, race, swapped ? earlier : later, element);
    free(element);
}

/* A harmful example takes the place of one that stores the same value. */
void race_report(const Race *race) {
    Finding *finding = case_count(race->later.event.stint->operation, race->kind, racer_line(&race->earlier),
                                  racer_line(&race->later), !race->same_value, 1);
    if (finding)
        describe(finding, race);
}
