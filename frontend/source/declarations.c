#include "frontend/source/declarations.h"

#include "frontend/demangle.h"

#include <string.h>

void declarations_free(Declarations *declarations) {
    arena_free(&declarations->arena);
    VEC_FREE(declarations);
}

static bool same_names(const Declaration *a, const Declaration *b) {
    bool same = a->parameter_count == b->parameter_count;
    for (u32 i = 0; same && i < a->parameter_count; i++)
        same = strcmp(a->parameters[i].name, b->parameters[i].name) == 0;
    return same;
}

const Declaration *declarations_find(const Declarations *declarations, const char *symbol, bool is_function) {
    const Declaration *exact = NULL, *named = NULL;
    bool doubtful = false;
    char *demangled = demangle(symbol);
    FOR_EACH(declaration, declarations) {
        if (declaration->is_function != is_function)
            continue;
        if (declaration->symbol && strcmp(declaration->symbol, symbol) == 0)
            exact = declaration;
        if (is_called(demangled, declaration->self.name)) {
            doubtful |= named && !same_names(named, declaration);
            named = declaration;
        }
    }
    free(demangled);
    return exact || doubtful ? exact : named;
}

#ifndef CLANG_LIBRARY

GsStatus declarations_read(const SourceText *files, u32 file_count, u32 main, Declarations *out, GsError *err) {
    (void)files, (void)file_count, (void)main, (void)out;
    return gs_fail(err, GS_UNSUPPORTED, "this gpusim was built without libclang (package libclang-dev)");
}

GsStatus declarations_skim(const SourceText *file, Declarations *out, GsError *err) {
    return declarations_read(file, 1, 0, out, err);
}

GsStatus tokens_read(const SourceText *file, SourceTokens *out __attribute__((unused)), GsError *err) {
    return declarations_skim(file, NULL, err);
}

#else

#include <clang-c/Index.h>
#include <dlfcn.h>

// clang-format off
#define CLANG_FUNCTIONS(X) \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit) X(disposeTranslationUnit) X(getTranslationUnitCursor) \
    X(visitChildren) X(getCursorLocation) X(Location_isInSystemHeader) X(getCursorSpelling) X(Cursor_getMangling) \
    X(getCursorType) X(getCanonicalType) X(getTypeSpelling) X(isInvalidDeclaration) X(getCString) X(disposeString) \
    X(getFile) X(getLocationForOffset) X(getRange) X(tokenize) X(disposeTokens) X(getTokenKind) X(getTokenExtent) \
    X(getRangeStart) X(getRangeEnd) X(getFileLocation)
// clang-format on

typedef struct {
#define X(name) __typeof__(clang_##name) *name;
    CLANG_FUNCTIONS(X)
#undef X
    Declarations *found;
    SourceTokens *tokens;     /* if these are wanted instead */
    VEC(Declared) parameters; /* of the function being visited */
    bool is_kernel, saw_cuda;
} Clang;

/* CUDA 13 no longer has a header that clang asks for. */
#define STAND_IN_FOLDER "/gpusim"
static const struct CXUnsavedFile STAND_IN = {STAND_IN_FOLDER "/texture_fetch_functions.h", "", 0};

static const char *const ARGUMENTS[] = {"-xcuda",     "--cuda-device-only", "--cuda-gpu-arch=sm_80",
                                        "-nocudalib", "-std=c++17",         "-ferror-limit=0",
                                        "-w",         "-idirafter",         STAND_IN_FOLDER};

#define AS_ATTRIBUTE(name) "-D__" #name "__=__attribute__((" #name "))"
static const char *const SKIMMING_ARGUMENTS[] = {"-xcuda",
                                                 "--cuda-device-only",
                                                 "-nocudalib",
                                                 "-nocudainc",
                                                 "-std=c++17",
                                                 "-ferror-limit=0",
                                                 "-w",
                                                 AS_ATTRIBUTE(global),
                                                 AS_ATTRIBUTE(device),
                                                 AS_ATTRIBUTE(host),
                                                 AS_ATTRIBUTE(constant),
                                                 AS_ATTRIBUTE(shared),
                                                 "-D__managed__=",
                                                 "-D__forceinline__=",
                                                 "-D__grid_constant__=",
                                                 "-D__launch_bounds__(...)=",
                                                 "-D__align__(n)="};

static bool load(Clang *clang) {
    void *library = dlopen(CLANG_LIBRARY, RTLD_LAZY | RTLD_LOCAL); /* LLVM does not bear unloading */
#define X(name) &&(clang->name = dlsym(library, "clang_" #name))
    return library CLANG_FUNCTIONS(X);
#undef X
}

static const char *keep(const Clang *clang, CXString string) {
    const char *text = clang->getCString(string);
    const char *copy = arena_text(&clang->found->arena, text ? text : "", text ? strlen(text) : 0);
    clang->disposeString(string);
    return copy;
}

static Declared declared(const Clang *clang, CXCursor cursor) {
    const char *type = keep(clang, clang->getTypeSpelling(clang->getCanonicalType(clang->getCursorType(cursor))));
    bool known = !clang->isInvalidDeclaration(cursor) && !strstr(type, "type-parameter");
    return (Declared){keep(clang, clang->getCursorSpelling(cursor)), known ? type : NULL};
}

static enum CXChildVisitResult visit_function(CXCursor cursor, CXCursor parent __attribute__((unused)), void *context) {
    Clang *clang = context;
    clang->is_kernel |= cursor.kind == CXCursor_CUDAGlobalAttr;
    if (cursor.kind == CXCursor_ParmDecl)
        VEC_PUSH(&clang->parameters, declared(clang, cursor));
    return CXChildVisit_Continue;
}

