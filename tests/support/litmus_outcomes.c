#include "tests/support/litmus.h"

#include <string.h>

bool litmus_has(const LitmusOutcomes *outcomes, const void *outcome) {
    FOR_EACH(known, outcomes)
        if (memcmp(known, outcome, sizeof *known) == 0)
            return true;
    return false;
}

static void add_outcome(LitmusOutcomes *outcomes, const Litmus *litmus, LitmusOutcome outcome) {
    for (u32 i = 0; i < litmus->count; i++)
        if (litmus->statements[i].discards)
            outcome.words[LITMUS_VARIABLES + i] = 0;
    if (!litmus_has(outcomes, &outcome))
        VEC_PUSH(outcomes, outcome);
}

static bool same_block(const Litmus *litmus, u32 a, u32 b) {
    return litmus->statements[a].thread / litmus->threads_per_block ==
           litmus->statements[b].thread / litmus->threads_per_block;
}

static bool in_program_order(const Litmus *litmus, u32 a, u32 b) {
    return a < b && litmus->statements[a].thread == litmus->statements[b].thread;
}

/* `read` holds what each statement has read. */
static bool is_skipped(const Statement *statement, const u32 *read) {
    return statement->use == USES_AS_GUARD && !read[statement->used];
}

static u32 value_written(const Litmus *litmus, u32 i, const u32 *read) {
    const Statement *statement = &litmus->statements[i];
    if (statement->doing == DO_COMPARE_AND_SWAP && read[i])
        return read[i];
    return statement->constant + (statement->doing == DO_ADD         ? read[i]
                                  : statement->use == USES_AS_ADDEND ? read[statement->used]
                                                                     : 0);
}

/* ---- Interleavings */

static bool can_run(const Litmus *litmus, u32 i, u32 done) {
    for (u32 other = 0; other < litmus->count; other++) {
        if (done >> other & 1)
            continue;
        if (in_program_order(litmus, other, i))
            return false;
        for (u32 barrier = 0; barrier < litmus->count && litmus->statements[i].doing == DO_BARRIER; barrier++)
            if (litmus->statements[barrier].doing == DO_BARRIER && same_block(litmus, barrier, i) &&
                in_program_order(litmus, other, barrier))
                return false;
    }
    return !(done >> i & 1);
}

static void interleave(const Litmus *litmus, u32 done, LitmusOutcome state, LitmusOutcomes *outcomes) {
    if (bit_count(done) == litmus->count)
        add_outcome(outcomes, litmus, state);
    for (u32 i = 0; i < litmus->count; i++) {
        const Statement *statement = &litmus->statements[i];
        LitmusOutcome next = state;
        u32 *variable = &next.words[statement->variable], *read = next.words + LITMUS_VARIABLES;
        if (!can_run(litmus, i, done) || (statement->doing == DO_AWAIT && !*variable))
            continue;
        if (statement_reads(statement))
            read[i] = *variable;
        if (statement_writes(statement) && !is_skipped(statement, read))
            *variable = value_written(litmus, i, read);
        interleave(litmus, done | 1U << i, next, outcomes);
    }
}

/* ---- The PTX model: every choice of sources, order of fences and order of writes, against the manual's axioms.
 * Statement i is the events 2i, which reads, and 2i + 1, which writes or is the fence or barrier. */

enum { EVENTS = 2 * LITMUS_STATEMENTS, INITIAL = LITMUS_STATEMENTS };

typedef struct {
    u32 after[EVENTS];
} Relation;

#define FOR_PAIRS(a, b)                  \
    for (u32 a = 0; (a) < EVENTS; (a)++) \
        for (u32 b = 0; (b) < EVENTS; (b)++)

static bool holds(const Relation *relation, u32 a, u32 b) {
    return relation->after[a] >> b & 1;
}

static Relation either(Relation first, Relation second) {
    for (u32 a = 0; a < EVENTS; a++)
        first.after[a] |= second.after[a];
    return first;
}

static Relation then(Relation first, Relation second) {
    Relation both = {0};
    for (u32 a = 0; a < EVENTS; a++)
        FOR_EACH_BIT(b, first.after[a])
            both.after[a] |= second.after[b];
    return both;
}

static Relation transitive(Relation relation) {
    FOR_PAIRS(via, a)
        relation.after[a] |= holds(&relation, a, via) ? relation.after[via] : 0;
    return relation;
}

static bool is_irreflexive(Relation relation) {
    for (u32 a = 0; a < EVENTS; a++)
        if (holds(&relation, a, a))
            return false;
    return true;
}

typedef struct {
    const Litmus *litmus;
    LitmusOutcomes *outcomes;
    u32 source[LITMUS_STATEMENTS], read[LITMUS_STATEMENTS];
    u32 reads, writes, fences; /* the events that happen */
    Relation program, strong, reads_from, observation, cause;
} Candidate;

