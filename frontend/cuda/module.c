#include "frontend/cuda/module.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/complaint.h"
#include "frontend/cuda/device_runtime.h"
#include "frontend/cuda/saving.h"
#include "frontend/demangle.h"
#include "frontend/map.h"

#include <string.h>

typedef struct {
    Module *module;
    const char *symbol;
    void **managed_pointer; /* NULL unless it is __managed__ */
} HostVariable;

struct Module {
    Handle handle; /* 0 once it is unloaded */
    const void *image;
    size_t image_size;
    DeviceCode code;
    CudaError failure;  /* why it cannot be loaded */
    PtxModule **loaded; /* by ordinal; NULL until the image is read */
    Map managed;        /* symbol to Allocation: all GPUs share these */
    VEC(KernelFunction *) functions;
    VEC(HostVariable *) variables;
    Arena arena; /* holds the functions and variables */
};

static VEC(Module *) modules;
static Map functions, variables; /* by host address */

Module *module_register(const void *image) {
    Module *module = NEW(Module);
    *module = (Module){.handle = handle_create(HANDLE_MODULE, module), .image = image, .image_size = IMAGE_IN_MEMORY};
    VEC_PUSH(&modules, module);
    return module;
}

void module_register_function(Module *module, const void *host_function, const char *symbol) {
    KernelFunction *function = ARENA_ARRAY(&module->arena, KernelFunction, 1);
    *function = (KernelFunction){.module = module, .key = host_function ? host_function : function, .symbol = symbol};
    VEC_PUSH(&module->functions, function);
    /* A template that several files instantiate has one host function. The first module serves it. */
    KernelFunction **slot = (KernelFunction **)map_slot_bytes(&functions, &function->key, sizeof function->key);
    if (!*slot || !(*slot)->module->handle)
        *slot = function;
}

static HostVariable *add_variable(Module *module, const char *symbol) {
    HostVariable *variable = ARENA_ARRAY(&module->arena, HostVariable, 1);
    *variable = (HostVariable){.module = module, .symbol = symbol};
    VEC_PUSH(&module->variables, variable);
    return variable;
}

void module_register_variable(Module *module, const void *host_variable, const char *symbol) {
    *map_slot_bytes(&variables, &host_variable, sizeof host_variable) = add_variable(module, symbol);
}

void module_register_managed(Module *module, void **host_pointer, const char *symbol) {
    add_variable(module, symbol)->managed_pointer = host_pointer;
}

static CudaError place_managed_variable(Module *module, Context *context, PtxVariable *variable) {
    Allocation *allocation = map_get(&module->managed, variable->symbol);
    if (!allocation) {
        CUDA_TRY(allocation_create(context, FROM_MANAGED_VARIABLE, MAX(variable->size, 1), &allocation));
        allocation->name = demangle(variable->symbol);
        *map_slot(&module->managed, variable->symbol) = allocation;
    }
    variable->address = allocation->address;
    return cudaSuccess;
}

static void publish_managed_variables(Module *module) {
    FOR_EACH(variable, &module->variables) {
        const Allocation *allocation = map_get(&module->managed, (*variable)->symbol);
        if (allocation && (*variable)->managed_pointer) {
            *(*variable)->managed_pointer = allocation->bytes;
            *map_slot_bytes(&variables, &allocation->bytes, sizeof allocation->bytes) = *variable;
        }
    }
}

/* Loading gives variables their initial values, but managed ones may be in use on another GPU or the host. */
static GsStatus load_keeping_managed(Module *module, u32 kept_count, PtxModule *ptx, GsError *err) {
    Arena scratch = {0};
    void **values = ARENA_ARRAY(&scratch, void *, kept_count + 1);
    for (u32 i = 0; i < kept_count; i++) {
        const Allocation *allocation = module->managed.items[i].value;
        values[i] = arena_copy(&scratch, allocation->bytes, allocation->size, 1);
    }
    GsStatus status = ptx_module_load(ptx, driver.device, err);
    for (u32 i = 0; i < kept_count; i++) {
        const Allocation *allocation = module->managed.items[i].value;
        memcpy(allocation->bytes, values[i], allocation->size);
    }
    arena_free(&scratch);
    return status;
}

static CudaError bind(Module *module, Context *context, PtxModule *ptx, GsError *err) {
    u32 kept_count = module->managed.count;
    for (u32 i = 0; i < ptx_variable_count(ptx); i++) {
        PtxVariable *variable = ptx_variable_at(ptx, i);
        if (variable->managed && place_managed_variable(module, context, variable) != cudaSuccess) {
            gs_fail(err, GS_NO_MEMORY, "the host has no room for the managed variable '%s'", variable->symbol);
            return cudaErrorMemoryAllocation;
        }
    }
    if (load_keeping_managed(module, kept_count, ptx, err) != GS_OK)
        return cudaErrorInvalidPtx;
    publish_managed_variables(module);
    return cudaSuccess;
}

