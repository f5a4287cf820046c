/* Finds a form's row. The patterns are read once, on first use, and chained by mnemonic. */
#include "frontend/ptx/arithmetic/rows.h"

#include <assert.h>
#include <pthread.h>

enum { MAX_PATTERNS = 512 };

typedef struct Link {
    RowPattern entry;
    const struct Link *next;
} Link;

static Link links[MAX_PATTERNS];
static const Link *first_link[MNEMONIC_COUNT];

/* From the last row to the first, so that each chain has the table's order. */
static void build_index(void) {
    Link *link = links;
    for (u32 row = ROW_COUNT; row-- > 0;) {
        for (const char *at = ROWS[row].spellings; at;) {
            Pattern pattern;
            at = pattern_read(at, &pattern);
            for (Mnemonic mnemonic = 0; mnemonic < MNEMONIC_COUNT; mnemonic++) {
                if (!(pattern.mnemonics >> mnemonic & 1))
                    continue;
                assert(link < links + MAX_PATTERNS);
                *link = (Link){{pattern, &ROWS[row]}, first_link[mnemonic]};
                first_link[mnemonic] = link++;
            }
        }
    }
}

const RowPattern *find_row(Form form, bool recipes_only) {
    static pthread_once_t built = PTHREAD_ONCE_INIT;
    pthread_once(&built, build_index);
    for (const Link *link = first_link[form.mnemonic]; link; link = link->next)
        if ((link->entry.row->recipe || !recipes_only) && pattern_matches(&link->entry.pattern, form))
            return &link->entry;
    return NULL;
}
