#include "tools/gpusim/suppressions.h"

#include "frontend/demangle.h"
#include "frontend/file.h"
#include "frontend/path.h"
#include "frontend/suggest.h"
#include "frontend/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, MOST_LINE_DIGITS = 9 };

#define BLANKS " \t\r"

/* Other kinds may stop a launch, and what follows would then go unchecked. */
static const FindingKind kinds[] = {FINDING_DATA_RACE, FINDING_VOLATILE_RACE, FINDING_UNINITIALIZED_READ,
                                    FINDING_BARRIER_DIVERGENCE, FINDING_BAD_WARP_MASK};

static GsStatus check_kind(const char *kind, GsError *err) {
    Suggestion suggestion = {.word = kind};
    for (u32 i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(kind, "*") == 0 || strcmp(kind, finding_kind_name(kinds[i])) == 0)
            return GS_OK;
        suggestion_offer(&suggestion, finding_kind_name(kinds[i]));
    }
    if (suggestion.nearest)
        return fail_unknown(err, "kind of finding", kind, suggestion.nearest);
    return gs_fail(err, GS_BAD_INPUT,
                   "'%s' is not a kind that can be suppressed: those are data-race, volatile-race, "
                   "uninitialized-read, barrier-divergence, bad-warp-mask, and * for them all",
                   kind);
}

/* Cuts ":LINE" off a place. */
static u32 take_line(char *place) {
    char *colon = strrchr(place, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!digits || digits > MOST_LINE_DIGITS || colon[1 + digits])
        return 0;
    *colon = '\0';
    return (u32)strtoul(colon + 1, NULL, 10);
}

/* rule := KIND PLACE, where a comment starts at a # that begins a word */
static GsStatus parse_rule(char *text, Suppression *rule, GsError *err) {
    size_t end = 0;
    while (text[end] && !(text[end] == '#' && (!end || isspace((u8)text[end - 1]))))
        end++;
    while (end && isspace((u8)text[end - 1]))
        end--;
    text[end] = '\0';
    char *kind = text + strspn(text, BLANKS), *gap = kind + strcspn(kind, BLANKS), *place = gap + strspn(gap, BLANKS);
    if (!*kind)
        return GS_OK;
    if (!*place)
        return gs_fail(err, GS_BAD_INPUT, "a rule is a kind and a place, as in: data-race scan.cu:17");
    *gap = '\0';
    GS_TRY(check_kind(kind, err));
    rule->line = take_line(place);
    rule->kind = must_strdup(kind);
    rule->place = must_strdup(place);
    return GS_OK;
}

GsStatus suppressions_read(const char *path, Suppressions *suppressions, GsError *err) {
    FileBytes file;
    GS_TRY(file_read_text(path, LARGEST_FILE, &file, err));
    GsStatus status = GS_OK;
    if (strlen(file.data) != file.size)
        status = gs_fail(err, GS_BAD_INPUT, "%s is not UTF-8 text", path);
    char *rest = file.data;
    for (u32 line = 1; rest && status == GS_OK; line++) {
        Suppression rule = {0};
        status = parse_rule(strsep(&rest, "\n"), &rule, err);
        if (status != GS_OK) {
            gs_context(err, "%s:%u", path, line);
        } else if (rule.kind) {
            rule.source = must_format("%s:%u", path, line);
            VEC_PUSH(suppressions, rule);
        }
    }
    free(file.data);
    return status;
}

/* A pattern matches a path from any of its folders on. */
static bool file_matches(const char *pattern, const char *path) {
    for (const char *slash; fnmatch(pattern, path, 0) != 0; path = slash + 1)
        if (!(slash = strchr(path, '/')))
            return false;
    return true;
}

/* A template's name follows its return type, and a pattern may leave out its arguments. */
static bool kernel_matches(const char *pattern, const char *kernel) {
    char *name = must_format("%.*s", (int)name_length_without_parameters(kernel), kernel);
    const char *start = name + (strncmp(name, "void ", strlen("void ")) == 0 ? strlen("void ") : 0);
    bool matches = fnmatch(pattern, start, 0) == 0;
    name[strcspn(name, "<")] = '\0';
    matches |= fnmatch(pattern, start, 0) == 0;
    free(name);
    return matches;
}

static bool rule_matches(const Suppression *rule, const FindingRecord *record) {
    bool of_kind = false;
    for (u32 i = 0; i < COUNT_OF(kinds); i++)
        of_kind |= kinds[i] == record->finding.kind && fnmatch(rule->kind, finding_kind_name(kinds[i]), 0) == 0;
    FOR_EACH(place, &record->finding.places)
        if (of_kind && (!rule->line || rule->line == place->line) && file_matches(rule->place, place->file))
            return true;
    return of_kind && !rule->line && record->kernel && kernel_matches(rule->place, record->kernel);
}

static bool is_suppressed(Suppressions *suppressions, const FindingRecord *record) {
    bool suppressed = false;
    FOR_EACH(rule, suppressions)
        if (rule_matches(rule, record))
            suppressed = rule->used = true;
    return suppressed;
}

void suppressions_apply(Suppressions *suppressions, Report *report) {
    Map kept = {0};
    FOR_EACH(entry, &report->findings)
        if (!is_suppressed(suppressions, entry->value))
            *map_slot(&kept, entry->key) = entry->value;
    u32 count = report->findings.count - kept.count;
    map_free(&report->findings);
    report->findings = kept;
    if (count)
        report_add_note(report, "%s finding%s suppressed", grouped(count).text, plural(count));
    FOR_EACH(rule, suppressions)
        if (!rule->used && report->launches)
            report_add_note(report, "the rule at %s suppressed nothing", rule->source);
}

void suppressions_free(Suppressions *suppressions) {
    FOR_EACH(rule, suppressions) {
        free(rule->kind);
        free(rule->place);
        free(rule->source);
    }
    VEC_FREE(suppressions);
}
