#include "frontend/session/array_census.h"

#include "frontend/json.h"

#include <ctype.h>

static const char *const kind_names[USE_KINDS] = {"loads", "stores", "atomics"};
static const char *const shape_names[SHAPE_COUNT] = {"coalesced", "strided", "broadcast", "scattered", "one lane"};

GsStatus element_name_parse(const char *text, size_t *name_length, u64 *index, GsError *err) {
    *name_length = strcspn(text, "[");
    char *end = (char *)text + *name_length;
    bool indexed = *end && isdigit((u8)end[1]);
    *index = indexed ? strtoull(end + 1, &end, 10) : 0;
    if (!*name_length || strcmp(end, indexed ? "]" : "") != 0)
        return gs_fail(err, GS_BAD_INPUT, "'%s' is not one element; write it as in: --watch 'bins[7]'", text);
    return GS_OK;
}

static void watch_elements(ArrayCensus *counted, const CensusArray *arrays, u32 count, const char *text) {
    size_t length;
    u64 index;
    GsError err;
    if (element_name_parse(text, &length, &index, &err) != GS_OK)
        return;
    for (const CensusArray *array = arrays; array < arrays + count; array++) {
        if (array->size && strlen(array->name) == length && memcmp(array->name, text, length) == 0) {
            counted->watched[census_watch(counted->census, array->space, array->address, index)] = text;
            return;
        }
    }
}

ArrayCensus array_census_start(const Subject *subject, const ExploreRequest *request) {
    const Program *program = kernel_program(subject->launch->kernel);
    ArrayCensus counted = {.census = census_create(subject->launch)};
    Arena *arena = &counted.census->arena;
    CensusArray *arrays = ARENA_ARRAY(arena, CensusArray, subject->arrays->count + program->shared_variable_count);
    u32 count = 0;
    FOR_EACH(array, subject->arrays) {
        const Allocation *allocation = memory_find(subject->device->memory, array->address);
        if (allocation)
            arrays[count++] = (CensusArray){arena_text(arena, array->name, strlen(array->name)), SPACE_GLOBAL,
                                            array->address, allocation->address + allocation->size - array->address,
                                            .element_bytes = array->element ? array->element->bytes : 0};
    }
    for (u32 i = 0; i < program->shared_variable_count; i++) {
        const Variable *variable = &program->shared_variables[i];
        const char *scope = strrchr(variable->name, ':');
        arrays[count++] =
            (CensusArray){scope ? scope + 1 : variable->name, SPACE_SHARED, variable->offset,
                          .size = variable->size ? variable->size : subject->launch->dynamic_shared_bytes};
    }
    for (u32 i = 0; i < count; i++)
        census_add_array(counted.census, arrays[i]);
    for (u32 i = 0; i < request->watch_count; i++)
        watch_elements(&counted, arrays, count, request->watched[i]);
    return counted;
}

