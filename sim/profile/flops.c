#include "sim/profile/flops.h"

#include "sim/engine/state.h"

// clang-format off
static const u8 FLOPS[ALU_COUNT] = {
    [ALU_add_f32] = 1, [ALU_sub_f32] = 1, [ALU_mul_f32] = 1, [ALU_fma_f32] = 2, [ALU_fms_f32] = 2, [ALU_fnma_f32] = 2,
    [ALU_add_ftz] = 1, [ALU_sub_ftz] = 1, [ALU_mul_ftz] = 1, [ALU_fma_ftz] = 2, [ALU_fms_ftz] = 2, [ALU_fnma_ftz] = 2,
    [ALU_add_f64] = 1, [ALU_sub_f64] = 1, [ALU_mul_f64] = 1, [ALU_fma_f64] = 2, [ALU_fms_f64] = 2, [ALU_fnma_f64] = 2,
    [ALU_add_rz_f32] = 1, [ALU_fma_rm_f32] = 2,
};
// clang-format on

/* A product that has been fused into a sum makes no machine code, and counts there. */
void count_flops(const Run *run, Counters *lines) {
    for (u32 f = 0; f < run->kernel->program->function_count; f++) {
        const Routine *routine = &run->kernel->routines[f];
        for (u32 i = 0; i < routine->function->insn_count; i++) {
            const Insn *insn = &routine->function->insns[i];
            if (insn->opcode == OP_ALU && routine->machine[i].code.count)
                lines[insn->line].flops += FLOPS[insn->alu] * run_visits(run, f, i).lanes;
        }
    }
}
