/* An arithmetic instruction's spelling, taken apart; and patterns that stand for many spellings.
 *
 * In the pattern "add.{rn,rz,}.f32", each part between dots is a name or a choice of names, and an empty choice
 * makes the part optional. Types must come in the pattern's order, and other modifiers may come in any. A row lists
 * its patterns with spaces between. A leading ~ swaps the first two sources, and a leading ! inverts the result. */
#pragma once

#include "frontend/ptx/arithmetic/vocabulary.h"
#include "frontend/ptx/instruction.h"

typedef unsigned __int128 NameSet;

#define WORD(name) ((NameSet)1 << WORD_##name)
#define BOOLEAN_WORDS (WORD(and) | WORD(or) | WORD(xor))

typedef struct {
    Mnemonic mnemonic;
    PtxType types[MAX_FORMATS];
    NameSet words;
} Form;

/* MNEMONIC_COUNT if there is none. */
Mnemonic mnemonic_named(Text name);
const char *mnemonic_name(Mnemonic mnemonic);
const char *word_name(Word word);

/* False if the modifier is unknown, repeated or one type too many. */
bool form_add_modifier(Form *form, Text modifier);

/* For a per-lane instruction. */
u32 form_modifiers(Form form);
Format format_of(PtxType type);

enum { MAX_SIGNATURE = 6 };

/* The types of the result, then of the sources. */
typedef struct {
    PtxType types[MAX_SIGNATURE];
    u32 count;
} FormSignature;

FormSignature form_signature(Form form);

/* How many elements a video instruction works on; 0 for any other instruction. */
u32 video_elements(Mnemonic mnemonic);

enum { MAX_CHOICES = 6 };

typedef struct {
    NameSet mnemonics;
    NameSet choices[MAX_CHOICES];
    u64 types[MAX_FORMATS];
    u8 choice_count;
    u8 optional; /* a bit for each of `choices` */
    bool swaps, inverts;
} Pattern;

/* Reads the first pattern of a row's spellings, and returns the rest; or NULL after the last. */
const char *pattern_read(const char *spellings, Pattern *out);
bool pattern_matches(const Pattern *pattern, Form form);

typedef void SpellingVisitor(void *context, const char *spelling, Form form);

/* Visits each spelling that a row's patterns stand for. */
void for_each_spelling(const char *spellings, SpellingVisitor *visit, void *context);