static CudaError load(Module *module, Context *context, GsError *err) {
    if (!module->loaded) {
        u32 architecture = gpu_code_architecture(driver.gpu);
        GsStatus status = device_code_read(module->image, module->image_size, architecture, &module->code, err);
        if (status != GS_OK)
            return status == GS_UNSUPPORTED ? cudaErrorNoKernelImageForDevice : cudaErrorInvalidKernelImage;
        device_runtime_link(&module->code);
        module->loaded = NEW_ARRAY(PtxModule *, driver.device_count);
    }
    PtxModule *ptx;
    if (ptx_module_open(module->code.units.items, module->code.units.count, &ptx, err) != GS_OK)
        return cudaErrorInvalidPtx;
    CudaError error = bind(module, context, ptx, err);
    if (error == cudaSuccess)
        module->loaded[context->ordinal] = ptx;
    else
        ptx_module_close(ptx);
    return error;
}

CudaError module_load(Module *module, Context *context, PtxModule **out) {
    GsError err;
    if (module->failure == cudaSuccess && !(module->loaded && module->loaded[context->ordinal])) {
        module->failure = load(module, context, &err);
        if (module->failure != cudaSuccess)
            session_add_error(driver.session, &err);
    }
    CUDA_TRY(module->failure);
    *out = module->loaded[context->ordinal];
    return cudaSuccess;
}

CudaError module_open(const void *image, size_t size, Module **out) {
    Module *module = module_register(image);
    module->image_size = size;
    PtxModule *ptx;
    CudaError error = module_load(module, context_current(), &ptx);
    if (error != cudaSuccess) {
        module_unload(module);
        return error;
    }
    for (u32 i = 0; i < ptx_kernel_count(ptx); i++) {
        const char *symbol = ptx_kernel_symbol(ptx, i);
        module_register_function(module, NULL, arena_text(&module->arena, symbol, strlen(symbol)));
    }
    *out = module;
    return cudaSuccess;
}

static const LoadedFunction NOT_LOADED = {.carveout = -1};

static void close_on(Module *module, u32 ordinal) {
    if (!module->loaded || !module->loaded[ordinal])
        return;
    FOR_EACH(function, &module->functions)
        if ((*function)->loaded)
            (*function)->loaded[ordinal] = NOT_LOADED;
    saving_forget(module->loaded[ordinal]);
    ptx_module_close(module->loaded[ordinal]);
    module->loaded[ordinal] = NULL;
}

void module_unload(Module *module) {
    for (u32 ordinal = 0; ordinal < driver.device_count; ordinal++)
        close_on(module, ordinal);
    FOR_EACH(entry, &module->managed)
        allocation_destroy(entry->value);
    map_free(&module->managed);
    device_code_free(&module->code);
    handle_destroy(module->handle);
    module->handle = 0;
    module->failure = cudaErrorInvalidResourceHandle;
}

void modules_reset(const Context *context) {
    FOR_EACH(module, &modules)
        close_on(*module, context->ordinal);
}

bool module_is_loaded(const Module *module) {
    return module->loaded != NULL;
}

Handle module_handle(const Module *module) {
    return module->handle;
}

u32 module_ptx_architecture(const Module *module) {
    return module->code.ptx_architecture ? module->code.ptx_architecture : driver_capability();
}

KernelFunction *module_function_at(const Module *module, u32 index) {
    return index < module->functions.count ? module->functions.items[index] : NULL;
}

KernelFunction *module_find_function(const Module *module, const char *symbol) {
    FOR_EACH(function, &module->functions)
        if (strcmp((*function)->symbol, symbol) == 0)
            return *function;
    return NULL;
}

CudaError function_find(const void *key, KernelFunction **out) {
    if (!key)
        return cudaErrorInvalidDeviceFunction;
    *out = map_get_bytes(&functions, &key, sizeof key);
    return *out && (*out)->module->handle ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

CudaError function_load(KernelFunction *function, Context *context, LoadedFunction **out) {
    Module *module = function->module;
    PtxModule *ptx;
    CUDA_TRY(module_load(module, context, &ptx));
    if (!function->loaded) {
        function->loaded = ARENA_ARRAY(&module->arena, LoadedFunction, driver.device_count);
        for (u32 i = 0; i < driver.device_count; i++)
            function->loaded[i] = NOT_LOADED;
    }
    LoadedFunction *loaded = *out = &function->loaded[context->ordinal];
    if (loaded->kernel)
        return cudaSuccess;
    GsError err;
    loaded->resources = device_code_resources(&module->code, function->symbol);
    if (ptx_kernel(ptx, function->symbol, loaded->resources.registers, &loaded->kernel, &err) != GS_OK)
        return complain_of_error(cudaErrorInvalidPtx, &err);
    return cudaSuccess;
}

CudaError variable_find(const void *host_variable, Context *context, const PtxVariable **out) {
    const HostVariable *variable = map_get_bytes(&variables, &host_variable, sizeof host_variable);
    if (!variable || !variable->module->handle)
        return complain_of_misuse(cudaErrorInvalidSymbol, FINDING_INVALID_CALL, 0,
                                  "needs a __device__ or __constant__ variable itself, not its name or a pointer");
    PtxModule *ptx;
    CUDA_TRY(module_load(variable->module, context, &ptx));
    *out = ptx_find_variable(ptx, variable->symbol);
    return *out ? cudaSuccess : cudaErrorInvalidSymbol;
}
