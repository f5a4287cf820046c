#include "frontend/trace/trace.h"

#include "frontend/path.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"
#include "frontend/trace/layout.h"
#include "sim/base/alloc.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LAUNCHES = 10 * 1000 * 1000, RESIDENT_TEXT_BYTES = 4 << 20 };

#define FRESH_ADDRESS_GAP ((u64)1 << 40)

static const char *const HEADER_KEYS[] = {"version", "gpu",     "recorded", "ptx",     "kernels", "variables",
                                          "sources", "phrases", "launches", "comment", "$schema", NULL};
static const char *const LAUNCH_KEYS[] = {"kernel",       "ptx",         "grid",      "block",      "shared_bytes",
                                          "shared_limit", "cooperative", "registers", "stream",     "arguments",
                                          "memory",       "variables",   "textures",  "no_results", "skipped",
                                          "hardware",     "comment",     NULL};

typedef struct {
    size_t start, end;
} Span;

struct Trace {
    char *path, *folder;
    void *mapping;
    size_t mapped_bytes;
    const char *text; /* past any byte-order mark */
    size_t length;
    json_t *header;
    VEC(Span) launches;
    u64 highest_address;
};

static GsStatus locate(const Trace *trace, size_t offset, GsError *err) {
    enum { SHOWN_BEFORE = 100 };
    size_t line_start = 0;
    u32 line = 1;
    for (const char *c = trace->text; (c = memchr(c, '\n', offset - (size_t)(c - trace->text))); line++)
        line_start = (size_t)(++c - trace->text);
    char shown[sizeof err->text] = "";
    if (offset - line_start < sizeof shown - SHOWN_BEFORE)
        memcpy(shown, trace->text + line_start, MIN(trace->length - line_start, sizeof shown - 1));
    return gs_locate(err, trace->path, line, (u32)(offset - line_start + 1), shown);
}

/* Jansson keeps no positions, so an error points to the key or string that its message quotes. */
static GsStatus locate_in(const Trace *trace, Span span, GsError *err) {
    const char *open = strchr(err->message, '\''), *close = open ? strchr(open + 1, '\'') : NULL, *found = NULL;
    if (close) {
        char *quoted = must_format("\"%.*s\"", (int)(close - open - 1), open + 1);
        found = memmem(trace->text + span.start, span.end - span.start, quoted, strlen(quoted));
        free(quoted);
    }
    return locate(trace, found ? (size_t)(found - trace->text) : span.start, err);
}

/* Text that has been read need not stay in memory. */
static void release_text(const Trace *trace, Span read) {
    if (read.start / RESIDENT_TEXT_BYTES != read.end / RESIDENT_TEXT_BYTES)
        madvise(trace->mapping, trace->mapped_bytes, MADV_DONTNEED);
}

static GsStatus parse_value(const Trace *trace, size_t *offset, json_t **out, GsError *err) {
    json_error_t error;
    size_t start = *offset, length = MIN(trace->length - start, MAX_TRACE_VALUE_BYTES);
    *out = json_loadb(trace->text + start, length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES,
                      &error);
    *offset += (size_t)error.position;
    release_text(trace, (Span){start, *offset});
    if (*out)
        return GS_OK;
    if (error.position >= MAX_TRACE_VALUE_BYTES) {
        gs_fail(err, GS_BAD_INPUT, "this takes more than the limit of %d MiB of JSON; put large data in a \"file\"",
                MAX_TRACE_VALUE_BYTES >> 20);
        return locate(trace, start, err);
    }
    gs_fail(err, GS_BAD_INPUT, "invalid JSON: %s", error.text);
    return locate(trace, *offset - (*offset > start), err);
}

/* Skips white space, and then `c` if it comes next. */
static bool take(const Trace *trace, size_t *offset, char c) {
    while (*offset < trace->length && trace->text[*offset] && strchr(" \t\r\n", trace->text[*offset]))
        ++*offset;
    bool found = c && *offset < trace->length && trace->text[*offset] == c;
    *offset += found;
    return found;
}

static size_t next_token(const Trace *trace, size_t offset) {
    take(trace, &offset, '\0');
    return offset;
}

static GsStatus fail_expecting(const Trace *trace, size_t offset, const char *what, GsError *err) {
    gs_fail(err, GS_BAD_INPUT, "invalid JSON: %s expected%s", what,
            offset == trace->length ? " before the end of the file" : "");
    return locate(trace, offset, err);
}

static void note_addresses(Trace *trace, const json_t *entry) {
    size_t i;
    json_t *region;
    json_array_foreach(json_object_get(entry, "memory"), i, region) {
        u64 address = 0;
        GsError reported_later;
        if (field_count(region, "address", UINT64_MAX >> 9, &address, &reported_later) == GS_OK)
            trace->highest_address = MAX(trace->highest_address, address);
    }
}

