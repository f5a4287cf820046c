/* Devices: choosing one, its properties, limits and peers. */
#include "frontend/cudart/entry.h"
#include "frontend/cudart/properties.h"
#include "frontend/cudart/versions.h"

#include <stdio.h>

enum { FLAGS_SCHEDULE = 7, FLAG_MAP_HOST = 8, FLAGS_ALL = 0xff, INIT_FLAGS_ARE_VALID = 1 };
enum { LAST_CACHE_CONFIG = 3, BANKS_OF_FOUR_BYTES = 1, LAST_BANK_CONFIG = 2 };
enum { PEER_RANK = 1, PEER_LAST_SUPPORTED = 4, PEER_LAST_ATTRIBUTE };
enum { DRIVER_VERSION = 13000 };

API cudaDriverGetVersion(int *version) {
    REQUIRE(version);
    *version = DRIVER_VERSION;
    return cudaSuccess;
}

API cudaRuntimeGetVersion(int *version) {
    REQUIRE(version);
    *version = runtime_version;
    return cudaSuccess;
}

API cudaGetDeviceCount(int *count) {
    REQUIRE(count);
    *count = 0;
    ENTER_QUERY();
    *count = (int)driver.device_count;
    return cudaSuccess;
}

API cudaGetDevice(int *ordinal) {
    ENTER_QUERY();
    REQUIRE(ordinal);
    *ordinal = (int)context_current()->ordinal;
    return cudaSuccess;
}

API cudaSetDevice(int ordinal) {
    ENTER_QUERY();
    Context *context;
    CHECK(context_find(ordinal, &context));
    context_make_current(context);
    return cudaSuccess;
}

/* They are all alike. */
API cudaChooseDevice(int *ordinal, const void *wanted) {
    REQUIRE(ordinal && wanted);
    *ordinal = 0;
    return cudaSuccess;
}

API cudaSetValidDevices(const int *ordinals, int count) {
    ENTER_QUERY();
    REQUIRE(count >= 0 && (ordinals || !count));
    Context *first = context_current();
    for (int i = count - 1; i >= 0; i--)
        CHECK(context_find(ordinals[i], &first));
    context_make_current(first);
    return cudaSuccess;
}

CudaError get_device_properties(void *properties, int ordinal, size_t size) {
    ENTER_QUERY();
    REQUIRE(properties);
    Context *context;
    CHECK(context_find(ordinal, &context));
    properties_fill(driver.gpu, context->ordinal, runtime_version / 1000, properties, size);
    return cudaSuccess;
}

API cudaDeviceGetAttribute(int *value, int attribute, int ordinal) {
    ENTER_QUERY();
    Context *context;
    CHECK(context_find(ordinal, &context));
    REQUIRE(value && properties_attribute(driver.gpu, context->ordinal, attribute, value));
    return cudaSuccess;
}

API cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const CudaChannelFormatDesc *format, int ordinal) {
    ENTER_QUERY();
    Context *context;
    CHECK(context_find(ordinal, &context));
    REQUIRE(width && format);
    *width = LARGEST_LINEAR_TEXTURE;
    return cudaSuccess;
}

API cudaDeviceGetPCIBusId(char *text, int size, int ordinal) {
    ENTER_QUERY();
    Context *context;
    CHECK(context_find(ordinal, &context));
    REQUIRE(text && size > 0);
    snprintf(text, (size_t)size, "0000:%02X:00.0", context->ordinal + 1);
    return cudaSuccess;
}

/* [domain:]bus:device[.function], in hexadecimal */
API cudaDeviceGetByPCIBusId(int *ordinal, const char *text) {
    ENTER_QUERY();
    REQUIRE(ordinal && text);
    char *end;
    long bus = strtol(text, &end, 16);
    REQUIRE(*end == ':');
    long second = strtol(end + 1, &end, 16);
    Context *context;
    CHECK(context_find((int)((*end == ':' ? second : bus) & 0xff) - 1, &context));
    *ordinal = (int)context->ordinal;
    return cudaSuccess;
}

static CudaError set_flags(Context *context, u32 flags) {
    if (flags > FLAGS_ALL || bit_count(flags & FLAGS_SCHEDULE) > 1)
        return cudaErrorInvalidValue;
    context->flags = flags;
    return cudaSuccess;
}

