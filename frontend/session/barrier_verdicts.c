#include "frontend/session/barrier_verdicts.h"

enum { ALTERNATIVES_LISTED = 16 };

static json_t *place_json(SourceLine at) {
    return json_pack("{so sI}", "file", json_text(at.file), "line", (json_int_t)at.line);
}

static json_t *need_json(const Need *need) {
    json_t *accesses = json_array();
    for (u32 i = 0; i < COUNT_OF(need->accesses); i++) {
        const AuditedAccess *access = &need->accesses[i];
        json_t *place = place_json(access->at);
        json_object_update_new(place, json_pack("{ss so}", "does", access->verb, "thread", json_dim3(access->thread)));
        json_array_append_new(accesses, place);
    }
    return json_pack("{so so}", "element", json_text(need->element), "accesses", accesses);
}

static json_t *barrier_json(const Audit *audit, const BarrierChoice *best, u32 index) {
    const AuditedBarrier *barrier = &audit->barriers.items[index];
    /* A diverging barrier has a need too, if no other does its work. */
    const Need *need = best ? audit_need_of(audit, best->members | (BarrierSet)1 << index, index) : NULL;
    const char *verdict = barrier->diverges    ? "diverges"
                          : !barrier->arrivals ? "unreached"
                          : !best              ? "unknown"
                          : need               ? "required"
                                               : "redundant";
    json_t *object = place_json(barrier->at);
    json_object_update_new(object,
                           json_pack("{ss sI sb so*}", "verdict", verdict, "arrivals", (json_int_t)barrier->arrivals,
                                     "in_loop", barrier->in_loop, "prevents", need ? need_json(need) : NULL));
    return object;
}

static json_t *choice_json(const Audit *audit, const BarrierChoice *choice) {
    json_t *lines = json_array();
    for (u32 i = 0; i < audit->barriers.count; i++)
        if (choice->members >> i & 1)
            json_array_append_new(lines, json_integer(audit->barriers.items[i].at.line));
    return json_pack("{so sI}", "lines", lines, "arrivals", (json_int_t)choice->arrivals);
}

json_t *barrier_verdicts(const Audit *audit) {
    BarrierChoices choices = {0};
    const char *obstacle = audit->obstacle;
    if (!obstacle && !audit_choose(audit, &choices))
        obstacle = "too many sets of barriers would do";
    json_t *barriers = json_array(), *sets = obstacle ? NULL : json_array();
    for (u32 i = 0; i < audit->barriers.count; i++)
        json_array_append_new(barriers, barrier_json(audit, obstacle ? NULL : choices.items, i));
    for (u32 i = 0; sets && i < MIN(choices.count, 1 + ALTERNATIVES_LISTED); i++)
        json_array_append_new(sets, choice_json(audit, &choices.items[i]));
    VEC_FREE(&choices);
    return json_pack("{so so* ss*}", "barriers", barriers, "sufficient_sets", sets, "unknown_because", obstacle);
}
