#include "frontend/trace/stage.h"

#include "frontend/demangle.h"
#include "frontend/text.h"
#include "frontend/trace/arguments.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/textures.h"

#include <string.h>

enum { MAX_REGISTERS = 255 };

Stage stage_create(const Trace *trace, Device *device, const PtxSource *ptx, u32 ptx_count) {
    return (Stage){
        .trace = trace,
        .device = device,
        .modules = {.trace = trace, .device = device, .replacement = ptx, .replacement_count = ptx_count},
        .chunks = {.folder = trace_folder(trace)},
        .buffers = {.memory = device->memory, .folder = trace_folder(trace), .room = device->options.gpu.memory_bytes}};
}

void stage_free(Stage *stage) {
    source_names_free(&stage->source_names);
    buffers_free(&stage->buffers);
    trace_modules_free(&stage->modules);
    chunk_store_free(&stage->chunks);
    translation_free(&stage->translation);
    VEC_FREE(&stage->mapped);
    VEC_FREE(&stage->regions);
    VEC_FREE(&stage->arrays);
    arena_free(&stage->arena);
}

/* Zeros in the GPU's own memory cost the host nothing. */
static GsStatus check_room(const Regions *regions, const Gpu *gpu, GsError *err) {
    u64 on_gpu = 0, on_host = 0;
    FOR_EACH(region, regions) {
        on_gpu += region->kind == MEMORY_DEVICE ? region->size : 0;
        for (u64 i = 0; i < chunk_count(region->size); i++)
            if (region->kind != MEMORY_DEVICE || strcmp(region_chunk(region->before, i), ZERO_CHUNK) != 0)
                on_host += chunk_size(region->size, i);
    }
    if (on_gpu > gpu->memory_bytes)
        return gs_fail(err, GS_BAD_INPUT, "its 'memory' takes %s bytes, and the %s has %s", grouped(on_gpu).text,
                       gpu->name, grouped(gpu->memory_bytes).text);
    return check_host_room(on_host, err);
}

/* Keeps the allocations that the previous launch had too, and marks the others in `fresh`. */
static GsStatus map_regions(Stage *stage, bool *fresh, GsError *err) {
    Memory *memory = stage->device->memory;
    for (; stage->mapped.count; stage->mapped.count--) {
        Allocation *old = VEC_LAST(&stage->mapped);
        const Region *region = regions_find(&stage->regions, old->address);
        if (!region || region->size != old->size || region->kind != old->kind)
            memory_free(memory, old);
    }
    FOR_EACH(region, &stage->regions) {
        Allocation *allocation = memory_find(memory, region->address);
        bool kept = allocation && allocation->address == region->address && allocation->size == region->size;
        if (!kept)
            GS_TRY(memory_map(memory, region->address, region->size, NULL, region->kind, &allocation, err));
        fresh[stage->mapped.count] = !kept && !region->symbol;
        allocation_set_name(allocation, NULL);
        VEC_PUSH(&stage->mapped, allocation);
    }
    return GS_OK;
}

static GsStatus load_region(Stage *stage, const Region *region, u8 *bytes, bool fresh, GsError *err) {
    for (u64 i = 0; i < chunk_count(region->size); i++, bytes += CHUNK_BYTES) {
        size_t size = chunk_size(region->size, i);
        const char *wanted = region_chunk(region->before, i);
        if (strcmp(wanted, fresh ? ZERO_CHUNK : chunk_name(bytes, size).text) != 0)
            GS_TRY(chunk_load(&stage->chunks, wanted, bytes, size, err));
    }
    return GS_OK;
}

static u64 word_at(const u8 *bytes) {
    return element_load(element_named("u64"), bytes);
}

/* A variable that starts as a function pointer shows what the GPU called that function, unless it was changed. */
static GsStatus learn_initial_pointers(Stage *stage, GsError *err) {
    const Memory *memory = stage->device->memory;
    for (int checking = 0; checking <= 1; checking++) {
        FOR_EACH(pointer, &stage->module->initial_pointers) {
            const u8 *bytes = memory_bytes(memory, pointer->address, sizeof(u64));
            u64 recorded = bytes ? word_at(bytes) : 0;
            if (!recorded || memory_find(memory, recorded) || recorded - FUNCTION_WINDOW < WINDOW_BYTES)
                continue;
            if (!checking)
                translation_learn(&stage->translation, pointer->address, recorded, pointer->value);
            else if (translation_of(&stage->translation, recorded) != pointer->value)
                return gs_fail(err, GS_UNSUPPORTED,
                               "the program changed a function pointer, in '%s' or a variable like it, so the "
                               "recorded function pointers cannot be translated",
                               pointer->symbol);
        }
    }
    return GS_OK;
}

