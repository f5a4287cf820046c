#include "sim/finding.h"

#include <stdarg.h>
#include <stdio.h>

const char *finding_kind_name(FindingKind kind) {
#define X(id, name) [id] = (name),
    static const char *const names[] = {FINDING_KINDS(X)};
#undef X
    return names[kind];
}

Finding *findings_add(Findings *findings, FindingKind kind, const char *format, ...) {
    char message[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    VEC_PUSH(findings, (Finding){.kind = kind, .message = must_strdup(message), .count = 1});
    return &VEC_LAST(findings);
}

FindingPlace *finding_add_place(Finding *finding, const char *file, u32 line) {
    VEC_PUSH(&finding->places, (FindingPlace){.file = must_strdup(file), .line = line});
    return &VEC_LAST(&finding->places);
}

void finding_free(Finding *finding) {
    FOR_EACH(place, &finding->places) {
        free(place->file);
        free(place->role);
    }
    VEC_FREE(&finding->places);
    free(finding->message);
    free(finding->hint);
}

void findings_free(Findings *findings) {
    FOR_EACH(finding, findings)
        finding_free(finding);
    VEC_FREE(findings);
}

bool finding_is_like(const Finding *a, const Finding *b) {
    return a->kind == b->kind &&
           (!a->places.count || !b->places.count || a->places.items->line == b->places.items->line);
}