static const Statement *statement_of(const Candidate *candidate, u32 event) {
    return &candidate->litmus->statements[event / 2];
}

static u32 accesses_to(const Candidate *candidate, u32 events, u32 variable) {
    FOR_EACH_BIT(event, events)
        events ^= (u32)(statement_of(candidate, event)->variable != variable) << event;
    return events;
}

static bool breaks_axioms(const Candidate *candidate, u32 variable, const Relation *coherence) {
    u32 writes = accesses_to(candidate, candidate->writes, variable);
    FOR_EACH_BIT(write, writes) {
        if (candidate->cause.after[write] & writes & ~coherence->after[write])
            return true; /* Coherence */
        FOR_EACH_BIT(read, accesses_to(candidate, candidate->reads, variable)) {
            u32 source = candidate->source[read / 2];
            if (source != INITIAL && !holds(coherence, 2 * source + 1, write))
                continue;
            if (holds(&candidate->cause, write, read))
                return true; /* Causality */
            if (holds(&candidate->strong, read, write) && holds(coherence, write, read + 1))
                return true; /* Atomicity */
        }
    }
    return false;
}

/* Tries each way to order the pairs of `events` from `pair` on. Morally strong ones must be ordered, and others may. */
static void each_order(Candidate *candidate, u32 events, u32 pair, Relation order, u32 *context,
                       void (*visit)(Candidate *candidate, u32 events, Relation order, u32 *context)) {
    for (; pair < EVENTS * EVENTS; pair++) {
        u32 a = pair / EVENTS, b = pair % EVENTS;
        if (a >= b || !(events >> a & events >> b & 1) ||
            (candidate->fences >> a & 1 && !holds(&candidate->strong, a, b)))
            continue;
        Relation forward = order, backward = order;
        forward.after[a] |= 1U << b;
        backward.after[b] |= 1U << a;
        each_order(candidate, events, pair + 1, forward, context, visit);
        each_order(candidate, events, pair + 1, backward, context, visit);
        if (holds(&candidate->strong, a, b))
            return;
    }
    order = transitive(order);
    if (is_irreflexive(order))
        visit(candidate, events, order, context);
}

/* Collects the writes that can be last. */
static void try_coherence(Candidate *candidate, u32 writes, Relation coherence, u32 *last) {
    if (!breaks_axioms(candidate, statement_of(candidate, lowest_bit(writes))->variable, &coherence))
        FOR_EACH_BIT(write, writes)
            *last |= (u32)!coherence.after[write] << write;
}

static bool is_pattern(const Candidate *candidate, u32 access, u32 end, bool releases) {
    const Statement *own = statement_of(candidate, access), *other = statement_of(candidate, end);
    u32 same_kind = accesses_to(candidate, releases ? candidate->writes : candidate->reads, own->variable);
    bool in_order = releases ? holds(&candidate->program, end, access) : holds(&candidate->program, access, end);
    return same_kind >> access & 1 && own->order != ORDER_WEAK && (same_kind | candidate->fences) >> end & 1 &&
           (end == access || in_order) &&
           (other->order >= ORDER_ACQ_REL || other->order == (releases ? ORDER_RELEASE : ORDER_ACQUIRE));
}

static Relation synchronises_with(const Candidate *candidate) {
    Relation release = {0}, acquire = {0};
    FOR_PAIRS(a, b) {
        release.after[a] |= (u32)is_pattern(candidate, b, a, true) << b;
        acquire.after[a] |= (u32)is_pattern(candidate, a, b, false) << b;
    }
    Relation sync = then(then(release, candidate->observation), acquire);
    for (u32 a = 0; a < EVENTS; a++)
        sync.after[a] &= candidate->strong.after[a];
    FOR_PAIRS(a, b)
        if (a % 2 && b / 2 < candidate->litmus->count && statement_of(candidate, a)->doing == DO_BARRIER &&
            same_block(candidate->litmus, a / 2, b / 2) && statement_of(candidate, b)->doing == DO_BARRIER && b % 2)
            sync.after[a] |= candidate->program.after[b];
    return sync;
}

static void try_fence_order(Candidate *candidate, u32 fences UNUSED, Relation order, u32 *context UNUSED) {
    Relation base = transitive(either(either(candidate->program, order), synchronises_with(candidate)));
    candidate->cause = either(base, then(candidate->observation, base));
    if (!is_irreflexive(base) || !is_irreflexive(then(candidate->reads_from, candidate->cause)))
        return; /* Fence-SC and Causality */
    u32 last[LITMUS_VARIABLES] = {0};
    for (u32 variable = 0; variable < LITMUS_VARIABLES; variable++) {
        u32 writes = accesses_to(candidate, candidate->writes, variable);
        if (writes)
            each_order(candidate, writes, 0, (Relation){0}, &last[variable], try_coherence);
        else
            last[variable] = 1U << 2 * INITIAL;
    }
    LitmusOutcome outcome;
    memcpy(outcome.words + LITMUS_VARIABLES, candidate->read, sizeof candidate->read);
    FOR_EACH_BIT(x, last[0]) {
        FOR_EACH_BIT(y, last[1]) {
            outcome.words[0] = x / 2 == INITIAL ? 0 : value_written(candidate->litmus, x / 2, candidate->read);
            outcome.words[1] = y / 2 == INITIAL ? 0 : value_written(candidate->litmus, y / 2, candidate->read);
            add_outcome(candidate->outcomes, candidate->litmus, outcome);
        }
    }
}

