#include "sim/engine/access.h"

void site_look_up(Warp *warp, const Op *op, u64 address) {
    Worker *worker = warp->block->worker;
    const Insn *insn = op_detail(warp, op)->insn;
    Site *site = &warp->sites[op->index];
    site->allocation = memory_find(worker->run->device->memory, address);
    if (site->allocation && site->allocation->kind == MEMORY_CONSTANT && insn->opcode != OP_LOAD)
        site->allocation = NULL;
    site->region = allocation_region(site->allocation);
    if (!site->allocation)
        return;
    worker_note_touch(worker, insn, site->allocation);
    if (insn->opcode != OP_ATOMIC || insn->access.element_bytes != sizeof(u32))
        worker_stop_pooling(worker, site->allocation);
}