static void set_count(json_t *object, const char *key, u64 count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *place_json(const Launch *launch, u32 line) {
    SourceLine at = kernel_program(launch->kernel)->lines[line];
    return json_pack("{s:o, s:i}", "file", json_text(at.file), "line", (int)at.line);
}

static void set_accesses(json_t *object, const u64 accesses[USE_KINDS]) {
    for (UseKind kind = 0; kind < USE_KINDS; kind++)
        set_count(object, kind_names[kind], accesses[kind]);
}

static bool any(const u64 accesses[USE_KINDS]) {
    return accesses[USE_LOAD] || accesses[USE_STORE] || accesses[USE_ATOMIC];
}

static json_t *use_json(const Launch *launch, const CensusArray *array, const ArrayUse *use) {
    json_t *json = place_json(launch, use->line);
    Shape shape = use_shape(use);
    json_object_set_new(json, "kind", json_string(kind_names[use->kind]));
    set_count(json, "accesses", use->accesses);
    if (array->space == SPACE_GLOBAL)
        set_count(json, "bursts", use->bursts);
    json_object_set_new(json, "pattern", json_string(shape_names[shape]));
    if (shape == SHAPE_STRIDED && use->stride && use->stride % array->element_bytes == 0)
        json_object_set_new(json, "stride", json_integer(use->stride / array->element_bytes));
    if (use->spent)
        json_object_set_new(json, "efficiency", json_real((f64)use->needed / (f64)use->spent));
    return json;
}

static json_t *spread_json(Spread spread) {
    return json_pack("{s:I, s:I, s:I, s:b}", "elements", (json_int_t)spread.elements, "least", (json_int_t)spread.least,
                     "most", (json_int_t)spread.most, "distinct_threads", spread.distinct);
}

static json_t *element_set_json(const ElementSet *set) {
    json_t *ranges = json_array();
    for (u64 i = 0; i < MIN(set->range_count, MAX_LISTED_RANGES); i++)
        json_array_append_new(ranges,
                              json_pack("[II]", (json_int_t)set->ranges[i].from, (json_int_t)set->ranges[i].to));
    return json_pack("{s:I, s:I, s:o}", "elements", (json_int_t)set->count, "range_count", (json_int_t)set->range_count,
                     "ranges", ranges);
}

static json_t *collision_json(const Launch *launch, const Collision *collision) {
    json_t *json = place_json(launch, collision->line), *threads = json_array();
    u64 block_threads = dim3_volume(launch->block);
    for (size_t i = 0; i < COUNT_OF(collision->threads); i++) {
        Dim3 block = dim3_position(launch->grid, collision->threads[i] / block_threads);
        Dim3 thread = dim3_position(launch->block, collision->threads[i] % block_threads);
        json_array_append_new(threads, json_pack("{s:o, s:o}", "block", json_dim3(block), "thread", json_dim3(thread)));
    }
    set_count(json, "element", collision->element);
    json_object_set_new(json, "threads", threads);
    return json;
}

static void set_figures(json_t *json, const Launch *launch, const ElementFigures *figures) {
    if (figures->left_out)
        json_object_set_new(json, "elements_left_out", json_string(figures->left_out));
    if (figures->reads.elements)
        json_object_set_new(json, "reads", spread_json(figures->reads));
    if (figures->writes.elements)
        json_object_set_new(json, "writes", spread_json(figures->writes));
    if (figures->unwritten.count)
        json_object_set_new(json, "never_written", element_set_json(&figures->unwritten));
    if (figures->contested.count) {
        json_object_set_new(json, "several_writers", element_set_json(&figures->contested));
        json_object_set_new(json, "collision", collision_json(launch, &figures->collision));
    }
}

static json_t *array_json(const Census *census, const Launch *launch, const CensusArray *array) {
    json_t *lines = json_array();
    FOR_EACH(use, &census->uses)
        if (&census->arrays.items[use->array] == array)
            json_array_append_new(lines, use_json(launch, array, use));
    json_t *json = json_pack("{s:o, s:s}", "name", json_text(array->name ? array->name : "(unnamed)"), "space",
                             array->space == SPACE_SHARED ? "shared" : "global");
    if (array->name) {
        set_count(json, "elements", array->size / array->element_bytes);
        set_count(json, "element_bytes", array->element_bytes);
    }
    set_accesses(json, array->accesses);
    if (array->space == SPACE_GLOBAL)
        set_count(json, "bursts", array->bursts);
    set_figures(json, launch, &array->figures);
    json_object_set_new(json, "lines", lines);
    return json;
}

static json_t *watch_json(const Launch *launch, const WatchedElement *watch, const char *name) {
    json_t *lines = json_array();
    u64 total[USE_KINDS] = {0};
    for (u32 line = 0; line < kernel_program(launch->kernel)->line_count; line++) {
        if (!any(watch->lines[line]))
            continue;
        json_t *place = place_json(launch, line);
        set_accesses(place, watch->lines[line]);
        json_array_append_new(lines, place);
        for (UseKind kind = 0; kind < USE_KINDS; kind++)
            total[kind] += watch->lines[line][kind];
    }
    json_t *json = json_pack("{s:o, s:o}", "name", json_text(name), "lines", lines);
    set_accesses(json, total);
    return json;
}

json_t *array_census_json(const ArrayCensus *counted, const Launch *launch, u64 launch_number) {
    Census *census = counted->census;
    census_finish(census);
    json_t *arrays = json_array(), *watched = json_array();
    FOR_EACH(array, &census->arrays)
        if (any(array->accesses))
            json_array_append_new(arrays, array_json(census, launch, array));
    for (u32 i = 0; i < census->watches.count; i++) {
        const WatchedElement *watch = &census->watches.items[i];
        const CensusArray *array = &census->arrays.items[watch->array];
        if (watch->element < array->size / MAX(array->element_bytes, 1))
            json_array_append_new(watched, watch_json(launch, watch, counted->watched[i]));
    }
    return json_pack("{s:I, s:I, s:o, s:o}", "launch", (json_int_t)launch_number, "blocks",
                     (json_int_t)dim3_volume(launch->grid), "arrays", arrays, "watched", watched);
}

static json_t *heat_map_json(const CensusArray *array) {
    HeatMap map;
    if (!census_heat_map(array, &map))
        return json_null();
    return json_pack("{s:I, s:o, s:o}", "span", (json_int_t)map.span, "reads",
                     json_counts(map.reads, array->figures.reads.elements ? map.cells : 0), "writes",
                     json_counts(map.writes, array->figures.writes.elements ? map.cells : 0));
}

json_t *array_census_heat_maps(const ArrayCensus *counted) {
    json_t *maps = json_array();
    FOR_EACH(array, &counted->census->arrays)
        if (any(array->accesses))
            json_array_append_new(maps, heat_map_json(array));
    return maps;
}
