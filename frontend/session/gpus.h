/* GPU descriptions: the built-in ones in the folder gpus/, and users' own files. docs/gpus.md has the format. */
#pragma once

#include "frontend/embedded.h"
#include "frontend/json.h"
#include "sim/gpu.h"

/* What a GPU's copies travel over. Each direction has the whole bandwidth. */
typedef struct {
    u64 latency_ns, mb_per_second;
} Link;

typedef struct {
    Gpu gpu;
    Link host_link, peer_link;
    bool validated; /* its predictions have been compared with the hardware */
} GpuDescription;

/* Each is "NAME.json". */
extern const EmbeddedFile built_in_gpus[];

/* `name` is that of a built-in description, such as "h100", or a JSON file's. */
GsStatus description_load(const char *name, GpuDescription *description, GsError *err);

/* Finds a built-in description by its short name, or by a driver's, such as "NVIDIA H100 80GB HBM3". Reads no file,
 * and leaves *description alone when there is none. */
bool description_find_built_in(const char *name, GpuDescription *description);

/* The same for its GPU alone. */
bool gpu_find_built_in(const char *name, Gpu *gpu);

GpuDescription description_default(void);

/* Applies settings of the form KEY=VALUE. */
GsStatus description_change(GpuDescription *description, char *const *settings, u32 count, GsError *err);

/* With every key, as description_load reads it. */
json_t *description_json(const GpuDescription *description);

/* The architecture whose code it runs, such as 90. CUDA 13 builds nothing older than sm_75, so Volta takes that. */
u32 gpu_code_architecture(const Gpu *gpu);