static GsStatus load_memory(Stage *stage, const json_t *entry, GsError *err) {
    stage->regions.count = 0;
    GS_TRY(regions_read(entry, &stage->regions, err));
    GS_TRY(check_room(&stage->regions, &stage->device->options.gpu, err));
    bool *fresh = ARENA_ARRAY(&stage->arena, bool, stage->regions.count);
    GS_TRY(map_regions(stage, fresh, err));
    GS_TRY(trace_modules_get(&stage->modules, entry, &stage->regions, &stage->module, err));
    for (u32 i = 0; i < stage->regions.count; i++)
        GS_TRY(load_region(stage, &stage->regions.items[i], stage->mapped.items[i]->bytes, fresh[i], err));
    GS_TRY(learn_initial_pointers(stage, err));
    FOR_EACH(allocation, &stage->mapped)
        translation_apply(&stage->translation, (*allocation)->address, (*allocation)->bytes, (*allocation)->size);
    return GS_OK;
}

bool stage_has_insn(const Stage *stage, bool (*test)(const Insn *insn)) {
    for (u32 f = 0; f < stage->program->function_count; f++)
        for (u32 i = 0; i < stage->program->functions[f].insn_count; i++)
            if (test(&stage->program->functions[f].insns[i]))
                return true;
    return false;
}

bool is_indirect_call(const Insn *insn) {
    return insn->opcode == OP_CALL && insn->callee == NO_INDEX;
}

bool uses_texture(const Insn *insn) {
    return insn->unit == UNIT_TEXTURE;
}

static GsStatus find_kernel(Stage *stage, const json_t *entry, GsError *err) {
    const char *name = NULL, *symbol;
    u64 registers = 0;
    GS_TRY(field_text(entry, "kernel", &name, err));
    GS_TRY(field_count(entry, "registers", MAX_REGISTERS, &registers, err));
    GS_TRY(trace_module_kernel(stage->module, name, &symbol, err));
    GS_TRY(ptx_kernel(stage->module->ptx, symbol, (u32)registers, &stage->launch.kernel, err));
    stage->program = kernel_program(stage->launch.kernel);
    if (!json_object_get(entry, "textures") && stage_has_insn(stage, uses_texture))
        return gs_fail(err, GS_UNSUPPORTED,
                       "%s uses a texture or surface handle, which the trace does not hold; give gpusim the program "
                       "itself",
                       stage->program->functions[0].name);
    return GS_OK;
}

static GsStatus read_shape(const json_t *entry, const Gpu *gpu, Launch *launch, GsError *err) {
    for (const char *const *key = KEYS("grid", "block"); *key; key++)
        if (!json_object_get(entry, *key))
            return gs_fail(err, GS_BAD_INPUT, "the key \"%s\" is missing", *key);
    if (!entry_is_recorded(entry))
        launch->dynamic_shared_limit = gpu->shared_bytes_per_block_opt_in;
    GS_TRY(field_shape(entry, "grid", &launch->grid, err));
    GS_TRY(field_shape(entry, "block", &launch->block, err));
    GS_TRY(field_count(entry, "shared_bytes", UINT32_MAX, &launch->dynamic_shared_bytes, err));
    GS_TRY(field_count(entry, "shared_limit", UINT32_MAX, &launch->dynamic_shared_limit, err));
    return field_flag(entry, "cooperative", &launch->cooperative, err);
}

