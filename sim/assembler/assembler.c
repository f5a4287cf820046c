#include "sim/assembler/analysis.h"

MachineInsn *predict_machine_code(const Function *function, Arena *arena) {
    Analysis analysis = {.function = function, .machine = ARENA_ARRAY(arena, MachineInsn, function->insn_count)};
    find_uses(&analysis);
    select_instructions(&analysis);
    shape_control(&analysis);
    find_addresses(&analysis);
    shape_accesses(&analysis);
    arena_free(&analysis.scratch);
    return analysis.machine;
}
