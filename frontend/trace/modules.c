#include "frontend/trace/modules.h"

#include "frontend/demangle.h"
#include "frontend/suggest.h"
#include "frontend/trace/folder.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_PTX_FILES = 4096, CANDIDATES_SHOWN = 6 };

static const json_t *ptx_names(const Trace *trace, const json_t *entry) {
    const json_t *own = json_object_get(entry, "ptx");
    return own ? own : json_object_get(trace_header(trace), "ptx");
}

static GsStatus read_source(const Trace *trace, const json_t *name, PtxSource *source, size_t *room, GsError *err) {
    if (!json_is_string(name))
        return gs_fail(err, GS_BAD_INPUT, "'ptx' must be a file's name, or a list of them");
    FileBytes file;
    GS_TRY(trace_file_read_text(trace_folder(trace), json_string_value(name), *room, &file, err));
    *source = (PtxSource){json_string_value(name), file.data, file.size};
    *room -= file.size;
    return GS_OK;
}

GsStatus trace_open_ptx(const Trace *trace, const json_t *entry, PtxModule **out, GsError *err) {
    const json_t *names = ptx_names(trace, entry);
    if (!names)
        return gs_fail(err, GS_BAD_INPUT, "no \"ptx\" file is named; add one, or pass --source FILE.cu");
    size_t count = json_is_array(names) ? json_array_size(names) : 1, room = MAX_TRACE_TEXT_BYTES;
    if (count < 1 || count > MAX_PTX_FILES)
        return gs_fail(err, GS_BAD_INPUT, "'ptx' must list 1 to %d files", MAX_PTX_FILES);
    PtxSource *sources = NEW_ARRAY(PtxSource, count);
    GsStatus status = GS_OK;
    for (size_t i = 0; i < count && status == GS_OK; i++)
        status = read_source(trace, json_is_array(names) ? json_array_get(names, i) : names, &sources[i], &room, err);
    if (status == GS_OK)
        status = ptx_module_open(sources, (u32)count, out, err);
    for (size_t i = 0; i < count; i++)
        free((char *)sources[i].text);
    free(sources);
    return status;
}

/* Linked files may each have a static variable of one name. */
static PtxVariable *unplaced_variable(PtxModule *module, const char *symbol) {
    PtxVariable *variable = ptx_find_variable(module, symbol);
    for (u32 i = 0; variable && variable->address && i < ptx_variable_count(module); i++)
        if (strcmp(ptx_variable_at(module, i)->symbol, symbol) == 0)
            variable = ptx_variable_at(module, i);
    return variable;
}

static GsStatus place_variables(PtxModule *module, const Regions *regions, GsError *err) {
    FOR_EACH(region, regions) {
        PtxVariable *variable = region->symbol ? unplaced_variable(module, region->symbol) : NULL;
        if (region->symbol && (!variable || variable->size > region->size))
            return gs_fail(err, GS_BAD_INPUT, "the PTX has no variable '%s' of %" PRIu64 " bytes", region->symbol,
                           region->size);
        if (variable)
            variable->address = region->address;
    }
    return GS_OK;
}

static void find_initial_pointers(TraceModule *module, const Memory *memory, const Regions *regions) {
    FOR_EACH(region, regions) {
        const PtxVariable *variable = region->symbol ? ptx_find_variable(module->ptx, region->symbol) : NULL;
        u64 word, size = variable && variable->alignment >= sizeof word ? MIN(variable->size, region->size) : 0;
        const u8 *bytes = memory_bytes(memory, region->address, size);
        for (u64 offset = 0; offset + sizeof word <= size; offset += sizeof word) {
            memcpy(&word, bytes + offset, sizeof word);
            const Allocation *target = memory_find(memory, word);
            if (target ? !regions_find(regions, target->address) : word - FUNCTION_WINDOW < WINDOW_BYTES)
                VEC_PUSH(&module->initial_pointers, (InitialPointer){region->address + offset, word, variable->symbol});
        }
    }
}

static GsStatus load(TraceModules *modules, const json_t *entry, const Regions *regions, TraceModule *module,
                     GsError *err) {
    GS_TRY(modules->replacement_count
               ? ptx_module_open(modules->replacement, modules->replacement_count, &module->ptx, err)
               : trace_open_ptx(modules->trace, entry, &module->ptx, err));
    GS_TRY(place_variables(module->ptx, regions, err));
    GS_TRY(ptx_module_load(module->ptx, modules->device, err));
    find_initial_pointers(module, modules->device->memory, regions);
    return GS_OK;
}

