/* The CUDA calls that kernels make, written in PTX (device_runtime/) and linked into the modules that need them. */
#pragma once

#include "frontend/cuda/work.h"

void device_runtime_link(DeviceCode *code);

/* After a kernel has ended: pushes the launches that it made onto a stack, the first to run on top. */
CudaError device_runtime_take_launches(const Work *parent, Works *stack);