/* launches := '[' [value {',' value}] ']' */
static GsStatus index_launches(Trace *trace, size_t *offset, GsError *err) {
    if (!take(trace, offset, '['))
        return fail_expecting(trace, *offset, "a list of launches", err);
    if (take(trace, offset, ']'))
        return GS_OK;
    do {
        Span span = {.start = next_token(trace, *offset)};
        json_t *entry;
        GS_TRY(parse_value(trace, offset, &entry, err));
        span.end = *offset;
        note_addresses(trace, entry);
        json_decref(entry);
        if (trace->launches.count == MAX_LAUNCHES)
            return gs_fail(err, GS_BAD_INPUT, "%s has more than the limit of %d launches", trace->path, MAX_LAUNCHES);
        VEC_PUSH(&trace->launches, span);
    } while (take(trace, offset, ','));
    return take(trace, offset, ']') ? GS_OK : fail_expecting(trace, *offset, "',' or ']'", err);
}

static GsStatus read_member_value(Trace *trace, const json_t *name, size_t start, size_t *offset, GsError *err) {
    const char *key = json_string_value(name);
    if (!key)
        return fail_expecting(trace, start, "a key in double quotes", err);
    if (json_object_get(trace->header, key)) {
        gs_fail(err, GS_BAD_INPUT, "invalid JSON: duplicate key '%s'", key);
        return locate(trace, start, err);
    }
    if (!take(trace, offset, ':'))
        return fail_expecting(trace, *offset, "':'", err);
    json_t *value = json_null();
    GS_TRY(strcmp(key, "launches") == 0 ? index_launches(trace, offset, err) : parse_value(trace, offset, &value, err));
    json_object_set_new(trace->header, key, value);
    return GS_OK;
}

/* trace := '{' [string ':' value {',' string ':' value}] '}' */
static GsStatus index_file(Trace *trace, GsError *err) {
    size_t offset = 0;
    if (!take(trace, &offset, '{'))
        return fail_expecting(trace, offset, "'{'", err);
    for (bool more = !take(trace, &offset, '}'); more;) {
        size_t start = next_token(trace, offset);
        json_t *name;
        GS_TRY(parse_value(trace, &offset, &name, err));
        GsStatus status = read_member_value(trace, name, start, &offset, err);
        json_decref(name);
        GS_TRY(status);
        more = take(trace, &offset, ',');
        if (!more && !take(trace, &offset, '}'))
            return fail_expecting(trace, offset, "',' or '}'", err);
        if (json_object_size(trace->header) > COUNT_OF(HEADER_KEYS) * 4)
            return GS_OK; /* some of so many keys are unknown, which the caller reports */
    }
    offset = next_token(trace, offset);
    return offset == trace->length ? GS_OK : fail_expecting(trace, offset, "the end of the file", err);
}

static GsStatus check_header(const json_t *header, GsError *err) {
    u64 version = TRACE_VERSION;
    GS_TRY(field_count(header, "version", UINT32_MAX, &version, err));
    if (version < 1 || version > TRACE_VERSION)
        return gs_fail(err, GS_UNSUPPORTED, "unknown trace format 'version' %u; this gpusim reads version %d",
                       (u32)version, TRACE_VERSION);
    if (json_object_get(header, "kernel"))
        return gs_fail(err, GS_BAD_INPUT, "'kernel' belongs in a launch: write \"launches\": [{\"kernel\": ...}]");
    GS_TRY(fields_check(header, HEADER_KEYS, KEYS("launches"), err));
    const char *gpu = NULL, *recorded = "simulator";
    json_t *object = NULL;
    GS_TRY(field_text(header, "gpu", &gpu, err));
    GS_TRY(field_text(header, "recorded", &recorded, err));
    if (strcmp(recorded, "hardware") != 0 && strcmp(recorded, "simulator") != 0)
        return gs_fail(err, GS_BAD_INPUT, "'recorded' must be \"hardware\" or \"simulator\"");
    GS_TRY(field_of_type(header, "kernels", JSON_OBJECT, &object, err));
    GS_TRY(field_of_type(header, "variables", JSON_OBJECT, &object, err));
    GS_TRY(field_of_type(header, "phrases", JSON_OBJECT, &object, err));
    return field_of_type(header, "sources", JSON_OBJECT, &object, err);
}

static GsStatus map_open_file(Trace *trace, int fd, GsError *err) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return file_fail(err, "read", trace->path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return gs_fail(err, GS_BAD_INPUT, "%s is %s", trace->path,
                       S_ISREG(status.st_mode) ? "empty" : "not a regular file");
    void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED)
        return file_fail(err, "read", trace->path);
    trace->mapping = mapping;
    trace->mapped_bytes = (size_t)status.st_size;
    if (memchr(mapping, '\0', MIN(trace->mapped_bytes, 4)))
        return gs_fail(err, GS_BAD_INPUT, "%s is not UTF-8 text; if it is saved as UTF-16, save it as UTF-8",
                       trace->path);
    size_t mark = trace->mapped_bytes >= 3 && memcmp(mapping, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    trace->text = (const char *)mapping + mark;
    trace->length = trace->mapped_bytes - mark;
    return GS_OK;
}

