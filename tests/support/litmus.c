#include "tests/support/litmus.h"

#include <stdio.h>

enum { MOST_WRITES = 4 }; /* to one variable */

static u32 below(u64 *seed, u32 limit) {
    return (u32)(next_random(seed) % limit);
}

static MemoryOrder random_order(u64 *seed, const Statement *statement, bool all_relaxed) {
    if (statement->doing == DO_FENCE)
        return below(seed, 2) ? ORDER_SC : ORDER_ACQ_REL;
    u32 choice = all_relaxed ? 0 : below(seed, 4);
    if (choice == 1 && (statement->doing == DO_LOAD || statement->doing == DO_STORE))
        return ORDER_WEAK;
    if (choice < 2)
        return ORDER_RELAXED;
    if (statement_reads(statement) && statement_writes(statement))
        return ORDER_ACQUIRE + below(seed, 3);
    return statement_reads(statement) ? ORDER_ACQUIRE : ORDER_RELEASE;
}

static void add_statement(Litmus *litmus, u64 *seed, u32 thread, bool all_relaxed) {
    static const Doing doings[] = {DO_LOAD,  DO_LOAD,  DO_LOAD, DO_LOAD,     DO_STORE, DO_STORE, DO_STORE,
                                   DO_STORE, DO_AWAIT, DO_ADD,  DO_EXCHANGE, DO_FENCE, DO_FENCE, DO_COMPARE_AND_SWAP};
    Statement statement = {thread, doings[below(seed, COUNT_OF(doings))], below(seed, LITMUS_VARIABLES),
                           .constant = 1 + below(seed, 3)};
    u32 writes = 0;
    for (u32 i = 0; i < litmus->count; i++) {
        const Statement *earlier = &litmus->statements[i];
        writes += statement_writes(earlier) && earlier->variable == statement.variable;
        if (earlier->thread == thread && statement_reads(earlier) && !earlier->discards) {
            statement.use = below(seed, 3);
            statement.used = i;
        }
    }
    if (writes == MOST_WRITES)
        statement.doing = DO_LOAD;
    statement.use = statement.doing == DO_STORE ? statement.use : USES_NOTHING;
    statement.discards = statement.doing == DO_ADD && below(seed, 2);
    statement.order = random_order(seed, &statement, all_relaxed);
    statement.scope = all_relaxed || below(seed, 4) ? SCOPE_DEVICE : SCOPE_BLOCK;
    litmus->statements[litmus->count++] = statement;
}

Litmus litmus_random(u64 seed) {
    Litmus litmus = {.threads = 2 + below(&seed, 5) / 2, .spacing = below(&seed, 2) ? 1 : WARP_SIZE};
    do
        litmus.threads_per_block = 1 + below(&seed, litmus.threads);
    while (litmus.threads % litmus.threads_per_block);
    litmus.in_shared_memory = litmus.threads_per_block == litmus.threads && below(&seed, 3) == 0;
    bool all_relaxed = below(&seed, 2), has_barrier = litmus.threads < 4 && below(&seed, 5) == 0;
    for (u32 thread = 0; thread < litmus.threads; thread++) {
        u32 count = MIN(LITMUS_STATEMENTS / litmus.threads, 4), barrier = has_barrier ? below(&seed, count) : count;
        count -= !has_barrier && below(&seed, 3) == 0;
        for (u32 i = 0; i < count; i++) {
            if (i == barrier)
                litmus.statements[litmus.count++] = (Statement){.thread = thread, .doing = DO_BARRIER};
            else
                add_statement(&litmus, &seed, thread, all_relaxed);
        }
    }
    return litmus;
}

static void write_statement(FILE *out, const Litmus *litmus, u32 i) {
    static const char *const orders[] = {"weak", "", "relaxed", "acquire", "release", "acq_rel", "sc"};
    static const char *const updates[] = {[DO_ADD] = "add.u32", "exch.b32", "cas.b32"};
    const Statement *statement = &litmus->statements[i];
    u32 offset = statement->variable * (u32)sizeof(u32);
    char how[32];
    snprintf(how, sizeof how, "%s%s", orders[statement->order],
             statement->order == ORDER_WEAK    ? ""
             : statement->scope == SCOPE_BLOCK ? ".cta"
                                               : ".gpu");
    if (statement->doing == DO_BARRIER)
        fprintf(out, "barrier.sync 0;\n");
    else if (statement->doing == DO_FENCE)
        fprintf(out, "fence.%s;\n", how);
    else if (statement->doing <= DO_AWAIT)
        fprintf(out, "AGAIN%u: ld.%s.u32 %%r%u, [%%rd0+%u];\n", i, how, i, offset);
    else if (statement->doing > DO_STORE)
        fprintf(out, "atom.%s.%s %%r%u, [%%rd0+%u], %s%u;\n", how, updates[statement->doing], i, offset,
                statement->doing == DO_COMPARE_AND_SWAP ? "0, " : "", statement->constant);
    else if (statement->use == USES_AS_ADDEND)
        fprintf(out, "add.u32 %%r20, %%r%u, %u; st.%s.u32 [%%rd0+%u], %%r20;\n", statement->used, statement->constant,
                how, offset);
    else
        fprintf(out, "setp.ne.u32 %%p0, %%r%u, 0; %sst.%s.u32 [%%rd0+%u], %u;\n", statement->used,
                statement->use == USES_AS_GUARD ? "@%p0 " : "", how, offset, statement->constant);
    if (statement->doing == DO_AWAIT)
        fprintf(out, "setp.eq.u32 %%p0, %%r%u, 0; @%%p0 bra AGAIN%u;\n", i, i);
    if (statement_reads(statement) && !statement->discards)
        fprintf(out, "st.u32 [%%out+%zu], %%r%u;\n", (LITMUS_VARIABLES + i) * sizeof(u32), i);
}

/* Threads that have no statements only take part in the barriers. */
char *litmus_body(const Litmus *litmus) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs(litmus->in_shared_memory ? ".shared .align 8 .b8 variables[8]; cvta.shared.u64 %rd0, variables;\n"
                                   : "mov.u64 %rd0, %out;\n",
          out);
    for (u32 thread = 0; thread < litmus->threads; thread++) {
        fprintf(out, "setp.ne.u32 %%p1, %%t, %u; @%%p1 bra NEXT%u;\n", thread * litmus->spacing, thread);
        for (u32 i = 0; i < litmus->count; i++)
            if (litmus->statements[i].thread == thread)
                write_statement(out, litmus, i);
        fprintf(out, "bra END; NEXT%u:\n", thread);
    }
    fputs("ret; END:\n", out);
    if (litmus->in_shared_memory)
        fputs("barrier.sync 1; setp.ne.u32 %p1, %t, 0; @%p1 ret;\n"
              "ld.v2.u32 {%r20, %r21}, [%rd0]; st.v2.u32 [%out], {%r20, %r21};\n",
              out);
    fputs("ret;", out);
    fclose(out);
    return text;
}
