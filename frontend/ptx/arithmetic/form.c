#include "frontend/ptx/arithmetic/form.h"

#include <assert.h>
#include <stdio.h>

typedef struct {
    Text name;
    const char *signature;
} MnemonicEntry;

typedef struct {
    Text name;
    u32 modifiers;
} WordEntry;

#define X(name, detail) {{#name, sizeof #name - 1}, detail},
static const MnemonicEntry MNEMONIC_TABLE[] = {MNEMONICS(X)};
static const WordEntry WORD_TABLE[] = {WORDS(X)};
#undef X

_Static_assert(MNEMONIC_COUNT <= 128 && WORD_COUNT <= 128 && TYPE_COUNT <= 64, "each must fit its set");

static bool same_name(Text a, Text b) {
    return a.length == b.length && a.start[0] == b.start[0] && memcmp(a.start, b.start, a.length) == 0;
}

Mnemonic mnemonic_named(Text name) {
    Mnemonic mnemonic = 0;
    while (mnemonic < MNEMONIC_COUNT && !same_name(MNEMONIC_TABLE[mnemonic].name, name))
        mnemonic++;
    return mnemonic;
}

static Word word_named(Text name) {
    Word word = 0;
    while (word < WORD_COUNT && !same_name(WORD_TABLE[word].name, name))
        word++;
    return word;
}

const char *mnemonic_name(Mnemonic mnemonic) {
    return MNEMONIC_TABLE[mnemonic].name.start;
}

const char *word_name(Word word) {
    return WORD_TABLE[word].name.start;
}

bool form_add_modifier(Form *form, Text modifier) {
    PtxType type = type_named(modifier.start, modifier.length);
    if (type != TYPE_NONE) {
        u32 position = 0;
        while (position < MAX_FORMATS && form->types[position] != TYPE_NONE)
            position++;
        if (position < MAX_FORMATS)
            form->types[position] = type;
        return position < MAX_FORMATS;
    }
    Word word = word_named(modifier);
    if (word == WORD_COUNT || form->words >> word & 1)
        return false;
    form->words |= (NameSet)1 << word;
    return true;
}

Format format_of(PtxType type) {
    static const u8 FORMAT_OF[TYPE_COUNT] = {[TYPE_b16] = FORMAT_u16,
                                             [TYPE_b32] = FORMAT_u32,
                                             [TYPE_b64] = FORMAT_u64,
#define X(name, ...) [TYPE_##name] = FORMAT_##name,
                                             FORMATS(X)
#undef X
    };
    return FORMAT_OF[type];
}

u32 form_modifiers(Form form) {
    u32 modifiers = 0;
    for (Word word = 0; form.words >> word; word++)
        if (form.words >> word & 1)
            modifiers |= WORD_TABLE[word].modifiers;
    for (u32 i = 0; i < MAX_FORMATS; i++)
        modifiers |= format_modifier(format_of(form.types[i]), i);
    return modifiers;
}

static PtxType lettered_type(Form form, char letter) {
    static const u8 DOUBLED[TYPE_COUNT] = {
        [TYPE_s16] = TYPE_s32, [TYPE_u16] = TYPE_u32, [TYPE_s32] = TYPE_s64, [TYPE_u32] = TYPE_u64};
    switch (letter) {
    case 'w': return form.words & WORD(wide) ? DOUBLED[form.types[0]] : form.types[0];
    case 'u': return TYPE_u32;
    case 'b': return TYPE_b32;
    case 'p': return TYPE_pred;
    default: return form.types[letter - '0'];
    }
}

static const char *signature_letters(Form form) {
    if (form.words & WORD(pack))
        return form.types[2] == TYPE_NONE ? "u11" : "u112";
    if (form.mnemonic == MNEMONIC_cvt && is_pair(format_of(form.types[0])) && form.types[1] == TYPE_f32)
        return "011";
    return MNEMONIC_TABLE[form.mnemonic].signature;
}

FormSignature form_signature(Form form) {
    FormSignature signature = {0};
    for (const char *letter = signature_letters(form); *letter; letter++)
        signature.types[signature.count++] = lettered_type(form, *letter);
    if (form.words & BOOLEAN_WORDS)
        signature.types[signature.count++] = TYPE_pred;
    return signature;
}

