/* Finds the minimal hitting sets of an audit's needs. */
#include "sim/check/barriers.h"

enum { MAX_SEARCH_STEPS = 1 << 16 };

typedef struct {
    const Audit *audit;
    BarrierSet usable;
    BarrierChoices *choices;
    u32 steps;
} Search;

#define FOR_EACH_MEMBER(index, set)                                                                          \
    for (u64 index##_left = (set), index = 0; index##_left && (index = __builtin_ctzll(index##_left), true); \
         index##_left &= index##_left - 1)

const Need *audit_need_of(const Audit *audit, BarrierSet set, u32 barrier) {
    FOR_EACH(need, &audit->needs)
        if ((need->between & set) == (BarrierSet)1 << barrier)
            return need;
    return NULL;
}

static bool is_minimal(const Audit *audit, BarrierSet set) {
    FOR_EACH_MEMBER(index, set)
        if (!audit_need_of(audit, set, (u32)index))
            return false;
    return true;
}

static BarrierChoice choice_of(const Audit *audit, BarrierSet set) {
    BarrierChoice choice = {.members = set};
    FOR_EACH_MEMBER(index, set) {
        choice.arrivals += audit->barriers.items[index].arrivals;
        choice.in_loops += audit->barriers.items[index].in_loop;
    }
    return choice;
}

/* Each set is reached once: a branch leaves out the barriers that earlier branches took. */
static void extend(Search *search, BarrierSet set, BarrierSet left_out) {
    if (++search->steps > MAX_SEARCH_STEPS || !is_minimal(search->audit, set))
        return;
    FOR_EACH(need, &search->audit->needs) {
        if (need->between & set || !(need->between & search->usable))
            continue;
        FOR_EACH_MEMBER(index, need->between & search->usable & ~left_out) {
            extend(search, set | (BarrierSet)1 << index, left_out);
            left_out |= (BarrierSet)1 << index;
        }
        return;
    }
    VEC_PUSH(search->choices, choice_of(search->audit, set));
}

static int compare_choices(const void *left, const void *right) {
    const BarrierChoice *a = left, *b = right;
    if (a->arrivals != b->arrivals)
        return a->arrivals < b->arrivals ? -1 : 1;
    if (a->in_loops != b->in_loops)
        return a->in_loops < b->in_loops ? -1 : 1;
    return (a->members > b->members) - (a->members < b->members);
}

bool audit_choose(const Audit *audit, BarrierChoices *choices) {
    Search search = {.audit = audit, .choices = choices};
    for (u32 i = 0; i < audit->barriers.count; i++)
        search.usable |= (BarrierSet)!audit->barriers.items[i].diverges << i;
    extend(&search, 0, 0);
    if (choices->count)
        qsort(choices->items, choices->count, sizeof *choices->items, compare_choices);
    return search.steps <= MAX_SEARCH_STEPS;
}
