/* What only libcudart.so.13 has. */
#include "frontend/cudart/properties.h"
#include "frontend/cudart/versions.h"

const int runtime_version = 13000;

API cudaGetDeviceProperties(void *properties, int ordinal) {
    return get_device_properties(properties, ordinal, PROPERTIES_BYTES_13);
}

API cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *sizes, size_t count,
                         const void *attributes UNUSED, const size_t *firsts UNUSED, size_t attribute_count UNUSED,
                         Handle stream) {
    return copy_batch(to, from, sizes, count, NULL, stream);
}
PER_THREAD(cudaMemcpyBatchAsync, _ptsz, void *const *, const void *const *, const size_t *, size_t, const void *,
           const size_t *, size_t, Handle);
