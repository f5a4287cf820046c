#include "tools/conform/support_table.h"

#include "frontend/map.h"
#include "frontend/ptx/arithmetic/rows.h"
#include "frontend/ptx/lowering/instructions.h"

typedef struct {
    u32 forms;
    u64 types;
    NameSet words;
} Summary;

typedef struct {
    Map seen;
    Summary of[MNEMONIC_COUNT];
} Survey;

static void note_form(void *context, const char *spelling, Form form) {
    Survey *survey = context;
    if (map_enter(&survey->seen, 0, spelling, strlen(spelling))->number++)
        return;
    Summary *summary = &survey->of[form.mnemonic];
    summary->forms++;
    summary->words |= form.words;
    for (u32 i = 0; i < MAX_FORMATS; i++)
        summary->types |= (u64)1 << form.types[i];
}

static void write_summary(FILE *out, Mnemonic mnemonic, const Summary *summary) {
    fprintf(out, "| `%s` | %u |", mnemonic_name(mnemonic), summary->forms);
    for (PtxType type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (summary->types >> type & 1)
            fprintf(out, " %s", type_name(type));
    fputs(" |", out);
    for (Word word = 0; word < WORD_COUNT; word++)
        if (summary->words >> word & 1)
            fprintf(out, " %s", word_name(word));
    fputs(" |\n", out);
}

static void write_arithmetic(FILE *out) {
    Survey survey = {0};
    for (u32 row = 0; row < ROW_COUNT; row++)
        for_each_spelling(ROWS[row].spellings, note_form, &survey);
    fprintf(out,
            "## Arithmetic, logic, comparisons and conversions\n\n"
            "A form is one combination of types and modifiers, and there are %u. [Arithmetic](arithmetic.md) says how\n"
            "they are checked and which are refused.\n\n"
            "| instruction | forms | types | modifiers |\n|---|--:|---|---|\n",
            survey.seen.count);
    for (Mnemonic mnemonic = 0; mnemonic < MNEMONIC_COUNT; mnemonic++)
        write_summary(out, mnemonic, &survey.of[mnemonic]);
    map_free(&survey.seen);
}

static void write_others(FILE *out) {
    static const char *const NAMES[] = {
#define X(mnemonic) #mnemonic,
        PTX_INSTRUCTIONS(X)
#undef X
    };
    enum { PER_LINE = 8 };
    fputs("\n## Memory, control, warp, matrix and texture instructions\n\n[PTX](ptx.md) describes these.\n\n", out);
    for (u32 i = 0; i < COUNT_OF(NAMES); i++)
        fprintf(out, "`%s`%s", NAMES[i], i + 1 == COUNT_OF(NAMES) ? "\n" : (i + 1) % PER_LINE ? ", " : ",\n");
}

void write_support_table(FILE *out) {
    fputs(
        "# Supported instructions\n\n"
        "`build/gpusim-conform table > docs/instructions.md` writes this page from the tables that gpusim runs on.\n\n",
        out);
    write_arithmetic(out);
    write_others(out);
}
