/* Collects findings, and names the places and elements in them. */
#include "sim/check/state.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CASES = 1000 };

static Case *find_case(Operation *operation, FindingKind kind, const SourceLine *first, const SourceLine *second) {
    FOR_EACH(known, &operation->cases)
        if (known->finding.kind == kind && ((known->lines[0] == first && known->lines[1] == second) ||
                                            (known->lines[0] == second && known->lines[1] == first)))
            return known;
    return NULL;
}

Finding *case_count(Operation *operation, FindingKind kind, const SourceLine *first, const SourceLine *second,
                    u32 detail, u64 count) {
    Case *known = find_case(operation, kind, first, second);
    if (!known && operation->cases.count == MAX_CASES)
        return NULL;
    if (!known) {
        VEC_PUSH(&operation->cases, (Case){{first, second}, detail, {.kind = kind, .count = count}});
        return &VEC_LAST(&operation->cases).finding;
    }
    count = known->finding.count += count;
    if (detail <= known->detail)
        return NULL;
    finding_free(&known->finding);
    known->finding = (Finding){.kind = kind, .count = count};
    known->detail = detail;
    return &known->finding;
}

/* They go in front, as a fault comes last. */
void cases_deliver(Operation *operation, Findings *findings) {
    Findings all = {0};
    FOR_EACH(known, &operation->cases)
        VEC_PUSH(&all, known->finding);
    FOR_EACH(finding, findings)
        VEC_PUSH(&all, *finding);
    VEC_FREE(&operation->cases);
    VEC_FREE(findings);
    *findings = all;
}

void add_thread_place(Finding *finding, const SourceLine *line, Dim3 block, Dim3 thread, char *role) {
    FindingPlace *place = finding_add_place(finding, line->file, line->line);
    place->role = role;
    place->has_thread = true;
    place->block = block;
    place->thread = thread;
}

void add_lane_place(Finding *finding, const Warp *warp, const Op *op, u32 lane, char *role) {
    add_thread_place(finding, line_of(warp, op), warp->block->index, warp_thread(warp, lane), role);
}

void add_transfer_place(Finding *finding, const Operation *transfer, char *role) {
    if (transfer->origin)
        transfer->add_origin(finding, transfer->origin, role);
    free(role);
}

static char *name_in(const char *name, u64 offset, u64 size, u32 width) {
    if (strchr(name, ' '))
        return must_format("element %" PRIu64 " of %s", offset / width, name);
    return size && size <= width ? must_strdup(name) : must_format("%s[%" PRIu64 "]", name, offset / width);
}

static char *name_shared(const Program *program, u64 address, u32 width) {
    const Variable *holder = NULL;
    for (u32 i = 0; i < program->shared_variable_count; i++) {
        const Variable *variable = &program->shared_variables[i];
        if (variable->offset <= address && (!holder || variable->offset > holder->offset))
            holder = variable;
    }
    return holder ? name_in(unqualified(holder->name), address - holder->offset, holder->size, width)
                  : name_in("shared memory", address - program->shared_start, 0, width);
}

static char *name_global(const Run *run, const Allocation *allocation, u64 address, u32 width) {
    const Checker *checker = run ? run->device->observer->self : NULL;
    u64 start = address;
    const char *name = NULL;
    if (checker && checker->name_array) {
        Launch launch = run->launch;
        launch.params = run->params;
        name = checker->name_array(checker->naming_context, &launch, &start);
    }
    start = name ? start : allocation->address;
    name = name ? name : allocation->name;
    return name_in(name ? name : "an allocation", address - start,
                   allocation->kind == MEMORY_VARIABLE ? allocation->size : 0, width);
}

char *name_element(const Run *run, const Allocation *allocation, Space space, u64 address, u32 width) {
    if (space == SPACE_LOCAL)
        return must_format("byte %" PRIu64 " of the thread's local arrays", address);
    return space == SPACE_SHARED ? name_shared(run->kernel->program, address, width)
                                 : name_global(run, allocation, address, width);
}