static void add_declaration(Clang *clang, CXCursor cursor) {
    bool is_function = cursor.kind != CXCursor_VarDecl;
    clang->parameters.count = 0;
    clang->is_kernel = false;
    if (is_function)
        clang->visitChildren(cursor, visit_function, clang);
    if (is_function && !clang->is_kernel)
        return;
    bool has_symbol = cursor.kind != CXCursor_FunctionTemplate && !clang->isInvalidDeclaration(cursor);
    Declaration declaration = {.self = declared(clang, cursor),
                               .symbol = has_symbol ? keep(clang, clang->Cursor_getMangling(cursor)) : NULL,
                               .is_function = is_function,
                               .parameters = arena_copy(&clang->found->arena, clang->parameters.items,
                                                        clang->parameters.count, sizeof(Declared)),
                               .parameter_count = clang->parameters.count};
    VEC_PUSH(clang->found, declaration);
}

static enum CXChildVisitResult visit_scope(CXCursor cursor, CXCursor parent __attribute__((unused)), void *context) {
    Clang *clang = context;
    if (clang->Location_isInSystemHeader(clang->getCursorLocation(cursor))) {
        if (!clang->saw_cuda && cursor.kind == CXCursor_StructDecl)
            clang->saw_cuda = strcmp(keep(clang, clang->getCursorSpelling(cursor)), "dim3") == 0;
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
        cursor.kind == CXCursor_VarDecl)
        add_declaration(clang, cursor);
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                    cursor.kind == CXCursor_UnexposedDecl;
    return is_scope ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* Whether the space between two tokens has a line end that no backslash continues. */
static bool ends_line(const char *gap, size_t length) {
    const char *last = memrchr(gap, '\n', length);
    if (!last)
        return false;
    const char *before = memrchr(gap, '\n', (size_t)(last - gap));
    return before || !memchr(gap, '\\', (size_t)(last - gap));
}

static void add_tokens(const Clang *clang, CXTranslationUnit unit, const char *path, const SourceText *source) {
    CXFile file = clang->getFile(unit, path);
    CXSourceRange whole = clang->getRange(clang->getLocationForOffset(unit, file, 0),
                                          clang->getLocationForOffset(unit, file, (u32)source->length));
    CXToken *tokens;
    u32 count, end = 0;
    bool in_directive = false;
    clang->tokenize(unit, whole, &tokens, &count);
    for (u32 i = 0; i < count; i++) {
        CXSourceRange extent = clang->getTokenExtent(unit, tokens[i]);
        CXTokenKind kind = clang->getTokenKind(tokens[i]);
        u32 line, start, gap = end;
        clang->getFileLocation(clang->getRangeStart(extent), NULL, &line, NULL, &start);
        clang->getFileLocation(clang->getRangeEnd(extent), NULL, NULL, NULL, &end);
        in_directive = source->text[start] == '#' || (in_directive && !ends_line(source->text + gap, start - gap));
        if (!in_directive && kind != CXToken_Comment)
            VEC_PUSH(clang->tokens, (SourceToken){source->text + start, end - start, line, kind == CXToken_Identifier});
    }
    clang->disposeTokens(unit, tokens, count);
}

static GsStatus parse(const SourceText *files, u32 file_count, u32 main, bool skims, Clang clang, GsError *err) {
    clang.saw_cuda = skims;
    if (!load(&clang))
        return gs_fail(err, GS_UNSUPPORTED, "libclang is not installed here");
    struct CXUnsavedFile *unsaved = NEW_ARRAY(struct CXUnsavedFile, file_count + 1);
    for (u32 i = 0; i < file_count; i++)
        unsaved[i] = (struct CXUnsavedFile){files[i].name, files[i].text, files[i].length};
    unsaved[file_count] = STAND_IN;
    CXIndex index = clang.createIndex(0, 0);
    char *path = must_format("%s%s", *files[main].name == '/' ? "" : "./", files[main].name); /* never an option */
    unsaved[main].Filename = path;
    CXTranslationUnit unit =
        clang.parseTranslationUnit(index, path, skims ? SKIMMING_ARGUMENTS : ARGUMENTS,
                                   skims ? COUNT_OF(SKIMMING_ARGUMENTS) : COUNT_OF(ARGUMENTS), unsaved, file_count + 1,
                                   CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing |
                                       (skims ? CXTranslationUnit_SingleFileParse : 0));
    if (unit) {
        if (clang.tokens)
            add_tokens(&clang, unit, path, &files[main]);
        else
            clang.visitChildren(clang.getTranslationUnitCursor(unit), visit_scope, &clang);
        clang.disposeTranslationUnit(unit);
    }
    clang.disposeIndex(index);
    VEC_FREE(&clang.parameters);
    free(unsaved);
    free(path);
    if (!unit)
        return gs_fail(err, GS_BAD_INPUT, "libclang cannot parse %s", files[main].name);
    return clang.saw_cuda ? GS_OK : gs_fail(err, GS_UNSUPPORTED, "libclang does not find the CUDA toolkit's headers");
}

GsStatus declarations_read(const SourceText *files, u32 file_count, u32 main, Declarations *out, GsError *err) {
    return parse(files, file_count, main, false, (Clang){.found = out}, err);
}

GsStatus declarations_skim(const SourceText *file, Declarations *out, GsError *err) {
    return parse(file, 1, 0, true, (Clang){.found = out}, err);
}

GsStatus tokens_read(const SourceText *file, SourceTokens *out, GsError *err) {
    return parse(file, 1, 0, true, (Clang){.tokens = out}, err);
}

#endif
