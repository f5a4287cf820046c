/* The launches and transfers that later ones could still race with, and which block ran when. */
#include "sim/check/state.h"

#include <string.h>

/* Past either, the oldest count as having happened before all that follows. */
enum { MAX_OPERATIONS = 1024, MAX_STINTS = 1 << 20 };

static bool includes(Frontier frontier, const Operation *operation) {
    return operation->timeline < frontier.count && operation->tick <= frontier.ticks[operation->timeline];
}

bool operation_precedes(const Operation *earlier, const Operation *later) {
    return earlier->start < later->horizon || includes((Frontier){later->before.items, later->before.count}, earlier) ||
           (earlier->timeline == later->timeline && earlier->start < later->start);
}

static void operation_destroy(Operation *operation) {
    if (!operation)
        return;
    VEC_FREE(&operation->before);
    free(operation->origin);
    free(operation);
}

/* The index of the last stint that starts at or before `time`. */
static u32 find_stint(const Checker *checker, u64 time) {
    u32 low = 0, high = checker->stints.count;
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        if (checker->stints.items[middle].start <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The time must not be retired. */
const Stint *history_stint(Checker *checker, u64 time) {
    const Stint *stints = checker->stints.items;
    u32 at = checker->last_stint, count = checker->stints.count;
    if (at >= count || time < stints[at].start || (at + 1 < count && time >= stints[at + 1].start))
        at = checker->last_stint = find_stint(checker, time);
    return &stints[at];
}

void history_add_stint(Checker *checker, Operation *operation, u64 block_id, u64 block_number) {
    if (checker->stints.count && checker->now > operation->start + 1 &&
        VEC_LAST(&checker->stints).operation != operation)
        operation->interleaved = true;
    VEC_PUSH(&checker->stints, (Stint){checker->now, block_id, block_number, operation});
}

static bool may_retire(const Checker *checker, u32 index, const Frontier *settled) {
    const Operation *operation = checker->operations.items[index];
    return operation->ended &&
           (!settled || includes(*settled, operation) || checker->operations.count - index >= MAX_OPERATIONS ||
            checker->stints.count - find_stint(checker, operation->start) > MAX_STINTS);
}

/* An operation stays until its last stint is retired too. `settled` is NULL for all. */
static void retire(Checker *checker, const Frontier *settled) {
    u32 count = 0;
    while (count < checker->operations.count && may_retire(checker, count, settled))
        count++;
    bool all = count == checker->operations.count;
    checker->retired = MAX(checker->retired, all ? checker->now + 1 : checker->operations.items[count]->start);
    u32 gone = 0;
    for (; gone < count && checker->operations.items[gone]->finish < checker->retired; gone++)
        operation_destroy(checker->operations.items[gone]);
    if (!gone)
        return;
    checker->operations.count -= gone;
    memmove(checker->operations.items, checker->operations.items + gone,
            checker->operations.count * sizeof(Operation *));
    u32 stale = all ? checker->stints.count : find_stint(checker, checker->retired);
    if (stale && stale >= checker->stints.count / 2) {
        checker->stints.count -= stale;
        memmove(checker->stints.items, checker->stints.items + stale, checker->stints.count * sizeof(Stint));
    }
    if (all)
        channels_free(&checker->channels);
}

void checker_set_precedence(Checker *checker, const Precedence *precedence) {
    operation_destroy(checker->next);
    Operation *operation = checker->next = NEW(Operation);
    operation->timeline = precedence->timeline;
    operation->tick = precedence->tick;
    for (u32 i = 0; i < precedence->before.count; i++)
        VEC_PUSH(&operation->before, precedence->before.ticks[i]);
    retire(checker, &precedence->settled);
}

Operation *history_begin(Checker *checker) {
    if (!checker->next)
        retire(checker, NULL);
    Operation *operation = checker->next ? checker->next : NEW(Operation);
    checker->next = NULL;
    checker->running = NULL;
    operation->start = tick(checker);
    u64 horizon = operation->start;
    FOR_EACH(other, &checker->operations)
        if (!operation_precedes(*other, operation))
            horizon = MIN(horizon, (*other)->start);
    operation->horizon = MAX(horizon, checker->retired);
    VEC_PUSH(&checker->operations, operation);
    return operation;
}

void history_free(Checker *checker) {
    FOR_EACH(operation, &checker->operations)
        operation_destroy(*operation);
    operation_destroy(checker->next);
    VEC_FREE(&checker->operations);
    VEC_FREE(&checker->stints);
}