API cudaSetDeviceFlags(u32 flags) {
    ENTER_QUERY();
    return result(set_flags(context_current(), flags));
}

API cudaGetDeviceFlags(u32 *flags) {
    ENTER_QUERY();
    REQUIRE(flags);
    *flags = context_current()->flags | FLAG_MAP_HOST;
    return cudaSuccess;
}

API cudaInitDevice(int ordinal, u32 device_flags, u32 flags) {
    ENTER_QUERY();
    Context *context;
    CHECK(context_find(ordinal, &context));
    return result(flags & INIT_FLAGS_ARE_VALID ? set_flags(context, device_flags) : cudaSuccess);
}

API cudaDeviceSynchronize(void) {
    ENTER();
    return result(context_synchronize(context_current()));
}

API cudaDeviceReset(void) {
    ENTER_QUERY();
    context_reset(context_current());
    return cudaSuccess;
}

API cudaDeviceSetLimit(Limit limit, size_t value) {
    ENTER();
    return result(context_set_limit(context_current(), limit, value));
}

API cudaDeviceGetLimit(size_t *value, Limit limit) {
    ENTER();
    REQUIRE(value);
    if (!limit_is_supported(limit))
        return result(cudaErrorUnsupportedLimit);
    *value = context_current()->limits[limit];
    return cudaSuccess;
}

API cudaDeviceSetCacheConfig(u32 config) {
    ENTER();
    REQUIRE(config <= LAST_CACHE_CONFIG);
    context_current()->cache_config = config;
    return cudaSuccess;
}

API cudaDeviceGetCacheConfig(u32 *config) {
    ENTER();
    REQUIRE(config);
    *config = context_current()->cache_config;
    return cudaSuccess;
}

/* Banks have had one size since Maxwell. */
API cudaDeviceSetSharedMemConfig(u32 config) {
    ENTER();
    REQUIRE(config <= LAST_BANK_CONFIG);
    return cudaSuccess;
}

API cudaDeviceGetSharedMemConfig(u32 *config) {
    ENTER();
    REQUIRE(config);
    *config = BANKS_OF_FOUR_BYTES;
    return cudaSuccess;
}

API cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    ENTER();
    STORE_IF_WANTED(least, LEAST_PRIORITY);
    STORE_IF_WANTED(greatest, GREATEST_PRIORITY);
    return cudaSuccess;
}

/* These do nothing on a GPU either, with no lines persisting and no profiler attached. */
API cudaCtxResetPersistingL2Cache(void) {
    return cudaSuccess;
}

API cudaProfilerStart(void) {
    return cudaSuccess;
}

API cudaProfilerStop(void) {
    return cudaSuccess;
}

API cudaDeviceCanAccessPeer(int *can, int ordinal, int peer) {
    ENTER_QUERY();
    REQUIRE(can);
    Context *context;
    CHECK(context_find(ordinal, &context));
    CHECK(context_find(peer, &context));
    *can = ordinal != peer;
    return cudaSuccess;
}

API cudaDeviceGetP2PAttribute(int *value, int attribute, int ordinal, int peer) {
    int can = 0;
    CHECK(cudaDeviceCanAccessPeer(&can, ordinal, peer));
    if (!can)
        return result(cudaErrorInvalidDevice);
    REQUIRE(value && attribute >= PEER_RANK && attribute <= PEER_LAST_ATTRIBUTE);
    *value = attribute != PEER_RANK && attribute <= PEER_LAST_SUPPORTED;
    return cudaSuccess;
}

API cudaDeviceEnablePeerAccess(int ordinal, u32 flags) {
    ENTER();
    REQUIRE(!flags);
    Context *context = context_current(), *peer;
    CHECK(context_find(ordinal, &peer));
    if (peer == context || context->peers[ordinal])
        return result(peer == context ? cudaErrorPeerAccessUnsupported : cudaErrorPeerAccessAlreadyEnabled);
    context->peers[ordinal] = true;
    return cudaSuccess;
}

API cudaDeviceDisablePeerAccess(int ordinal) {
    ENTER();
    Context *context = context_current(), *peer;
    CHECK(context_find(ordinal, &peer));
    if (!context->peers[ordinal])
        return result(cudaErrorPeerAccessNotEnabled);
    context->peers[ordinal] = false;
    return cudaSuccess;
}