static void module_free(TraceModule *module) {
    if (!module)
        return;
    ptx_module_close(module->ptx);
    map_free(&module->kernels);
    VEC_FREE(&module->initial_pointers);
    free(module);
}

/* Decoded kernels hold their variables' addresses, so the same files with others are another module. */
static char *module_key(const TraceModules *modules, const json_t *entry, const Regions *regions) {
    json_t *parts = json_array();
    if (!modules->replacement_count)
        json_array_append(parts, (json_t *)ptx_names(modules->trace, entry));
    FOR_EACH(region, regions)
        if (region->symbol)
            json_array_append_new(parts, json_sprintf("%s@%" PRIx64, region->symbol, region->address));
    char *key = json_dumps(parts, JSON_COMPACT);
    json_decref(parts);
    return key ? key : must_strdup("");
}

GsStatus trace_modules_get(TraceModules *modules, const json_t *entry, const Regions *regions, TraceModule **out,
                           GsError *err) {
    char *key = module_key(modules, entry, regions);
    void **slot = map_slot(&modules->loaded, key);
    free(key);
    if (!*slot) {
        TraceModule *module = NEW(TraceModule);
        GsStatus status = load(modules, entry, regions, module, err);
        if (status != GS_OK) {
            module_free(module);
            return status;
        }
        *slot = module;
    }
    *out = *slot;
    return GS_OK;
}

void trace_modules_free(TraceModules *modules) {
    FOR_EACH(entry, &modules->loaded)
        module_free(entry->value);
    map_free(&modules->loaded);
}

typedef struct {
    const char *what, *name;
    const char *symbol; /* the last match */
    u32 matches, offered;
    char matching[600], others[600];
    Suggestion suggestion;
    Arena arena;
} Search;

static void list_name(char *list, size_t room, u32 position, const char *name) {
    size_t used = strlen(list);
    if (position <= CANDIDATES_SHOWN)
        snprintf(list + used, room - used, "%s%s", position ? ", " : "", position < CANDIDATES_SHOWN ? name : "...");
}

static void search_offer(Search *search, const char *symbol) {
    char *demangled = demangle(symbol);
    if (strcmp(symbol, search->name) == 0 || is_called(demangled, search->name)) {
        search->symbol = symbol;
        list_name(search->matching, sizeof search->matching, search->matches++, demangled);
    }
    const char *plain = arena_text(&search->arena, demangled, strcspn(demangled + 1, "(") + 1);
    suggestion_offer(&search->suggestion, plain);
    list_name(search->others, sizeof search->others, search->offered++, plain);
    free(demangled);
}

static GsStatus search_end(Search *search, GsError *err) {
    GsStatus status = GS_OK;
    if (search->matches > 1)
        status = gs_fail(err, GS_BAD_INPUT, "'%s' could be any of these %ss: %s", search->name, search->what,
                         search->matching);
    else if (!search->matches && search->suggestion.nearest)
        status = fail_unknown(err, search->what, search->name, search->suggestion.nearest);
    else if (!search->matches)
        status = gs_fail(err, GS_BAD_INPUT, "unknown %s '%s'; the PTX has %s", search->what, search->name,
                         search->offered ? search->others : "none");
    arena_free(&search->arena);
    return status;
}

GsStatus trace_module_kernel(TraceModule *module, const char *name, const char **symbol, GsError *err) {
    *symbol = map_get(&module->kernels, name);
    for (u32 i = 0; !*symbol && i < ptx_kernel_count(module->ptx); i++)
        if (strcmp(ptx_kernel_symbol(module->ptx, i), name) == 0)
            *symbol = ptx_kernel_symbol(module->ptx, i);
    if (!*symbol) {
        Search search = {.what = "kernel", .name = name, .suggestion.word = name};
        for (u32 i = 0; i < ptx_kernel_count(module->ptx); i++)
            search_offer(&search, ptx_kernel_symbol(module->ptx, i));
        GS_TRY(search_end(&search, err));
        *symbol = search.symbol;
    }
    *map_slot(&module->kernels, name) = (void *)*symbol;
    return GS_OK;
}

GsStatus trace_module_variable(TraceModule *module, const char *name, const PtxVariable **out, GsError *err) {
    *out = ptx_find_variable(module->ptx, name);
    if (*out)
        return GS_OK;
    Search search = {.what = "variable", .name = name, .suggestion.word = name};
    for (u32 i = 0; i < ptx_variable_count(module->ptx); i++)
        search_offer(&search, ptx_variable_at(module->ptx, i)->symbol);
    GS_TRY(search_end(&search, err));
    *out = ptx_find_variable(module->ptx, search.symbol);
    return GS_OK;
}