u32 video_elements(Mnemonic mnemonic) {
    return mnemonic >= MNEMONIC_vadd4 ? 4 : mnemonic >= MNEMONIC_vadd2 ? 2 : mnemonic >= MNEMONIC_vadd;
}

enum { MAX_NAMES = 20, MAX_SPELLING = 64 };

typedef struct {
    Text names[MAX_NAMES];
    u32 count;
} Part;

/* part := name | '{' name? (',' name?)* '}'. Returns what follows it. */
static const char *read_part(const char *at, Part *part) {
    bool braced = *at == '{';
    part->count = 0;
    do {
        at += braced;
        assert(part->count < MAX_NAMES);
        Text name = {at, (u32)strcspn(at, ".,} ")};
        part->names[part->count++] = name;
        at += name.length;
    } while (*at == ',');
    return at + braced;
}

static void add_modifier_part(Pattern *pattern, const Part *part, u32 *type_count) {
    bool of_types = type_named(part->names[0].start, part->names[0].length) != TYPE_NONE;
    assert(of_types ? *type_count < MAX_FORMATS : pattern->choice_count < MAX_CHOICES);
    for (const Text *name = part->names; name < part->names + part->count; name++) {
        if (of_types)
            pattern->types[*type_count] |= (u64)1 << type_named(name->start, name->length);
        else if (name->length == 0)
            pattern->optional |= 1U << pattern->choice_count;
        else
            pattern->choices[pattern->choice_count] |= (NameSet)1 << word_named(*name);
    }
    *type_count += of_types;
    pattern->choice_count += !of_types;
}

static const char *after_mark(const char *pattern) {
    return pattern + (*pattern == '~' || *pattern == '!');
}

const char *pattern_read(const char *spellings, Pattern *out) {
    *out = (Pattern){.swaps = *spellings == '~', .inverts = *spellings == '!'};
    Part part;
    const char *at = read_part(after_mark(spellings), &part);
    for (u32 i = 0; i < part.count; i++)
        out->mnemonics |= (NameSet)1 << mnemonic_named(part.names[i]);
    u32 type_count = 0;
    while (*at == '.') {
        at = read_part(at + 1, &part);
        add_modifier_part(out, &part, &type_count);
    }
    while (type_count < MAX_FORMATS)
        out->types[type_count++] = (u64)1 << TYPE_NONE;
    return *at ? at + 1 : NULL;
}

bool pattern_matches(const Pattern *pattern, Form form) {
    for (u32 i = 0; i < MAX_FORMATS; i++)
        if (!(pattern->types[i] >> form.types[i] & 1))
            return false;
    NameSet left = form.words;
    for (u32 i = 0; i < pattern->choice_count; i++) {
        NameSet chosen = left & pattern->choices[i];
        if (chosen ? chosen & (chosen - 1) : !(pattern->optional >> i & 1))
            return false;
        left ^= chosen;
    }
    return left == 0 && pattern->mnemonics >> form.mnemonic & 1;
}

static void expand(const char *at, const char *prefix, Form form, SpellingVisitor *visit, void *context) {
    Part part;
    const char *rest = read_part(at, &part);
    for (const Text *name = part.names; name < part.names + part.count; name++) {
        char spelling[MAX_SPELLING];
        (void)snprintf(spelling, sizeof spelling, "%s%s%.*s", prefix, *prefix && name->length ? "." : "",
                       TEXT_ARGS(*name));
        Form longer = form;
        if (!*prefix)
            longer.mnemonic = mnemonic_named(*name);
        else if (name->length)
            form_add_modifier(&longer, *name);
        if (*rest == '.')
            expand(rest + 1, spelling, longer, visit, context);
        else
            visit(context, spelling, longer);
    }
}

void for_each_spelling(const char *spellings, SpellingVisitor *visit, void *context) {
    for (const char *at = spellings; at; at = strchr(at, ' ')) {
        at += *at == ' ';
        expand(after_mark(at), "", (Form){0}, visit, context);
    }
}
