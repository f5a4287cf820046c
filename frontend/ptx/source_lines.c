#include "frontend/ptx/source_lines.h"

#include <fnmatch.h>

static const char *const SYSTEM_HEADERS[] = {
    "/usr/include/*",
    "/usr/lib/*",
    "/usr/local/cuda*/include/*",
    "/opt/cuda*/include/*",
    "*/targets/*-linux/include/*",
    "*/bin/..*/include/*", /* as nvcc names its own headers, wherever it is installed */
    "*/include/cccl/*",
    "*/include/c++/*",
    "*/lib/clang/*/include/*",
    "*-packages/nvidia/*",
    "*/triton/language/*",
};

typedef struct {
    const char *path;
    bool system;
} SourceFile;

bool is_system_header(const char *path) {
    for (u32 i = 0; i < COUNT_OF(SYSTEM_HEADERS); i++)
        if (fnmatch(SYSTEM_HEADERS[i], path, 0) == 0)
            return true;
    return false;
}

static const SourceFile *file_at(SourceLines *lines, const char *path) {
    MapEntry *entry = map_entry(&lines->files, (uintptr_t)path, NO_TEXT);
    if (!entry->value) {
        SourceFile *file = entry->value = ARENA_ARRAY(lines->arena, SourceFile, 1);
        file->path = arena_text(lines->arena, path, strlen(path));
        file->system = is_system_header(path);
    }
    return entry->value;
}

static void index_string_labels(SourceUnit *unit) {
    const char *start = unit->strings.start, *end = start + unit->strings.length;
    for (const char *colon; (colon = memchr(start, ':', end - start)); start = colon + 1) {
        const char *name = colon;
        while (name > start && name[-1] > ' ')
            name--;
        map_entry(&unit->string_labels, 0, (Text){name, (u32)(colon - name)})->value = (char *)colon + 1;
    }
    unit->strings.length = 0;
}

/* The demangled string that .b8 directives spell from `at` on, after `skip` bytes. */
static const char *read_function_name(Arena *arena, const SourceUnit *unit, const char *at, u64 skip) {
    GsError ignored;
    Lexer lexer;
    VEC(char) symbol = {0};
    lexer_start(&lexer, &unit->source, (Place){at, 1}, &ignored);
    while ((accept_dotted(&lexer, "b8") || accept_token(&lexer, ',')) && lexer.token.kind == TOKEN_INTEGER) {
        char byte = (char)next_token(&lexer).bits;
        if (skip)
            skip--;
        else if (byte)
            VEC_PUSH(&symbol, byte);
        else
            break;
    }
    const char *name = symbol.count ? readable_name(arena, (Text){symbol.items, symbol.count}) : NULL;
    VEC_FREE(&symbol);
    return name;
}

/* function_name := label ('+' integer)? */
static const char *parse_function_name(SourceLines *lines, Lexer *lexer, SourceUnit *unit) {
    if (unit->strings.length)
        index_string_labels(unit);
    const char *at = accept_dotted(lexer, "debug_str")
                         ? unit->strings.start
                         : map_lookup(&unit->string_labels, 0, expect_token(lexer, TOKEN_NAME, "a label"));
    u64 skip = parse_offset(lexer);
    if (!at)
        return NULL;
    MapEntry *entry = map_entry(&lines->function_names, (uintptr_t)at + skip, NO_TEXT);
    if (!entry->value)
        entry->value = (char *)read_function_name(lines->arena, unit, at, skip);
    return entry->value;
}

typedef struct {
    const SourceFile *file; /* NULL if no .file has its number */
    u32 line, column;
} Position;

/* position := file line column */
static Position parse_position(SourceLines *lines, Lexer *lexer, const SourceUnit *unit) {
    const char *path = map_lookup(&unit->files, expect_u32(lexer), NO_TEXT);
    Position position = {.file = path ? file_at(lines, path) : NULL};
    position.line = expect_u32(lexer);
    position.column = expect_u32(lexer);
    return position;
}

static MapEntry *latest_at(SourceLines *lines, Position position) {
    return map_entry(&lines->latest_locations, (u64)position.line << 32 | position.column,
                     text_of(position.file->path));
}

static u32 add_location(SourceLines *lines, Position position, const char *function, u32 inlined_at) {
    u32 index = lines->locations.count;
    u32 outer = inlined_at == NO_INDEX ? NO_INDEX : lines->user_locations.items[inlined_at];
    VEC_PUSH(&lines->locations,
             (SourceLocation){position.file->path, function, position.line, position.column, inlined_at});
    VEC_PUSH(&lines->user_locations, position.file->system || !position.line ? outer : index);
    latest_at(lines, position)->number = index + 1;
    return index;
}

/* A call site means the latest .loc at its position, which says what that was inlined into in turn. */
static u32 call_site(SourceLines *lines, Position position) {
    if (!position.file)
        return NO_INDEX;
    u32 latest = (u32)latest_at(lines, position)->number;
    return latest ? latest - 1 : add_location(lines, position, NULL, NO_INDEX);
}

/* '.loc' position (',' 'function_name' function_name ',' 'inlined_at' position)? */
u32 parse_location(SourceLines *lines, Lexer *lexer, SourceUnit *unit, u32 current) {
    Position position = parse_position(lines, lexer, unit);
    const char *function = NULL;
    u32 inlined_at = NO_INDEX;
    while (accept_token(lexer, ',')) {
        int attribute = text_among(lexer->token.text, "function_name inlined_at");
        if (attribute < 0)
            fail_expected(lexer, "function_name or inlined_at");
        next_token(lexer);
        if (attribute == 0)
            function = parse_function_name(lines, lexer, unit);
        else
            inlined_at = call_site(lines, parse_position(lines, lexer, unit));
    }
    if (!position.file)
        return NO_INDEX;
    u32 location = add_location(lines, position, function, inlined_at);
    return position.line ? location : current;
}

u32 line_of(SourceLines *lines, const SourceUnit *unit, u32 location, u32 ptx_line) {
    SourceLine line;
    if (location == NO_INDEX) {
        line = (SourceLine){file_at(lines, unit->source.name)->path, ptx_line};
    } else {
        u32 user = lines->user_locations.items[location];
        const SourceLocation *shown = &lines->locations.items[user == NO_INDEX ? location : user];
        line = (SourceLine){shown->file, shown->line};
    }
    MapEntry *entry = map_entry(&lines->line_indices, line.line, text_of(line.file));
    if (!entry->number) {
        VEC_PUSH(&lines->lines, line);
        entry->number = lines->lines.count;
    }
    return (u32)entry->number - 1;
}

void source_lines_finish(SourceLines *lines, Program *program) {
    program->line_count = lines->lines.count;
    program->lines = arena_copy(lines->arena, lines->lines.items, lines->lines.count, sizeof(SourceLine));
    program->location_count = lines->locations.count;
    program->locations =
        arena_copy(lines->arena, lines->locations.items, lines->locations.count, sizeof(SourceLocation));
    VEC_FREE(&lines->lines);
    VEC_FREE(&lines->locations);
    VEC_FREE(&lines->user_locations);
    map_free(&lines->line_indices);
    map_free(&lines->latest_locations);
    map_free(&lines->files);
    map_free(&lines->function_names);
}