static GsStatus read_arguments(Stage *stage, const json_t *entry, GsError *err) {
    const Program *program = stage->program;
    const json_t *known = json_object_get(json_object_get(trace_header(stage->trace), "kernels"), program->symbol);
    u8 *bytes = arena_alloc(&stage->arena, program->param_bytes + 1, 1);
    stage->launch.params = bytes;
    stage->parameters =
        stage->modules.replacement_count && !known
            ? source_names_parameters(&stage->source_names, program)
            : signature_read(&stage->arena, program->symbol, program->params, program->param_count, known);
    GS_TRY(arguments_read(entry, program, stage->parameters, &stage->buffers, bytes, err));
    translation_apply(&stage->translation, 0, bytes, program->param_bytes);
    for (u32 i = 0; i < program->param_count; i++) {
        u8 *word = bytes + program->params[i].offset;
        if (stage->parameters[i].is_pointer && program->params[i].size == sizeof(u64))
            element_store(element_named("u64"), word, translation_of(&stage->translation, word_at(word)));
    }
    return GS_OK;
}

static GsStatus set_variables(Stage *stage, const json_t *entry, GsError *err) {
    json_t *descriptions = NULL, *description;
    const char *name;
    GS_TRY(field_of_type(entry, "variables", JSON_OBJECT, &descriptions, err));
    json_object_foreach(descriptions, name, description) {
        const PtxVariable *variable;
        GS_TRY(trace_module_variable(stage->module, name, &variable, err));
        Allocation *allocation = memory_find(stage->device->memory, variable->address);
        if (allocation->address != variable->address)
            return gs_fail(err, GS_UNSUPPORTED, "the variable '%s' is aligned too widely to be set", name);
        if (buffers_set_variable(&stage->buffers, description, name, allocation, err) != GS_OK)
            return gs_context(err, "variable %s", name);
    }
    return GS_OK;
}

static void add_array(Stage *stage, NamedArray array) {
    Allocation *allocation = memory_find(stage->device->memory, array.address);
    if (!allocation)
        return;
    if (allocation->address == array.address && !allocation->name)
        allocation_set_name(allocation, array.name);
    VEC_PUSH(&stage->arrays, array);
}

static void add_variable(Stage *stage, const PtxVariable *variable) {
    const json_t *known = json_object_get(json_object_get(trace_header(stage->trace), "variables"), variable->symbol);
    const char *type = json_string_value(json_object_get(known, "type"));
    Parameter declared = type ? signature_read_type(type, strlen(type)) : (Parameter){0};
    char *name = demangle(variable->symbol);
    add_array(stage, (NamedArray){arena_text(&stage->arena, name, strlen(name)), variable->address,
                                  declared.is_pointer ? NULL : declared.element, 0});
    free(name);
}

/* Where several start at one address, the first counts. */
static void name_arrays(Stage *stage) {
    const Program *program = stage->program;
    stage->arrays.count = 0;
    FOR_EACH(buffer, &stage->buffers.passing)
        add_array(stage, (NamedArray){(*buffer)->name, (*buffer)->allocation->address, (*buffer)->element, 0});
    for (u32 i = 0; i < ptx_variable_count(stage->module->ptx); i++)
        add_variable(stage, ptx_variable_at(stage->module->ptx, i));
    for (u32 i = 0; i < program->param_count; i++) {
        const Parameter *parameter = &stage->parameters[i];
        if (program->params[i].size != sizeof(u64) || (parameter->element && !parameter->is_pointer))
            continue;
        u64 address = word_at((const u8 *)stage->launch.params + program->params[i].offset);
        const Allocation *allocation = memory_find(stage->device->memory, address);
        const Buffer *buffer =
            allocation && allocation->name ? map_get(&stage->buffers.lasting, allocation->name) : NULL;
        if (buffer && buffer->allocation == allocation)
            add_array(stage, (NamedArray){buffer->name, allocation->address, buffer->element, i + 1});
        else
            add_array(stage, (NamedArray){parameter->name, address, parameter->element, i + 1});
    }
}

GsStatus stage_launch(Stage *stage, const json_t *entry, GsError *err) {
    buffers_end_launch(&stage->buffers);
    arena_free(&stage->arena);
    stage->launch = (Launch){0};
    GS_TRY(read_shape(entry, &stage->device->options.gpu, &stage->launch, err));
    GS_TRY(load_memory(stage, entry, err));
    GS_TRY(textures_load(entry, stage->device, err));
    GS_TRY(find_kernel(stage, entry, err));
    GS_TRY(read_arguments(stage, entry, err));
    GS_TRY(set_variables(stage, entry, err));
    name_arrays(stage);
    return GS_OK;
}
