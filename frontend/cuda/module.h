/* A program's device code. Registering it costs next to nothing: a module is read when a GPU first needs it. */
#pragma once

#include "frontend/binary/device_code.h"
#include "frontend/cuda/context.h"

typedef struct Module Module;

/* A kernel on one GPU. */
typedef struct {
    Kernel *kernel; /* NULL until it is compiled */
    KernelResources resources;
    u64 dynamic_shared_limit; /* as in Launch */
    int carveout;             /* kept for the program to read back */
} LoadedFunction;

/* Outlives its module's unloading, since graphs may point to it. */
typedef struct {
    Module *module;
    const void *key; /* what the program knows it by */
    const char *symbol;
    LoadedFunction *loaded; /* by ordinal */
} KernelFunction;

/* Registration needs the lock, but no driver_start. `image` and the symbols must last until the module is unloaded. */
Module *module_register(const void *image);
void module_register_function(Module *module, const void *host_function, const char *symbol);
void module_register_variable(Module *module, const void *host_variable, const char *symbol);

/* Loading stores the variable's address in *host_pointer. */
void module_register_managed(Module *module, void **host_pointer, const char *symbol);

/* Reads an image at once, and makes a function of each kernel. */
CudaError module_open(const void *image, size_t size, Module **out);
CudaError module_load(Module *module, Context *context, PtxModule **out);

/* No work may still use it. */
void module_unload(Module *module);
void modules_reset(const Context *context);

/* Whether any GPU has needed it. */
bool module_is_loaded(const Module *module);
Handle module_handle(const Module *module);
u32 module_ptx_architecture(const Module *module);

/* NULL past the last. */
KernelFunction *module_function_at(const Module *module, u32 index);
KernelFunction *module_find_function(const Module *module, const char *symbol);

CudaError function_find(const void *key, KernelFunction **out);
CudaError function_load(KernelFunction *function, Context *context, LoadedFunction **out);

/* By the host's stand-in for it. */
CudaError variable_find(const void *host_variable, Context *context, const PtxVariable **out);