/* False if a value would come out of thin air, from a store that is skipped, or not end a wait. */
static bool find_values(Candidate *candidate) {
    const Litmus *litmus = candidate->litmus;
    Relation flow = candidate->reads_from;
    for (u32 i = 0; i < litmus->count; i++) {
        const Statement *statement = &litmus->statements[i];
        flow.after[2 * statement->used] |= (u32)(statement->use != USES_NOTHING) << (2 * i + 1);
        flow.after[2 * i] |= (u32)(statement->doing == DO_ADD || statement->doing == DO_COMPARE_AND_SWAP)
                             << (2 * i + 1);
        flow.after[2 * i] |= statement->doing == DO_AWAIT ? candidate->program.after[2 * i] : 0;
    }
    bool possible = is_irreflexive(transitive(flow));
    for (u32 round = 0; possible && round < litmus->count; round++)
        for (u32 i = 0; i < litmus->count; i++)
            candidate->read[i] =
                candidate->source[i] == INITIAL ? 0 : value_written(litmus, candidate->source[i], candidate->read);
    for (u32 i = 0; i < litmus->count; i++) {
        const Statement *statement = &litmus->statements[i];
        possible &= statement->doing != DO_AWAIT || candidate->read[i];
        if (is_skipped(statement, candidate->read)) {
            possible &= !candidate->reads_from.after[2 * i + 1];
            candidate->writes &= ~(2U << 2 * i);
        }
    }
    return possible;
}

static void try_sources(Candidate candidate, u32 i) {
    const Litmus *litmus = candidate.litmus;
    if (i < litmus->count) {
        candidate.source[i] = INITIAL;
        try_sources(candidate, i + 1);
        u32 writes = accesses_to(&candidate, candidate.writes, litmus->statements[i].variable);
        FOR_EACH_BIT(write, candidate.reads >> 2 * i & 1 ? writes & ~candidate.program.after[2 * i] : 0) {
            Candidate next = candidate;
            next.source[i] = write / 2;
            next.reads_from.after[write] |= 1U << 2 * i;
            try_sources(next, i + 1);
        }
        return;
    }
    if (!find_values(&candidate))
        return;
    Relation observed = {0}, atomics = {0};
    u32 sc_fences = 0;
    for (u32 a = 0; a < 2 * litmus->count; a++) {
        observed.after[a] = candidate.reads_from.after[a] & candidate.strong.after[a];
        atomics.after[a] = candidate.reads >> a & 1 ? candidate.writes & 2U << a : 0;
        sc_fences |= statement_of(&candidate, a)->order == ORDER_SC ? candidate.fences & 1U << a : 0;
    }
    candidate.observation = either(observed, then(transitive(then(observed, atomics)), observed));
    each_order(&candidate, sc_fences, 0, (Relation){0}, NULL, try_fence_order);
}

static bool includes(const Litmus *litmus, u32 a, u32 b) {
    const Statement *statement = &litmus->statements[a];
    return statement->order != ORDER_WEAK && (statement->scope == SCOPE_DEVICE || same_block(litmus, a, b));
}

LitmusOutcomes litmus_outcomes(const Litmus *litmus, MemoryModel model) {
    LitmusOutcomes outcomes = {0};
    if (model == MODEL_SC) {
        interleave(litmus, 0, (LitmusOutcome){0}, &outcomes);
        return outcomes;
    }
    Candidate candidate = {.litmus = litmus, .outcomes = &outcomes};
    for (u32 a = 0; a < 2 * litmus->count; a++) {
        const Statement *statement = statement_of(&candidate, a);
        candidate.reads |= (u32)(a % 2 == 0 && statement_reads(statement)) << a;
        candidate.writes |= (u32)(a % 2 && statement_writes(statement)) << a;
        candidate.fences |= (u32)(a % 2 && statement->doing == DO_FENCE) << a;
        for (u32 b = 0; b < 2 * litmus->count; b++) {
            bool same_thread = statement->thread == statement_of(&candidate, b)->thread;
            candidate.program.after[a] |= (u32)(same_thread && a < b) << b;
            candidate.strong.after[a] |=
                (u32)(same_thread || (includes(litmus, a / 2, b / 2) && includes(litmus, b / 2, a / 2))) << b;
        }
    }
    try_sources(candidate, 0);
    return outcomes;
}
