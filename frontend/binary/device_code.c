#include "frontend/binary/device_code.h"

#include "frontend/binary/cubin.h"
#include "frontend/binary/fatbin.h"

#include <stdio.h>
#include <string.h>

#define WRAPPER_MAGIC 0x466243b1U
#define UNNAMED "module.ptx"

enum { WRAPPER_LINKED = 2 };

typedef struct {
    u32 magic, version;
    const void *fatbin;
    const void *const *linked_from; /* in WRAPPER_LINKED: each object file's fatbin, then NULL */
} FatbinWrapper;

static bool suits(const FatbinEntry *entry, u32 capability) {
    if (entry->only_this_architecture)
        return entry->architecture == capability;
    bool same_family = entry->architecture / 10 == capability / 10;
    return entry->architecture <= capability &&
           (same_family || (entry->kind == FATBIN_PTX && !entry->only_this_family));
}

static u64 rank(const FatbinEntry *entry) {
    return entry ? (u64)entry->architecture * 4 + entry->only_this_architecture * 2 + entry->only_this_family : 0;
}

static const FatbinEntry *best_entry(const FatbinEntries *entries, FatbinKind kind, u32 capability) {
    const FatbinEntry *best = NULL;
    FOR_EACH(entry, entries)
        if (entry->kind == kind && suits(entry, capability) && rank(entry) > rank(best))
            best = entry;
    return best;
}

/* "scan.cu.ptx", since line numbers in messages are the PTX's and not the source's. */
static const char *unit_name(const FatbinEntry *entry, DeviceCode *code) {
    if (!entry->source_name_length)
        return UNNAMED;
    char name[512];
    snprintf(name, sizeof name, "%.*s.ptx", (int)MIN(entry->source_name_length, 500), entry->source_name);
    return arena_text(&code->arena, name, strlen(name));
}

static void add_unit(DeviceCode *code, const char *name, const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    VEC_PUSH(&code->units, (PtxSource){.name = name, .text = arena_text(&code->arena, text, length), .length = length});
}

static GsStatus add_ptx(const FatbinEntry *entry, DeviceCode *code, GsError *err) {
    char *bytes;
    GS_TRY(fatbin_unpack(entry, &bytes, err));
    GsStatus status = GS_OK;
    if (entry->kind == FATBIN_PTX)
        add_unit(code, unit_name(entry, code), bytes, entry->size);
    else
        status = cubin_read_ptx(bytes, entry->size, unit_name(entry, code), code, err);
    code->ptx_architecture = entry->architecture;
    free(bytes);
    return status;
}

static GsStatus explain_missing_ptx(const FatbinEntries *entries, u32 capability, GsError *err) {
    char held[400] = "";
    FOR_EACH(entry, entries) {
        size_t used = strlen(held);
        const char *form = entry->kind == FATBIN_PTX ? "compute" : entry->kind == FATBIN_CUBIN ? "sm" : "lto";
        const char *suffix = entry->only_this_architecture ? "a" : entry->only_this_family ? "f" : "";
        snprintf(held + used, sizeof held - used, "%s%s_%u%s", used ? ", " : "", form, entry->architecture, suffix);
    }
    return gs_fail(err, GS_UNSUPPORTED,
                   "the program has no PTX for compute capability %u.%u (it holds %s); rebuild it with -arch=sm_%u",
                   capability / 10, capability % 10, held[0] ? held : "no device code", capability);
}

/* A GPU runs the newest code that suits it, so PTX kept in a newer cubin goes before older PTX. */
static GsStatus add_best_ptx(const FatbinEntries *entries, u32 capability, DeviceCode *code, GsError *err) {
    const FatbinEntry *ptx = best_entry(entries, FATBIN_PTX, capability);
    const FatbinEntry *cubin = best_entry(entries, FATBIN_CUBIN, capability);
    u32 before = code->units.count;
    if (rank(cubin) > rank(ptx))
        GS_TRY(add_ptx(cubin, code, err));
    if (code->units.count > before)
        return GS_OK;
    return ptx ? add_ptx(ptx, code, err) : explain_missing_ptx(entries, capability, err);
}

