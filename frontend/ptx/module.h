/* A PTX module: parsed down to its declarations when opened, with each kernel decoded on first use. */
#pragma once

#include "sim/device.h"

typedef struct PtxModule PtxModule;

/* One translation unit. `name` stands in messages, and for the source file where there is no line information. */
typedef struct {
    const char *name;
    const char *text;
    size_t length;
} PtxSource;

/* Copies what it keeps. Several sources are linked, as by -rdc. */
GsStatus ptx_module_open(const PtxSource *sources, u32 source_count, PtxModule **out, GsError *err);

/* Destroys its kernels and frees the variables that ptx_module_load allocated. Call it before device_destroy. */
void ptx_module_close(PtxModule *module);

PtxSource ptx_module_source(const PtxModule *module, u32 index);
u32 ptx_module_source_count(const PtxModule *module);

/* Visits the source files that line information names, without CUDA's and the system's headers. */
void ptx_visit_user_files(const PtxModule *module, void (*visit)(void *context, const char *path), void *context);

/* A __device__, __constant__ or __managed__ variable. */
typedef struct {
    const char *symbol;
    u64 size, alignment;
    bool constant, managed;
    u64 address; /* 0 until placed */
} PtxVariable;

u32 ptx_variable_count(const PtxModule *module);
PtxVariable *ptx_variable_at(PtxModule *module, u32 index);
PtxVariable *ptx_find_variable(PtxModule *module, const char *symbol);

/* Binds the module to a device. Variables whose address the caller has set must be in the device's memory by now;
 * the others are allocated. All get their initial values. */
GsStatus ptx_module_load(PtxModule *module, Device *device, GsError *err);

u32 ptx_kernel_count(const PtxModule *module);
const char *ptx_kernel_symbol(const PtxModule *module, u32 index);

/* The symbol of the kernel that a function pointer stands for, or NULL. */
const char *ptx_kernel_at_address(const PtxModule *module, u64 address);

/* Decodes and compiles a kernel of a loaded module, once; the module owns the result. `registers_per_thread` is
 * the machine code's count, or 0 when unknown. */
GsStatus ptx_kernel(PtxModule *module, const char *symbol, u32 registers_per_thread, Kernel **out, GsError *err);
