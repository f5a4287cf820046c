#include "frontend/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_COMPARED = 128 };

/* Insertions, deletions, replacements and swaps of neighbours that turn one into the other, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    u8 cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (u8)(i + j);
                continue;
            }
            int best = cost[i - 1][j - 1] + (tolower((u8)a[i - 1]) != tolower((u8)b[j - 1]));
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (u8)best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t typed = strnlen(suggestion->word, LONGEST_COMPARED), offered = strnlen(candidate, LONGEST_COMPARED);
    size_t distance = edit_distance(suggestion->word, typed, candidate, offered);
    bool abbreviates = typed >= 3 && strncasecmp(suggestion->word, candidate, MIN(typed, offered)) == 0;
    bool close = abbreviates || distance <= (MAX(typed, offered) + 2) / 3;
    if (close && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

const char *nearest_name(const char *word, const char *const *names) {
    Suggestion suggestion = {.word = word};
    for (; *names; names++)
        suggestion_offer(&suggestion, *names);
    return suggestion.nearest;
}

GsStatus fail_unknown(GsError *err, const char *what, const char *word, const char *nearest) {
    if (nearest)
        return gs_fail(err, GS_BAD_INPUT, "unknown %s '%s'; did you mean '%s'?", what, word, nearest);
    return gs_fail(err, GS_BAD_INPUT, "unknown %s '%s'", what, word);
}