static GsStatus find_folder(Trace *trace, GsError *err) {
    char *given = path_folder(trace->path), *real_file = NULL;
    trace->folder = realpath(given, NULL);
    free(given);
    if (!trace->folder)
        return file_fail(err, "read", trace->path);
    GsStatus status = trace_file_path(trace->folder, path_name(trace->path), &real_file, err);
    free(real_file);
    return status;
}

static GsStatus load(Trace *trace, GsError *err) {
    GS_TRY(find_folder(trace, err));
    int fd = open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return file_fail(err, "read", trace->path);
    GsStatus status = map_open_file(trace, fd, err);
    close(fd);
    GS_TRY(status);
    GS_TRY(index_file(trace, err));
    if (check_header(trace->header, err) != GS_OK)
        return locate_in(trace, (Span){0, trace->length}, err);
    json_object_del(trace->header, "launches");
    return GS_OK;
}

GsStatus trace_open(const char *path, Trace **out, GsError *err) {
    Trace *trace = NEW(Trace);
    trace->path = path_is_folder(path) ? path_join(path, TRACE_FILE) : must_strdup(path);
    trace->header = json_object();
    GsStatus status = load(trace, err);
    *out = status == GS_OK ? trace : NULL;
    if (status != GS_OK)
        trace_close(trace);
    return status;
}

void trace_close(Trace *trace) {
    if (!trace)
        return;
    if (trace->mapping)
        munmap(trace->mapping, trace->mapped_bytes);
    json_decref(trace->header);
    VEC_FREE(&trace->launches);
    free(trace->folder);
    free(trace->path);
    free(trace);
}

const char *trace_path(const Trace *trace) {
    return trace->path;
}

const char *trace_folder(const Trace *trace) {
    return trace->folder;
}

const char *trace_gpu(const Trace *trace) {
    return json_string_value(json_object_get(trace->header, "gpu"));
}

bool trace_is_from_hardware(const Trace *trace) {
    const char *recorded = json_string_value(json_object_get(trace->header, "recorded"));
    return recorded && strcmp(recorded, "hardware") == 0;
}

Memory *trace_create_memory(const Trace *trace) {
    u64 clear = round_up(trace->highest_address + FRESH_ADDRESS_GAP, FRESH_ADDRESS_GAP);
    return memory_create(MAX(clear, DEFAULT_DEVICE_BASE), DEFAULT_DEVICE_SPAN);
}

json_t *trace_header(const Trace *trace) {
    return trace->header;
}

u32 trace_launch_count(const Trace *trace) {
    return trace->launches.count;
}

GsStatus trace_visit(const Trace *trace, LaunchVisitor visit, void *context, GsError *err) {
    for (u32 index = 0; index < trace->launches.count; index++) {
        Span span = trace->launches.items[index];
        size_t offset = span.start;
        json_t *entry;
        GS_TRY(parse_value(trace, &offset, &entry, err));
        err->file[0] = '\0';
        const char *kernel = NULL;
        GsStatus status = fields_check(entry, LAUNCH_KEYS, KEYS("kernel"), err);
        if (status == GS_OK)
            status = field_text(entry, "kernel", &kernel, err);
        if (status == GS_OK)
            status = visit(context, entry, index, err);
        json_decref(entry);
        if (status != GS_OK && err->file[0])
            return status;
        if (status != GS_OK) {
            locate_in(trace, span, err);
            return gs_context(err, "launches[%u]", index);
        }
    }
    return GS_OK;
}

typedef struct {
    LaunchVisitor edit;
    void *context;
    FILE *stream;
} Rewrite;

static GsStatus rewrite_launch(void *context, json_t *entry, u32 index, GsError *err) {
    const Rewrite *rewrite = context;
    if (rewrite->edit)
        GS_TRY(rewrite->edit(rewrite->context, entry, index, err));
    layout_launch(rewrite->stream, entry, index == 0);
    return GS_OK;
}

GsStatus trace_rewrite(const Trace *trace, LaunchVisitor edit, void *context, GsError *err) {
    AtomicFile file;
    GS_TRY(atomic_file_open(trace->path, &file, err));
    layout_header(file.stream, trace->header);
    GsStatus status = trace_visit(trace, rewrite_launch, &(Rewrite){edit, context, file.stream}, err);
    fputs(LAYOUT_ENDING, file.stream);
    if (status == GS_OK)
        status = atomic_file_commit(&file, err);
    atomic_file_discard(&file);
    return status;
}
