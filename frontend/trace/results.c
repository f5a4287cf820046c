#include "frontend/trace/results.h"

#include "frontend/text.h"
#include "frontend/trace/taint.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* How one array differs. */
typedef struct {
    const Element *element;
    u64 count;
    u64 first;       /* the address of the first element that differs */
    u64 got, wanted; /* its bits */
    f64 largest, largest_share;
} Difference;

typedef struct {
    Stage *stage;
    const LaunchResult *run;
    Results *results;
    Map writers;  /* an allocation's address to an Insn that wrote it */
    Taint *taint; /* made at the first difference */
    u8 *recorded; /* one chunk */
} Check;

static void note_difference(Difference *difference, u64 address, u64 got, u64 wanted) {
    if (!difference->count++) {
        difference->first = address;
        difference->got = got;
        difference->wanted = wanted;
    }
    f64 a = element_value(difference->element, got), b = element_value(difference->element, wanted);
    f64 gap = isnan(a) && isnan(b) ? 0 : isfinite(a - b) ? fabs(a - b) : INFINITY;
    difference->largest = MAX(difference->largest, gap);
    if (gap > 0)
        difference->largest_share = fmax(difference->largest_share, gap / fmax(fabs(a), fabs(b)));
}

static const Insn *writer_of(const Check *check, u64 allocation_address) {
    return map_get_bytes(&check->writers, &allocation_address, sizeof allocation_address);
}

static u32 causes_of(Check *check, u64 allocation_address) {
    if (!check->taint)
        check->taint = taint_analyse(check->stage->program, check->run);
    return taint_causes(check->taint, allocation_address);
}

/* "out[17]", or a place in bytes where the elements' type is a guess. The caller frees it. */
static char *name_place(const Stage *stage, const Difference *difference) {
    const NamedArray *array = arrays_at(&stage->arrays, stage->device->memory, difference->first);
    u64 start = array ? array->address : memory_find(stage->device->memory, difference->first)->address;
    u64 offset = difference->first - start;
    if (array && array->element == difference->element)
        return must_format("%s[%" PRIu64 "]", array->name, offset / array->element->bytes);
    if (array)
        return must_format("the %s at byte %" PRIu64 " of %s", difference->element->name, offset, array->name);
    return must_format("the %s at byte %" PRIu64 " of the allocation at 0x%" PRIx64, difference->element->name, offset,
                       start);
}

static void report(Check *check, ResultVerdict verdict, const Difference *difference, u64 elements, const char *whose,
                   const char *why) {
    Results *results = check->results;
    if (!difference->count || verdict <= results->verdict)
        return;
    char *place = name_place(check->stage, difference), share[48] = "";
    if (difference->element->kind == ELEMENT_FLOAT && isfinite(difference->largest))
        snprintf(share, sizeof share, " (relative %.2g)", difference->largest_share);
    free(results->message);
    results->verdict = verdict;
    results->message = must_format("%s is %s, but %s %s; %s of %s element%s differ%s, by at most %.3g%s%s", place,
                                   element_text(difference->element, difference->got).text, whose,
                                   element_text(difference->element, difference->wanted).text,
                                   grouped(difference->count).text, grouped(elements).text, plural(elements),
                                   difference->count == 1 ? "s" : "", difference->largest, share, why);
    free(place);
    const Insn *writer = writer_of(check, memory_find(check->stage->device->memory, difference->first)->address);
    results->place = writer ? check->stage->program->lines[writer->line] : (SourceLine){0};
}

static const char *explain(const Check *check, u32 causes) {
    if (causes & CAUSE_FLOAT_ATOMICS)
        return ". That is allowed: it depends on the order of floating-point atomics";
    if (causes & CAUSE_ORDER)
        return ". That is allowed: it depends on the order of atomics, locks or volatile accesses";
    if (causes & CAUSE_APPROXIMATE)
        return ". That is allowed: it depends on approximate instructions";
    if (causes & CAUSE_UNREPEATABLE)
        return ". That is allowed: it depends on clocks, SM numbers or heap addresses";
    if (check->stage->translation.values.count && stage_has_insn(check->stage, is_indirect_call))
        return ". If the program changed a variable that holds a function pointer, the replay called another function";
    return ". No atomic or approximate instruction explains it; a data race or an uninitialised value may";
}

/* The declared type, or else a guess from the instruction that wrote it. */
static const Element *element_at(Check *check, const Allocation *allocation, u64 address) {
    const NamedArray *array = arrays_at(&check->stage->arrays, check->stage->device->memory, address);
    if (array && array->element && allocation->size % array->element->bytes == 0)
        return array->element;
    const Insn *writer = writer_of(check, allocation->address);
    u32 bytes = writer ? writer->access.element_bytes : sizeof(u32);
    bool is_float = causes_of(check, allocation->address) & (CAUSE_FLOAT_ATOMICS | CAUSE_APPROXIMATE);
    const Element *guess = element_of_size(is_float ? ELEMENT_FLOAT : ELEMENT_UNSIGNED, bytes);
    return guess && allocation->size % bytes == 0 ? guess : element_named("u8");
}

/* Whether it points to something of the replay's own, which lay elsewhere on the GPU. */
static bool is_own_pointer(const Stage *stage, u64 word) {
    if (word >= FUNCTION_WINDOW) {
        for (u32 i = 0; i < stage->program->function_count && word - FUNCTION_WINDOW < WINDOW_BYTES; i++)
            if (stage->program->functions[i].address == word)
                return true;
        return false;
    }
    const Allocation *target = memory_find(stage->device->memory, word);
    return target && !regions_find(&stage->regions, target->address);
}

