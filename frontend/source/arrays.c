#include "frontend/source/arrays.h"

#include "frontend/demangle.h"
#include "frontend/file.h"
#include "frontend/path.h"
#include "frontend/source/declarations.h"
#include "frontend/trace/signature.h"

#include <string.h>

enum { LARGEST_SOURCE = 16 << 20 };

typedef struct {
    Declarations skimmed, parsed;
    bool is_parsed;
} SourceFile;

const NamedArray *arrays_at(const Arrays *arrays, const Memory *memory, u64 address) {
    const Allocation *allocation = memory_find(memory, address);
    const NamedArray *nearest = NULL;
    FOR_EACH(array, arrays)
        if (allocation && array->address >= allocation->address && array->address <= address &&
            (!nearest || array->address > nearest->address))
            nearest = array;
    return nearest;
}

/* A file that cannot be read declares nothing. */
static void read_file(const char *path, bool skims, Declarations *declarations) {
    FileBytes text;
    GsError err;
    if (path_has_suffix(path, ".ptx") || file_read_text(path, LARGEST_SOURCE, &text, &err) != GS_OK)
        return;
    SourceText source = {path, text.data, text.size};
    if (skims)
        declarations_skim(&source, declarations, &err);
    else
        declarations_read(&source, 1, 0, declarations, &err);
    free(text.data);
}

static SourceFile *open_file(SourceNames *names, const char *path) {
    void **slot = map_slot(&names->files, path);
    if (!*slot)
        read_file(path, true, &((SourceFile *)(*slot = NEW(SourceFile)))->skimmed);
    return *slot;
}

/* CUDA's headers take a second to parse, which only types from headers and kernels made by macros need. */
static const Declaration *find(SourceNames *names, const Program *program, const char *symbol, bool is_function) {
    const char *path = program->lines[program->functions[0].insns->line].file;
    SourceFile *file = open_file(names, path);
    const Declaration *found = declarations_find(&file->skimmed, symbol, is_function);
    if (is_function ? found && found->parameter_count == program->param_count : !found || found->self.type)
        return found;
    if (!file->is_parsed)
        read_file(path, false, &file->parsed);
    file->is_parsed = true;
    return declarations_find(&file->parsed, symbol, is_function);
}

const Parameter *source_names_parameters(SourceNames *names, const Program *program) {
    void **slot = map_slot(&names->kernels, program->symbol);
    if (*slot)
        return *slot;
    Parameter *parameters = signature_read(&names->arena, program->symbol, program->params, program->param_count, NULL);
    const Declaration *kernel = find(names, program, program->symbol, true);
    for (u32 i = 0; kernel && kernel->parameter_count == program->param_count && i < program->param_count; i++) {
        Declared declared = kernel->parameters[i];
        const char *name = *declared.name ? declared.name : parameters[i].name;
        if (declared.type && strncmp(program->symbol, "_Z", 2) != 0)
            parameters[i] = signature_read_type(declared.type, strlen(declared.type));
        parameters[i].name = name;
    }
    return *slot = parameters;
}

static void add_variables(SourceNames *names, const Memory *memory, const Program *program, Arrays *arrays) {
    for (const Allocation *each = memory_next(memory, 0); each; each = memory_next(memory, each->address + 1)) {
        if (!each->name ||
            (each->kind != MEMORY_VARIABLE && each->kind != MEMORY_CONSTANT && each->kind != MEMORY_MANAGED))
            continue;
        const Declaration *variable = find(names, program, each->name, false);
        const char *type = variable ? variable->self.type : NULL;
        Parameter declared = type ? signature_read_type(type, strlen(type)) : (Parameter){0};
        VEC_PUSH(arrays, (NamedArray){each->name, each->address, declared.is_pointer ? NULL : declared.element, 0});
    }
}

void source_names_find_arrays(SourceNames *names, const Memory *memory, const Launch *launch, Arrays *arrays) {
    const Program *program = kernel_program(launch->kernel);
    const Parameter *parameters = source_names_parameters(names, program);
    arrays->count = 0;
    add_variables(names, memory, program, arrays);
    for (u32 i = 0; i < program->param_count; i++) {
        u64 address;
        if (program->params[i].size != sizeof address || (parameters[i].element && !parameters[i].is_pointer))
            continue;
        memcpy(&address, (const u8 *)launch->params + program->params[i].offset, sizeof address);
        if (memory_find(memory, address))
            VEC_PUSH(arrays, (NamedArray){parameters[i].name, address, parameters[i].element, i + 1});
    }
}

void source_names_free(SourceNames *names) {
    FOR_EACH(entry, &names->files) {
        SourceFile *file = entry->value;
        declarations_free(&file->skimmed);
        declarations_free(&file->parsed);
        free(file);
    }
    map_free(&names->files);
    map_free(&names->kernels);
    arena_free(&names->arena);
}
