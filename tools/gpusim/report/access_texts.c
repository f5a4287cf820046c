#include "tools/gpusim/report/access_texts.h"

#include "frontend/json.h"

#include <string.h>

static bool can_make(const char *phrase_kind, const char *use_kind) {
    static const char *const pairs[][2] = {
        {"load", "loads"}, {"update", "loads"}, {"store", "stores"}, {"update", "stores"}, {"address", "atomics"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(pairs[i][0], phrase_kind) == 0 && strcmp(pairs[i][1], use_kind) == 0)
            return true;
    return false;
}

static void quote_use(json_t *census, json_t *array, json_t *use, SourceTexts *texts) {
    SourceLine at = {json_text_at(use, "file"), (u32)json_count_at(use, "line")};
    const char *why_none;
    json_t *phrase, *phrases = source_phrases(texts, at, &why_none);
    if (why_none)
        json_object_set_new(census, "text_left_out", json_text(why_none));
    const char *text = NULL;
    size_t i;
    json_array_foreach(phrases, i, phrase) {
        if (!json_equal(json_object_get(phrase, "array"), json_object_get(array, "name")) ||
            !can_make(json_text_at(phrase, "kind"), json_text_at(use, "kind")))
            continue;
        text = source_phrases_join(texts, text, json_text_at(phrase, "text"));
        if (*json_text_at(phrase, "shape"))
            json_object_set(array, "shape", json_object_get(phrase, "shape"));
    }
    if (text)
        json_object_set_new(use, "text", json_text(text));
}

void access_texts_add(const Report *report, SourceTexts *texts) {
    FOR_EACH(entry, &report->kernels) {
        json_t *array, *use, *census = ((const KernelReport *)entry->value)->census;
        size_t i, j;
        json_array_foreach(json_object_get(census, "arrays"), i, array)
            json_array_foreach(json_object_get(array, "lines"), j, use)
                quote_use(census, array, use, texts);
    }
}
