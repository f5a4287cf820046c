/* Sets a device up for a trace's launches, one after another: memory, module, kernel and arguments. */
#pragma once

#include "frontend/source/arrays.h"
#include "frontend/trace/buffers.h"
#include "frontend/trace/chunks.h"
#include "frontend/trace/modules.h"
#include "frontend/trace/translation.h"

typedef struct {
    const Trace *trace;
    Device *device;
    TraceModules modules;
    ChunkStore chunks;
    Buffers buffers;
    Translation translation;
    SourceNames source_names; /* only for kernels from --source, which are the user's own files */
    VEC(Allocation *) mapped; /* for `regions`, in their order */

    /* The launch that was set up last. It points into that launch's JSON. */
    Launch launch;
    const Program *program;
    TraceModule *module;
    Regions regions;
    const Parameter *parameters;
    Arrays arrays;
    Arena arena;
} Stage;

/* The device's memory must come from trace_create_memory. `ptx`, unless `ptx_count` is 0, replaces the trace's. */
Stage stage_create(const Trace *trace, Device *device, const PtxSource *ptx, u32 ptx_count);
void stage_free(Stage *stage);

/* Of the recorded allocations, only this launch's stay in memory. */
GsStatus stage_launch(Stage *stage, const json_t *entry, GsError *err);

/* Whether any instruction of the staged kernel passes the test. */
bool stage_has_insn(const Stage *stage, bool (*test)(const Insn *insn));
bool is_indirect_call(const Insn *insn);
bool uses_texture(const Insn *insn);

static inline bool entry_is_recorded(const json_t *entry) {
    return json_object_get(entry, "memory") != NULL;
}
