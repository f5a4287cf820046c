#include "frontend/session/stepping.h"

#include "frontend/json.h"
#include "frontend/session/outline.h"
#include "frontend/trace/watch.h"
#include "sim/engine/code.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

GsStatus stepping_fits(const Launch *launch, WarpChoice choice, GsError *err) {
    Dim3 grid = launch->grid, block = choice.block;
    u64 warps = round_up(dim3_volume(launch->block), WARP_SIZE) / WARP_SIZE;
    if (block.x >= grid.x || block.y >= grid.y || block.z >= grid.z)
        return gs_fail(err, GS_BAD_INPUT, "there is no block (%u, %u, %u) in a grid of (%u, %u, %u)", block.x, block.y,
                       block.z, grid.x, grid.y, grid.z);
    if (choice.warp >= warps)
        return gs_fail(err, GS_BAD_INPUT, "there is no warp %u: the last of a block is %" PRIu64, choice.warp,
                       warps - 1);
    return GS_OK;
}

/* From the instruction's first type, which is its result's. */
static const Element *operand_element(const char *text, RegClass reg_class) {
    u32 register_bytes = reg_class == REG_64 ? sizeof(u64) : sizeof(u32);
    const char *mnemonic = *text == '@' && strchr(text, ' ') ? strchr(text, ' ') + 1 : text;
    const char *end = mnemonic + strcspn(mnemonic, " ");
    for (const char *dot = strchr(mnemonic, '.'); dot && dot < end; dot = strchr(dot + 1, '.')) {
        char type[8];
        snprintf(type, sizeof type, "%.*s", (int)strcspn(dot + 1, ". "), dot + 1);
        if (type[0] == 'b' && isdigit((u8)type[1]))
            type[0] = 'u';
        const Element *element = isdigit((u8)type[strlen(type) - !!type[0]]) ? element_named(type) : NULL;
        if (!element)
            continue;
        bool fills_register = element->bytes == register_bytes;
        if (fills_register || (element->bytes < register_bytes && !strstr(mnemonic, ".wide")))
            return element;
        return element_of_size(element->kind == ELEMENT_SIGNED ? ELEMENT_SIGNED : ELEMENT_UNSIGNED, register_bytes);
    }
    return element_of_size(ELEMENT_UNSIGNED, register_bytes);
}

/* Null for each lane that has no value. */
static json_t *operand_json(const char *text, const LaneValues *operand) {
    const Element *element = operand_element(text, operand->reg_class);
    json_t *list = json_array();
    for (u32 lane = 0; lane < WARP_SIZE; lane++) {
        u64 bits = element_load(element, &operand->values[lane]);
        json_array_append_new(list, !(operand->lanes >> lane & 1)    ? json_null()
                                    : operand->reg_class == REG_PRED ? json_boolean(bits)
                                                                     : watch_value_json(element, bits));
    }
    return list;
}

/* NULL if the lanes of a generic access go to several. */
static const char *space_name(const WarpStep *step) {
    static const char *const names[] = {[SPACE_GLOBAL] = "global",
                                        [SPACE_SHARED] = "shared",
                                        [SPACE_LOCAL] = "local",
                                        [SPACE_CONSTANT] = "constant",
                                        [SPACE_PARAM] = "param"};
    u8 space = step->spaces[lowest_bit(step->addresses.lanes)];
    FOR_EACH_BIT(lane, step->addresses.lanes)
        if (step->spaces[lane] != space)
            return NULL;
    return names[step->access->space == SPACE_CONSTANT ? SPACE_CONSTANT : space];
}

static json_t *addresses_json(const Subject *subject, const WarpStep *step) {
    json_t *addresses = json_array(), *names = json_array();
    for (u32 lane = 0; lane < WARP_SIZE; lane++) {
        u64 address = step->addresses.values[lane];
        bool has_one = step->addresses.lanes >> lane & 1;
        Named named = subject_name_address(subject, step->spaces[lane], address, step->access->element_bytes);
        json_array_append_new(addresses, has_one ? json_integer((json_int_t)address) : json_null());
        json_array_append_new(names, has_one ? json_text(named.text) : json_null());
    }
    return json_pack("{s:o, s:o, s:i, s:s*}", "addresses", addresses, "elements", names, "bytes",
                     (int)access_width(step->access), "space", space_name(step));
}

static json_t *step_json(const Subject *subject, const WarpStep *step) {
    SourceLine at = kernel_program(subject->launch->kernel)->lines[step->insn->line];
    char *text = instruction_text(step->insn);
    json_t *values = json_array();
    for (u32 i = 0; i < step->operand_count; i++)
        json_array_append_new(values, operand_json(text, &step->operands[i]));
    json_t *json = json_pack("{s:o, s:o, s:i, s:i, s:I, s:o}", "instruction", json_text(text), "file",
                             json_text(at.file), "line", (int)at.line, "ptx_line", (int)step->insn->ptx_line, "mask",
                             (json_int_t)step->lanes, "values", values);
    if (step->access)
        json_object_update_new(json, addresses_json(subject, step));
    free(text);
    return json;
}

json_t *stepping_json(const Subject *subject, WarpChoice choice, WarpLog *log) {
    const Launch *launch = subject->launch;
    json_t *threads = json_array(), *instructions = json_array();
    u64 fetched, first = (u64)choice.warp * WARP_SIZE, block_size = dim3_volume(launch->block);
    for (u64 thread = first; thread < MIN(first + WARP_SIZE, block_size); thread++)
        json_array_append_new(threads, json_dim3(dim3_position(launch->block, thread)));
    const WarpSteps *steps = warp_log_steps(log, &fetched);
    FOR_EACH(step, steps)
        json_array_append_new(instructions, step_json(subject, step));
    return json_pack("{s:o, s:I, s:o, s:i, s:I, s:o, s:I, s:I, s:o}", "kernel",
                     json_text(kernel_program(launch->kernel)->functions[0].name), "launch",
                     (json_int_t)subject->number, "block", json_dim3(choice.block), "warp", (int)choice.warp,
                     "block_threads", (json_int_t)block_size, "threads", threads, "fetched", (json_int_t)fetched,
                     "skipped", (json_int_t)MIN(choice.skip, fetched), "instructions", instructions);
}