static GsStatus add_resources(const FatbinEntries *entries, u32 capability, DeviceCode *code, GsError *err) {
    const FatbinEntry *cubin = best_entry(entries, FATBIN_CUBIN, capability);
    if (!cubin)
        return GS_OK;
    char *bytes;
    GS_TRY(fatbin_unpack(cubin, &bytes, err));
    GsStatus status = cubin_read_resources(bytes, cubin->size, code, err);
    code->machine_architecture = cubin->architecture;
    free(bytes);
    return status;
}

typedef enum { TAKE_PTX = 1, TAKE_RESOURCES = 2 } Take;

static GsStatus read_fatbin(const void *image, size_t size, u32 capability, Take take, DeviceCode *code, GsError *err) {
    FatbinEntries entries = {0};
    GsStatus status = fatbin_list(image, size, &entries, err);
    if (status == GS_OK && (take & TAKE_PTX))
        status = add_best_ptx(&entries, capability, code, err);
    if (status == GS_OK && (take & TAKE_RESOURCES))
        status = add_resources(&entries, capability, code, err);
    VEC_FREE(&entries);
    return status;
}

/* After -rdc, the PTX is in the objects' fatbins and the final machine code in the linked one. */
static GsStatus read_wrapper(const FatbinWrapper *wrapper, u32 capability, DeviceCode *code, GsError *err) {
    if (wrapper->version != WRAPPER_LINKED)
        return read_fatbin(wrapper->fatbin, IMAGE_IN_MEMORY, capability, TAKE_PTX | TAKE_RESOURCES, code, err);
    for (const void *const *object = wrapper->linked_from; *object; object++) {
        /* An object with no PTX, as NVIDIA's device runtime is, matters only to a kernel that calls into it. */
        GsStatus status = read_fatbin(*object, IMAGE_IN_MEMORY, capability, TAKE_PTX, code, err);
        if (status != GS_OK && (status != GS_UNSUPPORTED || (!object[1] && !code->units.count)))
            return status;
    }
    return read_fatbin(wrapper->fatbin, IMAGE_IN_MEMORY, capability, TAKE_RESOURCES, code, err);
}

static GsStatus read_cubin(const void *image, size_t size, DeviceCode *code, GsError *err) {
    GS_TRY(cubin_read_ptx(image, size, UNNAMED, code, err));
    if (!code->units.count)
        return gs_fail(err, GS_UNSUPPORTED, "the cubin holds no PTX; build it with -lineinfo, which keeps the PTX");
    return cubin_read_resources(image, size, code, err);
}

bool is_fatbin_wrapper(const void *image) {
    return strncmp(image, (const char *)&(u32){WRAPPER_MAGIC}, sizeof(u32)) == 0;
}

static GsStatus read_image(const void *image, size_t size, u32 capability, DeviceCode *code, GsError *err) {
    if (size < sizeof(u32))
        return gs_fail(err, GS_BAD_INPUT, "%zu bytes are too few to be device code", size);
    if (size == IMAGE_IN_MEMORY && is_fatbin_wrapper(image))
        return read_wrapper(image, capability, code, err);
    if (is_fatbin(image))
        return read_fatbin(image, size, capability, TAKE_PTX | TAKE_RESOURCES, code, err);
    if (is_cubin(image))
        return read_cubin(image, size == IMAGE_IN_MEMORY ? cubin_size(image) : size, code, err);
    add_unit(code, UNNAMED, image, size == IMAGE_IN_MEMORY ? strlen(image) : size);
    return GS_OK;
}

static int by_symbol(const void *a, const void *b) {
    return strcmp(((const KernelResources *)a)->symbol, ((const KernelResources *)b)->symbol);
}

GsStatus device_code_read(const void *image, size_t size, u32 capability, DeviceCode *out, GsError *err) {
    *out = (DeviceCode){0};
    GsStatus status = read_image(image, size, capability, out, err);
    if (status != GS_OK)
        device_code_free(out);
    else if (out->resources.count)
        qsort(out->resources.items, out->resources.count, sizeof(KernelResources), by_symbol);
    return status;
}

void device_code_free(DeviceCode *code) {
    VEC_FREE(&code->units);
    VEC_FREE(&code->resources);
    arena_free(&code->arena);
}

KernelResources device_code_resources(const DeviceCode *code, const char *symbol) {
    KernelResources key = {.symbol = symbol};
    const KernelResources *found =
        code->resources.count ? bsearch(&key, code->resources.items, code->resources.count, sizeof key, by_symbol)
                              : NULL;
    return found ? *found : (KernelResources){0};
}
