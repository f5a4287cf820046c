#include "frontend/session/exploring.h"

#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/trace/watch.h"

#include <string.h>

enum { MOST_WATCHED_BYTES = 64 << 10, MOST_WITNESS_TABLES = 1000 };

typedef struct {
    const Subject *subject;
    const Program *program;
    Watch watches[MAX_WATCHES];
    u32 watch_count;
} Telling;

static bool is_listed(SourceLine line, const ExploreRequest *request) {
    const char *file = request->loads_file;
    return line.line == request->loads_line && (!*file || strcmp(path_name(line.file), path_name(file)) == 0);
}

/* For each line of the program, or NULL if none is listed that loads anything. */
static bool *list_lines(const Program *program, const ExploreRequest *request) {
    bool *listed = NEW_ARRAY(bool, program->line_count), any = false;
    for (const Function *function = program->functions; function < program->functions + program->function_count;
         function++)
        for (const Insn *insn = function->insns; insn < function->insns + function->insn_count; insn++)
            if ((insn->opcode == OP_LOAD || insn->opcode == OP_ATOMIC) && insn->access.space != SPACE_PARAM)
                any |= listed[insn->line] = is_listed(program->lines[insn->line], request);
    if (any)
        return listed;
    free(listed);
    return NULL;
}

static GsStatus resolve_watch(const Subject *subject, const char *text, Watch *watch, GsError *err) {
    return watch_resolve(subject->arrays, subject->device->memory, text, MOST_WATCHED_BYTES, watch, err);
}

GsStatus exploring_fits(const Subject *subject, const ExploreRequest *request, GsError *err) {
    Watch watch;
    for (u32 i = 0; i < request->watch_count; i++)
        if (!watch_names_array(subject->arrays, request->watched[i]))
            return resolve_watch(subject, request->watched[i], &watch, err);
    bool *listed = list_lines(kernel_program(subject->launch->kernel), request), loads = listed;
    free(listed);
    return loads || !request->loads_line ? GS_OK
                                         : gs_fail(err, GS_BAD_INPUT, "no load is on line %u", request->loads_line);
}

static char *describe_step(const Telling *telling, const WitnessStep *step) {
    static const char *const scopes[] = {"block", "cluster", "device", "system"};
    const Access *access = &step->insn->access;
    if (step->insn->opcode == OP_FENCE)
        return must_format("fence for the %s", scopes[access->scope]);
    Named named = subject_name_address(telling->subject, step->space, step->address, access->element_bytes);
    ElementText read = element_text(named.element, step->read), written = element_text(named.element, step->written);
    const char *late = step->reads_out_of_order ? ", out of order" : "", *last = step->outlasts ? ", landing last" : "";
    if (step->insn->opcode == OP_LOAD)
        return must_format("reads %s = %s%s", named.text, read.text, late);
    if (step->insn->opcode == OP_STORE)
        return must_format("writes %s = %s%s", named.text, written.text, last);
    return must_format("updates %s from %s to %s%s%s", named.text, read.text, written.text, late, last);
}

static json_t *step_json(const Telling *telling, const WitnessStep *step) {
    const Launch *launch = telling->subject->launch;
    u64 block_size = dim3_volume(launch->block);
    SourceLine at = telling->program->lines[step->insn->line];
    char *action = describe_step(telling, step);
    json_t *json = json_pack("{s:o, s:o, s:o, s:i, s:o}", "block",
                             json_dim3(dim3_position(launch->grid, step->thread / block_size)), "thread",
                             json_dim3(dim3_position(launch->block, step->thread % block_size)), "file",
                             json_text(at.file), "line", (int)at.line, "action", json_text(action));
    free(action);
    return json;
}

static json_t *witness_json(const Telling *telling, const Witness *witness, bool with_steps) {
    json_t *steps = with_steps && !witness->is_seed ? json_array() : NULL;
    for (u32 i = 0; steps && i < witness->steps.count; i++)
        json_array_append_new(steps, step_json(telling, &witness->steps.items[i]));
    return json_pack("{s:b, s:s, s:o*}", "reordered", witness->reordered, "schedule", witness->schedule, "steps",
                     steps);
}

static int compare_values(const Element *element, u64 a, u64 b) {
    f64 left = element_value(element, a), right = element_value(element, b);
    bool left_is_nan = left != left, right_is_nan = right != right;
    if (left_is_nan != right_is_nan)
        return left_is_nan - right_is_nan;
    return left < right ? -1 : left > right ? 1 : (a > b) - (a < b);
}

static int compare_outcomes(const void *left, const void *right, void *context) {
    const Telling *telling = context;
    const u8 *a = ((const Outcome *)left)->bytes, *b = ((const Outcome *)right)->bytes;
    for (const Watch *watch = telling->watches; watch < telling->watches + telling->watch_count; watch++) {
        const Element *element = watch->element;
        for (u64 i = 0; i < watch->count; i++, a += element->bytes, b += element->bytes)
            if (memcmp(a, b, element->bytes) != 0)
                return compare_values(element, element_load(element, a), element_load(element, b));
    }
    return 0;
}

