#include "tools/gpusim/report/sarif_report.h"

#include "frontend/json.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

typedef VEC(char) Characters;

/* Review tools want paths from the repository's root, which is taken to be the current folder. */
static json_t *uri_of(const char *path) {
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    if (length && strncmp(path, folder, length) == 0 && path[length] == '/')
        path += length + 1;
    char *uri = NEW_ARRAY(char, sizeof "file://" + 3 * strlen(path)), *end = stpcpy(uri, *path == '/' ? "file://" : "");
    for (const u8 *byte = (const u8 *)path; *byte; byte++)
        end += sprintf(end, isalnum(*byte) || strchr("-._~/", *byte) ? "%c" : "%%%02X", *byte);
    json_t *json = json_string(uri);
    free(uri);
    return json;
}

/* Takes the text. SARIF reads "[words](1)" as a link, so a bracket before a parenthesis is escaped. */
static json_t *message_of(char *text) {
    Characters escaped = {0};
    for (const char *at = text; *at; at++) {
        if (at[0] == ']' && at[1] == '(')
            VEC_PUSH(&escaped, '\\');
        VEC_PUSH(&escaped, *at);
    }
    VEC_PUSH(&escaped, '\0');
    json_t *message = json_pack("{so}", "text", json_text(escaped.items));
    VEC_FREE(&escaped);
    free(text);
    return message;
}

static json_t *location_of(const FindingPlace *place, SourceTexts *texts) {
    const char *text = source_text_indented(texts, (SourceLine){place->file, place->line});
    json_t *region = json_pack("{sI so*}", "startLine", (json_int_t)MAX(place->line, 1), "snippet",
                               text ? json_pack("{so}", "text", json_text(text)) : NULL);
    const char *role = place->role ? place->role : "is here";
    char *message = !place->has_thread
                        ? must_strdup(role)
                        : must_format("thread (%u, %u, %u) of block (%u, %u, %u) %s", place->thread.x, place->thread.y,
                                      place->thread.z, place->block.x, place->block.y, place->block.z, role);
    return json_pack("{s{s{so} so} so}", "physicalLocation", "artifactLocation", "uri", uri_of(place->file), "region",
                     region, "message", message_of(message));
}

static json_t *result_of(const FindingRecord *record, SourceTexts *texts) {
    const Finding *finding = &record->finding;
    json_t *first = json_array(), *related = json_array();
    for (u32 i = 0; i < finding->places.count; i++) {
        json_t *location = location_of(&finding->places.items[i], texts);
        json_object_set_new(location, "id", json_integer(i));
        json_array_append_new(i ? related : first, location);
    }
    char *text = must_format("%s.%s%s", finding->message, finding->hint ? " " : "", finding->hint ? finding->hint : "");
    return json_pack("{ss ss so so so sI}", "ruleId", finding_kind_name(finding->kind), "level", "error", "message",
                     message_of(text), "locations", first, "relatedLocations", related, "occurrenceCount",
                     (json_int_t)MAX(finding->count, 1));
}

static json_t *rules_json(void) {
    json_t *rules = json_array();
#define X(id, name) json_array_append_new(rules, json_pack("{ss}", "id", name));
    FINDING_KINDS(X)
#undef X
    return rules;
}

static json_t *invocation_of(const Report *report) {
    json_t *notifications = json_array();
    FOR_EACH(entry, &report->errors)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message",
                                                       message_of(must_strdup(((GsError *)entry->value)->message))));
    FOR_EACH(entry, &report->notes)
        json_array_append_new(notifications,
                              json_pack("{ss so}", "level", "note", "message", message_of(must_strdup(entry->key))));
    return json_pack("{sb so}", "executionSuccessful", !report->errors.count && !interruption(),
                     "toolExecutionNotifications", notifications);
}

GsStatus sarif_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err UNUSED) {
    json_t *results = json_array();
    FOR_EACH(entry, &simulation->report.findings)
        json_array_append_new(results, result_of(entry->value, texts));
    json_t *root = json_pack("{ss s[{s{s{ss ss so}} s[o] so}]}", "version", "2.1.0", "runs", "tool", "driver", "name",
                             "gpusim", "version", GPUSIM_VERSION, "rules", rules_json(), "invocations",
                             invocation_of(&simulation->report), "results", results);
    json_dumpf(root, out, JSON_INDENT(1));
    fputc('\n', out);
    json_decref(root);
    return GS_OK;
}
