#include "frontend/trace/annotate.h"

#include "frontend/path.h"
#include "frontend/source/phrases.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"
#include "frontend/trace/modules.h"

#include <string.h>

typedef struct {
    Trace *trace;
    Map modules;                   /* the "ptx" members that have been seen */
    Map files, kernels, variables; /* what the PTX names */
    VEC(SourceText) texts;
    Declarations declarations;
} Annotation;

static void note(Map *map, const char *name) {
    *map_slot(map, name) = map;
}

static void note_file(void *files, const char *path) {
    note(files, path);
}

static GsStatus survey_launch(void *context, json_t *entry, u32 index __attribute__((unused)), GsError *err) {
    Annotation *annotation = context;
    char *names = json_dumps(json_object_get(entry, "ptx"), JSON_ENCODE_ANY);
    bool known = json_object_get(entry, "skipped") || map_get(&annotation->modules, names ? names : "");
    if (!known)
        note(&annotation->modules, names ? names : "");
    free(names);
    if (known)
        return GS_OK;
    PtxModule *module;
    GS_TRY(trace_open_ptx(annotation->trace, entry, &module, err));
    ptx_visit_user_files(module, note_file, &annotation->files);
    for (u32 i = 0; i < ptx_kernel_count(module); i++)
        note(&annotation->kernels, ptx_kernel_symbol(module, i));
    for (u32 i = 0; i < ptx_variable_count(module); i++)
        note(&annotation->variables, ptx_variable_at(module, i)->symbol);
    ptx_module_close(module);
    return GS_OK;
}

static void set_member(const Annotation *annotation, const char *section, const char *key, json_t *value) {
    json_t *header = trace_header(annotation->trace);
    if (!json_object_get(header, section))
        json_object_set_new(header, section, json_object());
    json_object_set_new(json_object_get(header, section), key, value);
}

/* `name` is the file as the PTX spells it. */
static GsStatus copy_source(const Annotation *annotation, const char *path, const char *name, GsError *err) {
    FileBytes text;
    GS_TRY(file_read_text(path, MAX_TRACE_VALUE_BYTES, &text, err));
    const char *suffix = strrchr(path_name(name), '.');
    char *copy;
    GsStatus status = trace_file_keep(trace_folder(annotation->trace), SOURCE_FOLDER, name, suffix ? suffix : "",
                                      text.data, text.size, &copy, err);
    if (status == GS_OK)
        set_member(annotation, "sources", name, json_string(copy));
    free(copy);
    free(text.data);
    return status;
}

static GsStatus copy_sources(const Annotation *annotation, const SourceChoice *choice, GsError *err) {
    FOR_EACH(file, &annotation->files)
        if (choice->named_by_ptx && path_exists(file->key))
            GS_TRY(copy_source(annotation, file->key, file->key, err));
    for (u32 i = 0; i < choice->file_count; i++) {
        const char *name = path_name(choice->files[i]);
        FOR_EACH(file, &annotation->files)
            name = strcmp(path_name(file->key), name) == 0 ? file->key : name;
        GS_TRY(copy_source(annotation, choice->files[i], name, err));
    }
    return GS_OK;
}

static GsStatus parse_sources(Annotation *annotation, GsError *err) {
    const char *name;
    json_t *copy;
    json_object_foreach(json_object_get(trace_header(annotation->trace), "sources"), name, copy) {
        FileBytes text;
        if (!json_is_string(copy))
            return gs_fail(err, GS_BAD_INPUT, "the copy of the source '%s' must be a file's name", name);
        GS_TRY(trace_file_read_text(trace_folder(annotation->trace), json_string_value(copy), MAX_TRACE_VALUE_BYTES,
                                    &text, err));
        VEC_PUSH(&annotation->texts, (SourceText){name, text.data, text.size});
    }
    for (u32 i = 0; i < annotation->texts.count; i++)
        if (path_has_suffix(annotation->texts.items[i].name, ".cu") ||
            path_has_suffix(annotation->texts.items[i].name, ".cuh"))
            GS_TRY(
                declarations_read(annotation->texts.items, annotation->texts.count, i, &annotation->declarations, err));
    return GS_OK;
}

static json_t *parameters_json(const Declaration *kernel, const char *symbol) {
    bool types_hold = strncmp(symbol, "_Z", 2) != 0 || (kernel->symbol && strcmp(kernel->symbol, symbol) == 0);
    json_t *list = json_array();
    for (const Declared *parameter = kernel->parameters; parameter < kernel->parameters + kernel->parameter_count;
         parameter++)
        json_array_append_new(list, json_pack("{s:o, s:o*}", "name", json_text(parameter->name), "type",
                                              json_text(types_hold ? parameter->type : NULL)));
    return json_pack("{s:o}", "parameters", list);
}

static void store_declarations(const Annotation *annotation) {
    FOR_EACH(symbol, &annotation->kernels) {
        const Declaration *kernel = declarations_find(&annotation->declarations, symbol->key, true);
        if (kernel)
            set_member(annotation, "kernels", symbol->key, parameters_json(kernel, symbol->key));
    }
    FOR_EACH(symbol, &annotation->variables) {
        const Declaration *variable = declarations_find(&annotation->declarations, symbol->key, false);
        if (variable && variable->self.type)
            set_member(annotation, "variables", symbol->key,
                       json_pack("{s:o}", "type", json_text(variable->self.type)));
    }
}

/* A file whose phrases would make the trace unreadably large gets none. */
static GsStatus store_phrases(const Annotation *annotation, GsError *err) {
    size_t room = MAX_TRACE_VALUE_BYTES / 2; /* the rest is for indentation */
    FOR_EACH(file, &annotation->texts) {
        json_t *phrases;
        GS_TRY(phrases_read(file, &phrases, err));
        size_t size = json_dumpb(phrases, NULL, 0, 0);
        if (size > room)
            json_array_clear(phrases);
        else
            room -= size;
        set_member(annotation, "phrases", file->name, phrases);
    }
    return GS_OK;
}

static GsStatus annotate(Annotation *annotation, const SourceChoice *choice, GsError *err) {
    GS_TRY(trace_visit(annotation->trace, survey_launch, annotation, err));
    GS_TRY(copy_sources(annotation, choice, err));
    if (!json_object_size(json_object_get(trace_header(annotation->trace), "sources")))
        return gs_fail(err, GS_BAD_INPUT, "no source was found; build with -lineinfo, or name it with --source FILE");
    GsStatus parsed = parse_sources(annotation, err);
    store_declarations(annotation);
    GsError second;
    GsStatus read = store_phrases(annotation, parsed == GS_OK ? err : &second);
    GS_TRY(trace_rewrite(annotation->trace, NULL, NULL, err));
    return parsed == GS_OK ? read : parsed;
}

GsStatus trace_annotate(const char *path, const SourceChoice *choice, GsError *err) {
    Annotation annotation = {0};
    GS_TRY(trace_open(path, &annotation.trace, err));
    GsStatus status = annotate(&annotation, choice, err);
    FOR_EACH(text, &annotation.texts)
        free((char *)text->text);
    VEC_FREE(&annotation.texts);
    declarations_free(&annotation.declarations);
    map_free(&annotation.modules);
    map_free(&annotation.files);
    map_free(&annotation.kernels);
    map_free(&annotation.variables);
    trace_close(annotation.trace);
    return status;
}
