#include "tools/conform/collector.h"

#include <fnmatch.h>

enum { MAX_BATCH_CASES = 128 };

static Batch *batch_for(Collector *collector, FormSignature signature) {
    Batches *batches = &collector->batches;
    Batch fresh = {.closed = collector->apart};
    for (u32 i = 1; i < signature.count; i++)
        fresh.sources[i - 1] = signature.types[i];
    FOR_EACH(batch, batches)
        if (!fresh.closed && !batch->closed && batch->cases.count < MAX_BATCH_CASES &&
            batch->cases.items[0].result == signature.types[0] &&
            memcmp(batch->sources, fresh.sources, sizeof fresh.sources) == 0)
            return batch;
    VEC_PUSH(batches, fresh);
    return &VEC_LAST(batches);
}

void add_case(Collector *collector, const char *spelling, const char *variant, FormSignature signature, char *body) {
    char *name = must_format("%s%s%s", spelling, *variant ? ":" : "", variant);
    MapEntry *seen = map_enter(&collector->names, 0, name, strlen(name));
    if (seen->number++ || fnmatch(collector->pattern, name, 0) != 0) {
        free(name);
        free(body);
        return;
    }
    Batch *batch = batch_for(collector, signature);
    VEC_PUSH(&batch->cases, (Case){name, body, signature.types[0]});
}

Batches batches_matching(const char *pattern) {
    Collector collector = {.pattern = pattern};
    add_form_cases(&collector);
    add_sequence_cases(&collector);
    map_free(&collector.names);
    return collector.batches;
}

void batches_free(Batches *batches) {
    FOR_EACH(batch, batches) {
        FOR_EACH(each, &batch->cases) {
            free(each->name);
            free(each->body);
        }
        VEC_FREE(&batch->cases);
    }
    VEC_FREE(batches);
}
