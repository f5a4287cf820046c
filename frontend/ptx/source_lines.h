/* Turns .loc directives into a program's lines and locations. */
#pragma once

#include "frontend/ptx/index.h"

typedef struct {
    Arena *arena; /* the program's */
    VEC(SourceLine) lines;
    VEC(SourceLocation) locations;
    VEC(u32) user_locations; /* for each location, the innermost one of its chain in the user's files, or NO_INDEX */
    Map line_indices, latest_locations, files, function_names;
} SourceLines;

/* Whether a file is CUDA's or the system's, and so not the user's. */
bool is_system_header(const char *path);

/* What follows .loc. Returns the new location, or `current` for one that names no line. */
u32 parse_location(SourceLines *lines, Lexer *lexer, SourceUnit *unit, u32 current);

/* The index of the line that an instruction counts under. `location` may be NO_INDEX. */
u32 line_of(SourceLines *lines, const SourceUnit *unit, u32 location, u32 ptx_line);

/* Hands the lines and locations to the program and frees the rest. */
void source_lines_finish(SourceLines *lines, Program *program);
