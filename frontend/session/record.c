/* Each code_* function both writes and reads its part of a record, so that a layout is stated once. */
#include "frontend/session/record.h"

#include <string.h>

typedef struct {
    u8 *bytes;
    size_t size, at;
    Arena *arena; /* set when reading */
    bool damaged;
} Codec;

static bool reading(const Codec *codec) {
    return codec->arena != NULL;
}

/* The next `size` bytes, or NULL if they lie past the end. */
static u8 *advance(Codec *codec, u64 size) {
    bool fits = codec->at <= codec->size && size <= codec->size - codec->at;
    codec->damaged |= !fits;
    codec->at += size;
    return codec->damaged ? NULL : codec->bytes + codec->at - size;
}

static void code_bytes(Codec *codec, void *value, size_t size) {
    u8 *bytes = advance(codec, size);
    if (bytes)
        memcpy(reading(codec) ? value : bytes, reading(codec) ? bytes : value, size);
}

/* Seven bits to a byte, lowest first; the top bit says that more follow. */
static u64 code_number(Codec *codec, u64 value) {
    u64 result = 0;
    for (u32 shift = 0; shift < 64; shift += 7) {
        u8 byte = reading(codec) ? 0 : (u8)((value >> shift & 0x7f) | (value >> shift > 0x7f ? 0x80 : 0));
        code_bytes(codec, &byte, 1);
        result |= (u64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return result;
}

/* Writing leaves the record untouched: other threads may be reading what it points to. */
#define CODE(codec, field, coded)                    \
    do {                                             \
        __typeof__(field) value = (coded);           \
        (void)(reading(codec) && ((field) = value)); \
    } while (0)
#define NUMBER(codec, field) CODE(codec, field, (__typeof__(field))code_number(codec, field))
#define TEXT(codec, field) CODE(codec, field, code_text(codec, field))
#define OPTIONAL_TEXT(codec, field) \
    CODE(codec, field, code_number(codec, (field) != NULL) ? code_text(codec, field) : NULL)

/* Codes the length of a VEC; its items are to follow. */
#define ARRAY(codec, vec)                                                          \
    do {                                                                           \
        NUMBER(codec, (vec)->count);                                               \
        if (reading(codec))                                                        \
            (vec)->items = make_items(codec, &(vec)->count, sizeof *(vec)->items); \
    } while (0)

static void *make_items(Codec *codec, u32 *count, size_t item_size) {
    codec->damaged |= *count > codec->size;
    if (codec->damaged)
        *count = 0;
    return *count ? arena_alloc(codec->arena, *count, item_size) : NULL;
}

static char *code_span(Codec *codec, const char *text, u64 length) {
    char *bytes = (char *)advance(codec, length);
    u8 end = 0;
    code_bytes(codec, &end, 1);
    codec->damaged |= end != 0;
    if (bytes && !reading(codec))
        memcpy(bytes, text, length);
    return codec->damaged ? "" : bytes;
}

static char *code_text(Codec *codec, const char *text) {
    return code_span(codec, text, code_number(codec, reading(codec) ? 0 : strlen(text)));
}

static void code_dim3(Codec *codec, Dim3 *dim) {
    NUMBER(codec, dim->x);
    NUMBER(codec, dim->y);
    NUMBER(codec, dim->z);
}

/* Most counters are 0, so each other one is coded as its position and value. */
static void code_counters(Codec *codec, Counters *counters) {
    enum { COUNT = sizeof *counters / sizeof(u64) };
    u64 values[COUNT], position;
    memcpy(values, counters, sizeof values);
    if (reading(codec)) {
        while ((position = code_number(codec, 0)) != 0 && position <= COUNT)
            values[position - 1] = code_number(codec, 0);
        memcpy(counters, values, sizeof values);
        return;
    }
    for (position = 1; position <= COUNT; position++) {
        if (values[position - 1]) {
            code_number(codec, position);
            code_number(codec, values[position - 1]);
        }
    }
    code_number(codec, 0);
}

static void code_outline_block(Codec *codec, OutlineBlock *block) {
    OPTIONAL_TEXT(codec, block->entry_of);
    NUMBER(codec, block->test_line);
    NUMBER(codec, block->test_ptx_line);
    NUMBER(codec, block->leaves);
    NUMBER(codec, block->irreducible);
    ARRAY(codec, &block->successors);
    FOR_EACH(successor, &block->successors)
        NUMBER(codec, *successor);
    ARRAY(codec, &block->lines);
    FOR_EACH(line, &block->lines) {
        NUMBER(codec, line->line);
        NUMBER(codec, line->acts);
    }
    ARRAY(codec, &block->instructions);
    FOR_EACH(instruction, &block->instructions) {
        TEXT(codec, instruction->text);
        NUMBER(codec, instruction->line);
        NUMBER(codec, instruction->ptx_line);
    }
}

static bool indices_fit(const OutlineBlock *block, const KernelRecord *kernel) {
    bool fit = block->test_line == NO_INDEX || block->test_line < kernel->lines.count;
    FOR_EACH(successor, &block->successors)
        fit &= *successor < kernel->outline.count;
    FOR_EACH(line, &block->lines)
        fit &= line->line < kernel->lines.count;
    FOR_EACH(instruction, &block->instructions)
        fit &= instruction->line < kernel->lines.count;
    return fit && (block->entry_of || block != kernel->outline.items);
}

static void code_kernel(Codec *codec, KernelRecord *kernel) {
    NUMBER(codec, kernel->id);
    TEXT(codec, kernel->name);
    TEXT(codec, kernel->symbol);
    NUMBER(codec, kernel->registers_per_thread);
    NUMBER(codec, kernel->static_shared_bytes);
    ARRAY(codec, &kernel->lines);
    FOR_EACH(line, &kernel->lines) {
        TEXT(codec, line->file);
        NUMBER(codec, line->line);
    }
    ARRAY(codec, &kernel->outline);
    FOR_EACH(block, &kernel->outline) {
        code_outline_block(codec, block);
        codec->damaged |= !indices_fit(block, kernel);
    }
}

static void code_launch(Codec *codec, LaunchRecord *launch) {
    NUMBER(codec, launch->kernel);
    code_dim3(codec, &launch->grid);
    code_dim3(codec, &launch->block);
    NUMBER(codec, launch->dynamic_shared_bytes);
    NUMBER(codec, launch->blocks);
    NUMBER(codec, launch->warps);
    NUMBER(codec, launch->blocks_per_sm);
    NUMBER(codec, launch->faulted);
    code_counters(codec, &launch->total);
    ARRAY(codec, &launch->lines);
    FOR_EACH(line, &launch->lines) {
        NUMBER(codec, line->line);
        code_counters(codec, &line->counters);
    }
    ARRAY(codec, &launch->branches);
    FOR_EACH(branch, &launch->branches) {
        NUMBER(codec, branch->line);
        NUMBER(codec, branch->ptx_line);
        NUMBER(codec, branch->reached);
        NUMBER(codec, branch->splits);
        NUMBER(codec, branch->warps);
    }
    ARRAY(codec, &launch->measured);
    FOR_EACH(branch, &launch->measured) {
        NUMBER(codec, branch->ptx_line);
        NUMBER(codec, branch->splits);
    }
    ARRAY(codec, &launch->visits);
    FOR_EACH(visits, &launch->visits) {
        NUMBER(codec, visits->warps);
        NUMBER(codec, visits->lanes);
    }
    ARRAY(codec, &launch->split_warps);
    FOR_EACH(warps, &launch->split_warps)
        NUMBER(codec, *warps);
}

static void code_finding(Codec *codec, Finding *finding) {
#define X(id, name) +1
    enum { KIND_COUNT = 0 FINDING_KINDS(X) };
#undef X
    NUMBER(codec, finding->kind);
    codec->damaged |= (u32)finding->kind >= KIND_COUNT;
    TEXT(codec, finding->message);
    OPTIONAL_TEXT(codec, finding->hint);
    NUMBER(codec, finding->count);
    ARRAY(codec, &finding->places);
    FOR_EACH(place, &finding->places) {
        TEXT(codec, place->file);
        NUMBER(codec, place->line);
        OPTIONAL_TEXT(codec, place->role);
        NUMBER(codec, place->has_thread);
        code_dim3(codec, &place->block);
        code_dim3(codec, &place->thread);
    }
}

static void code_result_check(Codec *codec, ResultCheck *check) {
    NUMBER(codec, check->verdict);
    codec->damaged |= (u32)check->verdict > RESULT_DIFFERENT;
    TEXT(codec, check->kernel);
    NUMBER(codec, check->launch);
    NUMBER(codec, check->bytes);
    OPTIONAL_TEXT(codec, check->message);
}

static void code_text_in_place(Codec *codec, char *text, size_t room) {
    const char *coded = code_text(codec, text);
    if (reading(codec))
        memcpy(text, coded, strnlen(coded, room - 1));
}

static void code_error(Codec *codec, GsError *error) {
    NUMBER(codec, error->status);
    code_text_in_place(codec, error->message, sizeof error->message);
    code_text_in_place(codec, error->file, sizeof error->file);
    NUMBER(codec, error->line);
    NUMBER(codec, error->column);
    code_text_in_place(codec, error->text, sizeof error->text);
}

static void code_source(Codec *codec, SourceRecord *source) {
    TEXT(codec, source->file);
    NUMBER(codec, source->length);
    CODE(codec, source->text, code_span(codec, source->text, source->length));
    OPTIONAL_TEXT(codec, source->phrases);
}

static void code_timed_span(Codec *codec, TimeSpan *span) {
    NUMBER(codec, span->kind);
    codec->damaged |= (u32)span->kind >= SPAN_KIND_COUNT;
    OPTIONAL_TEXT(codec, span->kernel);
    NUMBER(codec, span->process);
    NUMBER(codec, span->device);
    NUMBER(codec, span->stream);
    NUMBER(codec, span->bytes);
    NUMBER(codec, span->start_ns);
    NUMBER(codec, span->duration_ns);
}

static void code_record(Codec *codec, Record *record) {
    NUMBER(codec, record->kind);
    switch (record->kind) {
    case RECORD_DEVICE: code_bytes(codec, &record->device, sizeof record->device); break;
    case RECORD_KERNEL: code_kernel(codec, &record->kernel); break;
    case RECORD_RUNNING: NUMBER(codec, record->running_kernel); break;
    case RECORD_LAUNCH: code_launch(codec, &record->launch); break;
    case RECORD_FINDING:
        OPTIONAL_TEXT(codec, record->finding.kernel);
        code_finding(codec, &record->finding.finding);
        break;
    case RECORD_RESULT_CHECK: code_result_check(codec, &record->result_check); break;
    case RECORD_STUDY:
    case RECORD_PASSED_OVER:
    case RECORD_NOTE: TEXT(codec, record->note); break;
    case RECORD_ERROR: code_error(codec, &record->error); break;
    case RECORD_SOURCE: code_source(codec, &record->source); break;
    case RECORD_CENSUS:
        NUMBER(codec, record->census.kernel);
        TEXT(codec, record->census.json);
        break;
    case RECORD_SPAN: code_timed_span(codec, &record->span); break;
    default: codec->damaged = true;
    }
}

size_t record_encode(const Record *record, u8 *bytes, size_t room) {
    Codec codec = {.bytes = bytes, .size = room};
    code_record(&codec, (Record *)record);
    return codec.at;
}

bool record_decode(const u8 *bytes, size_t size, Arena *arena, Record *record) {
    Codec codec = {.bytes = (u8 *)bytes, .size = size, .arena = arena};
    memset(record, 0, sizeof *record);
    code_record(&codec, record);
    return !codec.damaged && codec.at == size;
}
