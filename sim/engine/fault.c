#include "sim/engine/fault.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Further from an allocation than this, an address has nothing to do with it. */
enum { NEARBY_BYTES = 1 << 30, NULL_PAGE_BYTES = 64 << 10 };

FindingPlace *finding_add_thread(Finding *finding, const Program *program, const Insn *insn, Dim3 block, Dim3 thread) {
    const SourceLine *line = &program->lines[insn->line];
    FindingPlace *place = finding_add_place(finding, line->file, line->line);
    place->has_thread = true;
    place->block = block;
    place->thread = thread;
    return place;
}

const Op *warp_fault(Warp *warp, const Op *op, u32 lane, FindingKind kind, const char *format, ...) {
    Block *block = warp->block;
    if (block->state == BLOCK_FAULTED)
        return NULL;
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    finding_add_thread(findings_add(&block->fault, kind, "%s", message), warp_kernel(warp)->program,
                       op_detail(warp, op)->insn, block->index, warp_thread(warp, lane));
    block->state = BLOCK_FAULTED;
    return NULL;
}

static const Op *with_hint(Warp *warp, const char *hint) {
    Finding *finding = &VEC_LAST(&warp->block->fault);
    free(finding->hint);
    finding->hint = must_strdup(hint);
    return NULL;
}

static const char *access_noun(const Insn *insn) {
    return insn->opcode == OP_LOAD ? "read" : insn->opcode == OP_STORE ? "write" : "atomic update";
}

/* Something with a place and a size, as a message names it. */
typedef struct {
    const char *name; /* NULL if it has none */
    const char *noun;
    u64 start, size;
} Object;

static Object shared_object(const Warp *warp, u64 address) {
    const Run *run = warp->block->worker->run;
    const Program *program = run->kernel->program;
    Object object = {NULL, "the block's shared memory", warp->shared.start, warp->shared.size};
    const Variable *variables = program->shared_variables, *nearest = NULL;
    for (const Variable *variable = variables; variable < variables + program->shared_variable_count; variable++) {
        bool precedes = (s32)(address - variable->offset) >= 0;
        if (!nearest || (precedes ? variable->offset > nearest->offset : variable->offset < nearest->offset))
            nearest = variable;
    }
    if (nearest)
        object = (Object){nearest->name, nearest->size ? "a shared array" : "the dynamic shared memory",
                          nearest->offset, nearest->size ? nearest->size : run->launch.dynamic_shared_bytes};
    return object;
}

static Object global_object(const Allocation *allocation) {
    return (Object){allocation->name, "an allocation", allocation->address, allocation->size};
}

static Object object_near(const Warp *warp, Space space, u64 address) {
    const Run *run = warp->block->worker->run;
    if (space == SPACE_SHARED)
        return shared_object(warp, address);
    if (space == SPACE_LOCAL)
        return (Object){NULL, "the thread's local memory", 0, warp->frame->local_end};
    if (space == SPACE_PARAM)
        return (Object){NULL, "the kernel's parameters", 0, run->kernel->program->param_bytes};
    const Allocation *allocation = memory_nearest(run->device->memory, address);
    return allocation ? global_object(allocation) : (Object){0};
}

/* Addresses of the small spaces wrap at 32 bits, so one just below zero is a negative index. */
static s64 offset_in(Object object, Space space, u64 address) {
    return space == SPACE_GLOBAL || space == SPACE_CONSTANT ? (s64)(address - object.start)
                                                            : (s32)(address - object.start);
}

/* Such as "out[1000], 0 bytes past the end of out (4000 bytes at 0x7f00)". The caller frees it. */
static char *describe_address(Object object, s64 offset, u32 width) {
    char element[256], relation[64];
    bool is_identifier = object.name && !object.name[strcspn(object.name, " ")];
    if (is_identifier && offset % width == 0)
        snprintf(element, sizeof element, "%.200s[%" PRId64 "], ", object.name, offset / width);
    else
        snprintf(element, sizeof element, "address 0x%" PRIx64 ", ", object.start + (u64)offset);
    if (offset < 0)
        snprintf(relation, sizeof relation, "%" PRId64 " bytes before", -offset);
    else if ((u64)offset >= object.size)
        snprintf(relation, sizeof relation, "%" PRIu64 " bytes past the end of", (u64)offset - object.size);
    else
        snprintf(relation, sizeof relation, "%" PRId64 " bytes into", offset);
    return must_format("%s%s %s (%" PRIu64 " bytes at 0x%" PRIx64 ")", element, relation,
                       object.name ? object.name : object.noun, object.size, object.start);
}

static void fault_at(Warp *warp, const Op *op, u32 lane, FindingKind kind, Space space, u64 address, const char *more) {
    static const char *const space_names[] = {[SPACE_GLOBAL] = "global",
                                              [SPACE_SHARED] = "shared",
                                              [SPACE_LOCAL] = "local",
                                              [SPACE_CONSTANT] = "constant",
                                              [SPACE_PARAM] = "parameter"};
    const Insn *insn = op_detail(warp, op)->insn;
    u32 width = access_width(&insn->access);
    Object object = object_near(warp, space, address);
    s64 offset = offset_in(object, space, address);
    bool nearby = object.noun && offset > -NEARBY_BYTES && offset < (s64)object.size + NEARBY_BYTES;
    char *where = nearby ? describe_address(object, offset, width)
                         : must_format("address 0x%" PRIx64 ", which is near no allocation", address);
    warp_fault(warp, op, lane, kind, "%u-byte %s %s of %s%s", width, space_names[space], access_noun(insn), where,
               more);
    free(where);
    if (space == SPACE_GLOBAL)
        VEC_LAST(&warp->block->fault).address = address;
    with_hint(warp, nearby || address < NULL_PAGE_BYTES
                        ? "Check the index and its guard against the array's size, and that the pointer is set."
                        : "A kernel can use only memory from cudaMalloc and its kin. Is this a host pointer?");
}

const Op *fault_outside(Warp *warp, const Op *op, u32 lane, Space space, u64 address) {
    const Insn *insn = op_detail(warp, op)->insn;
    const Allocation *allocation =
        space == SPACE_GLOBAL ? memory_nearest(warp->block->worker->run->device->memory, address) : NULL;
    bool inside = allocation && address - allocation->address < allocation->size;
    if (inside && allocation->freed) {
        fault_at(warp, op, lane, FINDING_USE_AFTER_FREE, space, address, ", which has been freed");
        return with_hint(warp, "Free the memory only after the last launch that uses it.");
    }
    if (insn->opcode != OP_LOAD && (space == SPACE_PARAM || (inside && allocation->kind == MEMORY_CONSTANT))) {
        fault_at(warp, op, lane, FINDING_OUT_OF_BOUNDS, space, address, ", which kernels can only read");
        return with_hint(warp, "Keep data that kernels change in a __device__ variable or in cudaMalloc's memory.");
    }
    fault_at(warp, op, lane, FINDING_OUT_OF_BOUNDS, space, address, inside ? ", running past its end" : "");
    return NULL;
}

const Op *fault_misaligned(Warp *warp, const Op *op, u32 lane, Space space, u64 address) {
    fault_at(warp, op, lane, FINDING_MISALIGNED, space, address, ", which is no multiple of the access's size");
    return with_hint(warp, "A pointer cast to a wider type, such as float4, must be aligned to that type's size.");
}
