/* Turns a launch's "arguments" into the kernel's parameter bytes. */
#pragma once

#include "frontend/trace/buffers.h"
#include "sim/program.h"

/* `bytes` is Program.param_bytes of zeros. Buffers that the arguments describe are made on the way. */
GsStatus arguments_read(const json_t *entry, const Program *program, const Parameter *parameters, Buffers *buffers,
                        u8 *bytes, GsError *err);
