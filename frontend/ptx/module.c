#include "frontend/ptx/module.h"

#include "frontend/ptx/decode.h"
#include "frontend/ptx/source_lines.h"
#include "sim/services/heap.h"

typedef struct {
    const char *symbol;
    Program *program; /* NULL until decoded */
    Kernel *kernel;
    bool uses_heap;
} KernelEntry;

struct PtxModule {
    ModuleIndex index;
    ModuleVariables variables;
    KernelEntry *kernels; /* one for each of the index's */
    Map names;            /* -> PtxVariable or KernelEntry; of equal names in several sources, the first */
};

enum { NAME_OF_VARIABLE, NAME_OF_KERNEL };

static void add_name(PtxModule *module, u64 tag, const char *name, void *meaning) {
    MapEntry *entry = map_entry(&module->names, tag, text_of(name));
    if (!entry->value)
        entry->value = meaning;
}

GsStatus ptx_module_open(const PtxSource *sources, u32 source_count, PtxModule **out, GsError *err) {
    PtxModule *module = NEW(PtxModule);
    ModuleIndex *index = &module->index;
    GsStatus status = index_sources(index, sources, source_count, err);
    if (status != GS_OK) {
        index_free(index);
        free(module);
        return status;
    }
    variables_create(&module->variables, index);
    for (u32 i = 0; i < index->variables.count; i++)
        add_name(module, NAME_OF_VARIABLE, ptx_variable_at(module, i)->symbol, ptx_variable_at(module, i));
    module->kernels = ARENA_ARRAY(&index->arena, KernelEntry, index->kernels.count);
    for (u32 i = 0; i < index->kernels.count; i++) {
        Text name = index->kernels.items[i]->name;
        module->kernels[i].symbol = arena_text(&index->arena, name.start, name.length);
        add_name(module, NAME_OF_KERNEL, module->kernels[i].symbol, &module->kernels[i]);
    }
    *out = module;
    return GS_OK;
}

void ptx_module_close(PtxModule *module) {
    if (!module)
        return;
    for (u32 i = 0; i < module->index.kernels.count; i++) {
        if (module->kernels[i].kernel)
            kernel_destroy(module->kernels[i].kernel);
        program_free(module->kernels[i].program);
    }
    variables_free(&module->variables);
    map_free(&module->names);
    index_free(&module->index);
    free(module);
}

PtxSource ptx_module_source(const PtxModule *module, u32 index) {
    return module->index.units[index].source;
}

u32 ptx_module_source_count(const PtxModule *module) {
    return module->index.unit_count;
}

void ptx_visit_user_files(const PtxModule *module, void (*visit)(void *context, const char *path), void *context) {
    for (u32 unit = 0; unit < module->index.unit_count; unit++) {
        FOR_EACH(file, &module->index.units[unit].files)
            if (!is_system_header(file->value))
                visit(context, file->value);
    }
}

u32 ptx_variable_count(const PtxModule *module) {
    return module->index.variables.count;
}

PtxVariable *ptx_variable_at(PtxModule *module, u32 index) {
    return &module->variables.variables[index];
}

PtxVariable *ptx_find_variable(PtxModule *module, const char *symbol) {
    return map_lookup(&module->names, NAME_OF_VARIABLE, text_of(symbol));
}

GsStatus ptx_module_load(PtxModule *module, Device *device, GsError *err) {
    return variables_load(&module->variables, device, err);
}

u32 ptx_kernel_count(const PtxModule *module) {
    return module->index.kernels.count;
}

const char *ptx_kernel_symbol(const PtxModule *module, u32 index) {
    return module->kernels[index].symbol;
}

const char *ptx_kernel_at_address(const PtxModule *module, u64 address) {
    for (u32 i = 0; i < module->index.kernels.count; i++)
        if (function_address(module->index.kernels.items[i]) == address)
            return module->kernels[i].symbol;
    return NULL;
}

GsStatus ptx_kernel(PtxModule *module, const char *symbol, u32 registers_per_thread, Kernel **out, GsError *err) {
    KernelEntry *entry = map_lookup(&module->names, NAME_OF_KERNEL, text_of(symbol));
    Device *device = module->variables.device;
    if (!entry)
        return gs_fail(err, GS_BAD_INPUT, "%s has no kernel named '%s'",
                       module->index.unit_count ? ptx_module_source(module, 0).name : "the module", symbol);
    if (!entry->program) {
        Symbol *kernel = module->index.kernels.items[entry - module->kernels];
        GS_TRY(decode_kernel(&module->index, &module->variables, kernel, &entry->program, &entry->uses_heap, err));
        entry->program->registers_per_thread = registers_per_thread;
    }
    if (entry->uses_heap)
        GS_TRY(heap_prepare(device, err));
    if (!entry->kernel)
        GS_TRY(kernel_compile(device, entry->program, &entry->kernel, err));
    *out = entry->kernel;
    return GS_OK;
}
