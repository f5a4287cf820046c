/* The kernels and variables that CUDA source declares, and its tokens, through libclang. */
#pragma once

#include "sim/base/alloc.h"
#include "sim/base/error.h"

typedef struct {
    const char *name, *text;
    size_t length;
} SourceText;

typedef struct {
    const char *name;
    const char *type; /* with typedefs resolved; NULL where it depends on a template, or is in error */
} Declared;

typedef struct {
    Declared self;
    const char *symbol; /* NULL for a template */
    bool is_function;
    Declared *parameters;
    u32 parameter_count;
} Declaration;

/* All zeros is an empty list. */
typedef struct {
    Declaration *items;
    u32 count, capacity;
    Arena arena;
} Declarations;

/* Parses files[main] and adds what it declares outside system headers. The other files stand in for those of their
 * names. Fails with GS_UNSUPPORTED where libclang or CUDA's headers are missing. */
GsStatus declarations_read(const SourceText *files, u32 file_count, u32 main, Declarations *out, GsError *err);

/* The same for one file without what it includes. That is far quicker, and leaves types from headers unknown. */
GsStatus declarations_skim(const SourceText *file, Declarations *out, GsError *err);

typedef struct {
    const char *text; /* within the file's */
    u32 length, line;
    bool is_name;
} SourceToken;

typedef VEC(SourceToken) SourceTokens;

/* Adds the file's tokens, without comments and preprocessor directives. Macros are not expanded. */
GsStatus tokens_read(const SourceText *file, SourceTokens *out, GsError *err);

/* By its symbol; or by its name, as a template must be, where that leaves no doubt. A definition usually comes last. */
const Declaration *declarations_find(const Declarations *declarations, const char *symbol, bool is_function);

void declarations_free(Declarations *declarations);
