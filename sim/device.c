#include "sim/device.h"

#include "sim/engine/code.h"
#include "sim/engine/pool.h"
#include "sim/services/heap.h"
#include "sim/texture/texture.h"

enum {
    DEFAULT_BURST_BYTES = 128,
    MIN_BURST_BYTES = 32,
    MAX_BURST_BYTES = 4096,
    DEFAULT_HEAP_BYTES = 8 << 20,
    MAX_THREADS = 1024
};

extern const Level level_portable, level_avx2, level_avx512;

const char *vector_level_name(VectorLevel level) {
    static const char *const names[] = {
        [VECTOR_BEST] = "best", [VECTOR_PORTABLE] = "portable", [VECTOR_AVX2] = "avx2", [VECTOR_AVX512] = "avx512"};
    return names[level];
}

/* NULL if this processor can't run it. */
const Level *level_handlers(VectorLevel level) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
    if (level == VECTOR_AVX2 && avx2)
        return &level_avx2;
    if (level == VECTOR_AVX512 && avx512)
        return &level_avx512;
#endif
    return level == VECTOR_PORTABLE ? &level_portable : NULL;
}

bool vector_level_available(VectorLevel level) {
    return level == VECTOR_BEST || level_handlers(level);
}

static GsStatus complete_options(DeviceOptions *options, GsError *err) {
    if (!vector_level_available(options->vector_level))
        return gs_fail(err, GS_UNSUPPORTED, "this processor can't run the vector level %s",
                       vector_level_name(options->vector_level));
    for (VectorLevel level = VECTOR_AVX512; options->vector_level == VECTOR_BEST; level--)
        if (vector_level_available(level))
            options->vector_level = level;
    u32 burst = options->burst_bytes = options->burst_bytes ? options->burst_bytes : DEFAULT_BURST_BYTES;
    if (burst < MIN_BURST_BYTES || burst > MAX_BURST_BYTES || (burst & (burst - 1)))
        return gs_fail(err, GS_BAD_INPUT, "a burst must be a power of two from %d to %d bytes, not %u", MIN_BURST_BYTES,
                       MAX_BURST_BYTES, burst);
    options->threads = MIN(options->threads ? options->threads : available_cores(), MAX_THREADS);
    return GS_OK;
}

GsStatus device_create(const DeviceOptions *options, Memory *memory, Device **out, GsError *err) {
    Device *device = NEW(Device);
    *device = (Device){.options = *options, .memory = memory, .heap_bytes = DEFAULT_HEAP_BYTES, .pool = pool_create()};
    if (complete_options(&device->options, err) != GS_OK) {
        device_destroy(device);
        return err->status;
    }
    *out = device;
    return GS_OK;
}

void device_destroy(Device *device) {
    if (!device)
        return;
    pool_destroy(device->pool);
    heap_destroy(device->heap);
    texture_table_destroy(device->textures);
    memory_destroy(device->memory);
    free(device);
}
