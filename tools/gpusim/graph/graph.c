#include "tools/gpusim/graph/graph.h"

#include "frontend/path.h"
#include "tools/gpusim/graph/dot.h"
#include "tools/gpusim/graph/warp_dot.h"
#include "tools/gpusim/process.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_NO_GRAPHVIZ = 3 };

GsStatus graph_format_of(const char *path, const char **format, GsError *err) {
    static const char *const suffixes[] = {".svg", ".png", ".pdf", ".dot"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        *format = suffixes[i] + 1;
        if (path_has_suffix(path, suffixes[i]))
            return GS_OK;
    }
    return gs_fail(err, GS_BAD_INPUT, "a graph's name must end in .svg, .png, .pdf or .dot, unlike %s", path);
}

typedef struct {
    const char *dot, *format;
    FILE *out;
} Rendering;

/* Runs in a child, since Graphviz keeps global state, frees little of it and exits on some errors. */
static int render(void *context) {
    const Rendering *rendering = context;
    void *library = dlopen("libgvc.so.7", RTLD_NOW);
    library = library ? library : dlopen("libgvc.so.6", RTLD_NOW);
    if (!library)
        _exit(EXIT_NO_GRAPHVIZ);
    void *(*open_context)(void) = dlsym(library, "gvContext");
    void *(*read_graph)(const char *text) = dlsym(library, "agmemread");
    int (*lay_out)(void *gvc, void *graph, const char *engine) = dlsym(library, "gvLayout");
    int (*draw)(void *gvc, void *graph, const char *format, FILE *out) = dlsym(library, "gvRender");
    void *gvc = open_context(), *graph = read_graph(rendering->dot);
    bool drawn = graph && lay_out(gvc, graph, "dot") == 0 && draw(gvc, graph, rendering->format, rendering->out) == 0;
    _exit(drawn && fflush(rendering->out) == 0 && !ferror(rendering->out) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static GsStatus render_graph(Rendering rendering, GsError *err) {
    Ending ending;
    GS_TRY(process_call(render, &rendering, &ending, err));
    if (ending.status == EXIT_NO_GRAPHVIZ)
        return gs_fail(err, GS_UNSUPPORTED,
                       "drawing a graph needs Graphviz (the package graphviz); a .dot file does not");
    if (ending.status != EXIT_SUCCESS)
        return gs_fail(err, GS_SYSTEM,
                       interruption() ? "interrupted, so the graph was not drawn"
                                      : "Graphviz could not draw or write the graph");
    return GS_OK;
}

/* Collects DOT text, and passes it on in the format that was asked for. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Draft;

static FILE *draft_open(Draft *draft) {
    return draft->stream = open_memstream(&draft->text, &draft->size);
}

static GsStatus draft_deliver(Draft *draft, GraphOutput output, GsError *err) {
    GsStatus status = GS_OK;
    fclose(draft->stream);
    if (strcmp(output.format, "dot") == 0)
        fputs(draft->text, output.file);
    else
        status = render_graph((Rendering){draft->text, output.format, output.file}, err);
    free(draft->text);
    return status;
}

GsStatus graph_write(GraphOutput output, const KernelReport *kernel, u32 most_nodes, GsError *err) {
    SourceGraph graph = source_graph_build(kernel, output.language);
    GsStatus status;
    if (strcmp(output.format, "dot") != 0 && graph.nodes.count > most_nodes) {
        status = gs_fail(err, GS_UNSUPPORTED, "the graph has %u nodes, and the limit is %u; a .dot file has none",
                         graph.nodes.count, most_nodes);
    } else {
        Draft draft;
        dot_write(draft_open(&draft), kernel, &graph, output.texts);
        status = draft_deliver(&draft, output, err);
    }
    source_graph_free(&graph);
    return status;
}

GsStatus graph_write_warp(GraphOutput output, const json_t *steps, GsError *err) {
    Draft draft;
    warp_dot_write(draft_open(&draft), steps, output.language, output.texts);
    return draft_deliver(&draft, output, err);
}