static json_t *outcomes_json(Telling *telling, Exploration *exploration) {
    json_t *list = json_array();
    if (exploration->outcomes.count)
        qsort_r(exploration->outcomes.items, exploration->outcomes.count, sizeof(Outcome), compare_outcomes, telling);
    FOR_EACH(outcome, &exploration->outcomes) {
        json_t *json =
            json_pack("{s:o}", "values", watch_values_json(telling->watches, telling->watch_count, outcome->bytes));
        json_object_update_new(json,
                               witness_json(telling, &outcome->witness, json_array_size(list) < MOST_WITNESS_TABLES));
        json_array_append_new(list, json);
    }
    return list;
}

/* Values are typed by where they were read, and all are ordered as the first one's type. */
static int compare_loaded(const void *left, const void *right, void *element) {
    return compare_values(element, ((const LoadedValue *)left)->value, ((const LoadedValue *)right)->value);
}

static const Element *loaded_element(const Telling *telling, const LoadedValue *loaded) {
    return subject_name_address(telling->subject, loaded->space, loaded->address, loaded->bytes).element;
}

static json_t *loads_json(const Telling *telling, Exploration *exploration, u32 line) {
    json_t *values = json_array();
    if (exploration->loaded.count)
        qsort_r(exploration->loaded.items, exploration->loaded.count, sizeof(LoadedValue), compare_loaded,
                (void *)loaded_element(telling, exploration->loaded.items));
    FOR_EACH(loaded, &exploration->loaded)
        json_array_append_new(values, watch_value_json(loaded_element(telling, loaded), loaded->value));
    return json_pack("{s:i, s:o}", "line", (int)line, "values", values);
}

static json_t *failures_json(const Telling *telling, Exploration *exploration, Findings *findings) {
    json_t *list = json_array();
    FOR_EACH(failure, &exploration->failures) {
        json_t *json = json_pack("{s:s}", "kind", finding_kind_name(failure->finding.kind));
        json_object_update_new(json, witness_json(telling, &failure->witness, true));
        json_array_append_new(list, json);
        VEC_PUSH(findings, failure->finding);
        failure->finding = (Finding){0};
    }
    return list;
}

static json_t *watches_json(const Telling *telling) {
    json_t *list = json_array();
    for (const Watch *watch = telling->watches; watch < telling->watches + telling->watch_count; watch++)
        json_array_append_new(list, json_pack("{s:o, s:I, s:I, s:s}", "name", json_text(watch->name), "first",
                                              (json_int_t)watch->first, "count", (json_int_t)watch->count, "type",
                                              watch->element->name));
    return list;
}

static json_t *summary_json(const Telling *telling, const ExploreRequest *request, const Exploration *exploration) {
    static const char *const reasons[] = {
        [SEARCH_COMPLETE] = NULL,
        [SEARCH_OVER_BUDGET] = "the search used up its budget, which --budget raises",
        [SEARCH_TOO_MANY_ACCESSES] = "an execution has more than 256 racing accesses and fences",
        [SEARCH_TOO_MUCH_MEMORY] = "the launch uses more than 8 MiB of memory",
        [SEARCH_TOO_MANY_OUTCOMES] = "there are more outcomes or values than gpusim lists",
        [SEARCH_MIXED_SIZES] = "racing accesses differ in size, or are atomics on vectors",
        [SEARCH_BARRIER_RACE] = "more warps use a barrier than it takes, and they could pair up in other ways",
        [SEARCH_ENDLESS_LOOP] = "a loop that waits also writes or synchronises each time round, and was cut short",
    };
    const Subject *subject = telling->subject;
    return json_pack("{s:o, s:I, s:s, s:b, s:s*, s:I, s:I, s:o}", "kernel",
                     json_text(telling->program->functions[0].name), "launch", (json_int_t)subject->number, "model",
                     request->model == MODEL_SC ? "sc" : "ptx", "complete", exploration->end == SEARCH_COMPLETE,
                     "reason", reasons[exploration->end], "executions", (json_int_t)exploration->executions, "samples",
                     (json_int_t)exploration->samples, "watched", watches_json(telling));
}

GsStatus exploring_run(const Subject *subject, const ExploreRequest *request, json_t **out, Findings *findings,
                       GsError *err) {
    Telling telling = {subject, kernel_program(subject->launch->kernel), .watch_count = request->watch_count};
    WatchedBytes watched[MAX_WATCHES];
    for (u32 i = 0; i < request->watch_count; i++) {
        Watch *watch = &telling.watches[i];
        GS_TRY(resolve_watch(subject, request->watched[i], watch, err));
        watched[i] = (WatchedBytes){watch->address, watch->count * watch->element->bytes};
    }
    bool *listed = list_lines(telling.program, request);
    ExploreOptions options = {.model = request->model,
                              .budget = request->budget ? request->budget : DEFAULT_EXPLORE_BUDGET,
                              .seed = subject->device->options.seed,
                              .watches = watched,
                              .watch_count = request->watch_count,
                              .listed_lines = request->loads_line ? listed : NULL};
    Exploration exploration;
    GsStatus status = explore_launch(subject->device, subject->launch, &options, &exploration, err);
    free(listed);
    GS_TRY(status);
    *out = summary_json(&telling, request, &exploration);
    if (request->watch_count)
        json_object_set_new(*out, "outcomes", outcomes_json(&telling, &exploration));
    if (request->loads_line)
        json_object_set_new(*out, "loads", loads_json(&telling, &exploration, request->loads_line));
    json_object_set_new(*out, "failures", failures_json(&telling, &exploration, findings));
    exploration_free(&exploration);
    return GS_OK;
}