/* Gives recorded pointers the replay's values, and learns the pairs that are new. */
static void reconcile_pointers(Stage *stage, u64 address, const u8 *replayed, u8 *recorded, size_t size) {
    u64 ours, theirs;
    for (size_t offset = -address % sizeof ours; offset + sizeof ours <= size; offset += sizeof ours) {
        memcpy(&ours, replayed + offset, sizeof ours);
        memcpy(&theirs, recorded + offset, sizeof theirs);
        if (ours == theirs)
            continue;
        if (theirs && is_own_pointer(stage, ours) && (ours >= FUNCTION_WINDOW || theirs > UINT32_MAX))
            translation_learn(&stage->translation, address + offset, theirs, ours);
        if (translation_of(&stage->translation, theirs) == ours)
            memcpy(recorded + offset, &ours, sizeof ours);
    }
}

static void compare_chunk(Check *check, const Allocation *allocation, u64 start, size_t size, Difference *difference) {
    const u8 *replayed = allocation->bytes + start;
    size_t offset = 0;
    while (offset < size && replayed[offset] == check->recorded[offset])
        offset++;
    if (offset == size)
        return;
    if (!difference->element)
        difference->element = element_at(check, allocation, allocation->address + start + offset);
    const Element *element = difference->element;
    for (offset -= offset % element->bytes; offset < size; offset += element->bytes) {
        u64 got = element_load(element, replayed + offset), wanted = element_load(element, check->recorded + offset);
        if (got != wanted)
            note_difference(difference, allocation->address + start + offset, got, wanted);
    }
}

static GsStatus check_region(Check *check, const Region *region, const Allocation *allocation, GsError *err) {
    Difference difference = {0};
    bool written = writer_of(check, region->address) || region->kind == MEMORY_ARRAY; /* surfaces leave no touches */
    for (u64 i = 0; i < chunk_count(region->size); i++) {
        const char *wanted = region_chunk(region->after, i);
        const u8 *replayed = allocation->bytes + i * CHUNK_BYTES;
        size_t size = chunk_size(region->size, i);
        /* A chunk that changed is read even if its hash would do, so that a damaged file never goes unnoticed. */
        if (strcmp(wanted, region_chunk(region->before, i)) == 0 &&
            (!written || strcmp(wanted, chunk_name(replayed, size).text) == 0))
            continue;
        if (!check->recorded)
            check->recorded = must_realloc(NULL, CHUNK_BYTES, 1);
        GS_TRY(chunk_load(&check->stage->chunks, wanted, check->recorded, size, err));
        if (memcmp(replayed, check->recorded, size) == 0)
            continue;
        reconcile_pointers(check->stage, region->address + i * CHUNK_BYTES, replayed, check->recorded, size);
        compare_chunk(check, allocation, i * CHUNK_BYTES, size, &difference);
    }
    check->results->bytes += region->size;
    if (difference.count) {
        u32 causes = causes_of(check, region->address);
        report(check, causes ? RESULT_EXPLAINED : RESULT_DIFFERENT, &difference,
               region->size / difference.element->bytes,
               trace_is_from_hardware(check->stage->trace) ? "the GPU had" : "the trace has", explain(check, causes));
    }
    return GS_OK;
}

static GsStatus check_expectation(Check *check, const Expectation *expectation, GsError *err) {
    const Buffer *buffer = expectation->buffer;
    const Element *element = buffer->element;
    bool listed = json_is_array(expectation->values);
    u64 count = listed ? json_array_size(expectation->values) : buffer->count, wanted = 0;
    Difference close = {.element = element}, far = close;
    for (u64 i = 0; i < count; i++) {
        if (listed || i == 0)
            GS_TRY(element_from_json(element, listed ? json_array_get(expectation->values, i) : expectation->values,
                                     &wanted, err));
        u64 offset = i * element->bytes, got = element_load(element, buffer->allocation->bytes + offset);
        if (got == wanted)
            continue;
        f64 a = element_value(element, got), b = element_value(element, wanted);
        bool is_close = element->kind == ELEMENT_FLOAT &&
                        (isnan(b) ? isnan(a) : isfinite(b) && fabs(a - b) <= expectation->tolerance * fabs(b));
        note_difference(is_close ? &close : &far, buffer->allocation->address + offset, got, wanted);
    }
    check->results->bytes += count * element->bytes;
    report(check, RESULT_DIFFERENT, &far, count, "the trace expects", "");
    report(check, RESULT_EXPLAINED, &close, count, "the trace expects", ". That is within the tolerance");
    return GS_OK;
}

static GsStatus check_all(Check *check, bool has_results, GsError *err) {
    const Stage *stage = check->stage;
    for (u32 i = 0; has_results && i < stage->regions.count; i++)
        GS_TRY(check_region(check, &stage->regions.items[i], stage->mapped.items[i], err));
    FOR_EACH(expectation, &stage->buffers.expectations)
        GS_TRY(check_expectation(check, expectation, err));
    return GS_OK;
}

GsStatus results_check(Stage *stage, const json_t *entry, const LaunchResult *run, Results *out, GsError *err) {
    *out = (Results){.verdict = RESULT_IDENTICAL};
    Check check = {.stage = stage, .run = run, .results = out};
    for (const Touch *touch = run->touches; touch && touch < run->touches + run->touch_count; touch++)
        if (insn_writes_memory(touch->insn))
            *map_slot_bytes(&check.writers, &touch->allocation_address, sizeof(u64)) = (void *)touch->insn;
    GsStatus status = check_all(&check, !json_object_get(entry, "no_results"), err);
    taint_destroy(check.taint);
    map_free(&check.writers);
    free(check.recorded);
    return status;
}
