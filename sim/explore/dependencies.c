#include "sim/explore/dependencies.h"

#include <string.h>

/* Keys of holders that are no places. */
#define REGISTER_KEYS ((u64)1 << 63)

/* Stands for all that a thread has offered to others in collectives and barriers. No register lies there. */
#define OFFERED ((Slot){.offset = 1})

Dependencies dependencies_create(const Machine *machine, const OpShape *shapes) {
    return (Dependencies){.machine = machine, .shapes = shapes, .threads = NEW_ARRAY(Control, machine->thread_count)};
}

void dependencies_clear(Dependencies *dependencies) {
    memset(dependencies->threads, 0, dependencies->machine->thread_count * sizeof(Control));
    table_clear(&dependencies->holders);
    dependencies->reads.count = 0;
}

void dependencies_free(Dependencies *dependencies) {
    free(dependencies->threads);
    table_free(&dependencies->holders);
    VEC_FREE(&dependencies->reads);
}

static u64 register_key(const Thread *thread, Slot slot) {
    u64 depth = slot.offset == OFFERED.offset ? 0 : thread->warp->frame->depth;
    return REGISTER_KEYS | (u64)thread->number << 40 | depth << 24 | slot.offset;
}

static void gather(const Dependencies *dependencies, u64 key, EventSet *reads) {
    u32 holder = table_get(&dependencies->holders, key);
    if (holder != NO_INDEX)
        set_join(reads, &dependencies->reads.items[holder]);
}

static void assign(Dependencies *dependencies, u64 key, const EventSet *reads) {
    Table *holders = &dependencies->holders;
    u32 holder = set_is_empty(reads) ? table_get(holders, key) : table_enter(holders, key);
    if (holder == dependencies->reads.count)
        VEC_PUSH(&dependencies->reads, *reads);
    else if (holder != NO_INDEX)
        dependencies->reads.items[holder] = *reads;
}

static void extend(Dependencies *dependencies, u64 key, EventSet reads) {
    gather(dependencies, key, &reads);
    assign(dependencies, key, &reads);
}

/* A register also depends on a branch whose way not taken would have set it. */
static void follow_branch(Dependencies *dependencies, const Thread *thread, const Op *op, const EventSet *reads) {
    Control *control = &dependencies->threads[thread->number];
    const Op *join = dependencies->shapes[op - dependencies->machine->kernel->ops].join;
    if (!join || set_is_empty(reads))
        return set_join(&control->for_good, reads);
    set_join(&control->branches, reads);
    control->join = MAX(control->join, join);
    for (const OpDetail *detail = op_detail(thread->warp, op); detail < op_detail(thread->warp, join); detail++)
        for (u32 i = 0; i < detail->dst_count; i++)
            extend(dependencies, register_key(thread, detail->dst[i]), *reads);
}

static void follow(Dependencies *dependencies, const Thread *thread, const Op *op) {
    Control *control = &dependencies->threads[thread->number];
    const OpDetail *detail = op_detail(thread->warp, op);
    if (control->join && op >= control->join)
        *control = (Control){.any = true, .for_good = control->for_good};
    if (node_accesses(detail->kind) || (!detail->src_count && !detail->dst_count && detail->kind != NODE_CALL))
        return;
    EventSet reads = control->branches;
    for (u32 i = 0; i < detail->src_count; i++)
        gather(dependencies, register_key(thread, detail->src[i]), &reads);
    if (detail->kind == NODE_BRANCH || detail->kind == NODE_SWITCH)
        follow_branch(dependencies, thread, op, &reads);
    else if (detail->kind == NODE_CALL || detail->kind == NODE_RETURN)
        set_join(&control->for_good, &reads);
    else if (detail->kind == NODE_WARP || detail->kind == NODE_BARRIER)
        extend(dependencies, register_key(thread, OFFERED), reads);
    for (u32 i = 0; i < detail->dst_count; i++)
        assign(dependencies, register_key(thread, detail->dst[i]), &reads);
}

void dependencies_step(Dependencies *dependencies, const Warp *warp, const Op *op) {
    const Thread *threads = warp_threads(dependencies->machine, warp);
    FOR_EACH_BIT(lane, dependencies->holders.count ? warp->lanes : 0)
        if (dependencies->threads[threads[lane].number].any)
            follow(dependencies, &threads[lane], op);
}

void dependencies_exchange(Dependencies *dependencies, const Thread *threads, u32 count) {
    EventSet offered = {0};
    for (u32 i = 0; i < count; i++)
        if (dependencies->threads[threads[i].number].any)
            gather(dependencies, register_key(&threads[i], OFFERED), &offered);
    for (u32 i = 0; i < count && !set_is_empty(&offered); i++)
        set_join(&dependencies->threads[threads[i].number].for_good, &offered);
}

EventSet dependencies_of_place(const Dependencies *dependencies, const Thread *thread) {
    const Control *control = &dependencies->threads[thread->number];
    EventSet reads = control->for_good;
    set_join(&reads, &control->branches);
    gather(dependencies, register_key(thread, thread->detail->src[ADDRESS_LANES]), &reads);
    return reads;
}

EventSet dependencies_of_value(const Dependencies *dependencies, const Thread *thread, u32 element) {
    EventSet reads = {0};
    for (u32 i = ACCESS_DATA + element; i < thread->detail->src_count; i += thread_access(thread)->elements)
        gather(dependencies, register_key(thread, thread->detail->src[i]), &reads);
    return reads;
}

void dependencies_note_access(Dependencies *dependencies, const Thread *thread, u32 element, u32 event) {
    if (event == NO_INDEX && !dependencies->holders.count)
        return;
    const OpDetail *detail = thread->detail;
    u32 size = thread_access(thread)->element_bytes;
    EventSet read = dependencies_of_place(dependencies, thread);
    EventSet written = dependencies_of_value(dependencies, thread, element);
    set_join(&written, &read);
    if (event != NO_INDEX)
        set_add(&read, event);
    for (u32 skip = 0; skip < size && event == NO_INDEX; skip += sizeof(u32)) {
        u64 word = (thread_place(thread, element) + skip) / sizeof(u32);
        gather(dependencies, word, &read);
        if (detail->kind == NODE_STORE && size >= sizeof(u32))
            assign(dependencies, word, &written);
        else if (detail->kind != NODE_LOAD)
            extend(dependencies, word, written);
    }
    if (element >= detail->dst_count)
        return;
    dependencies->threads[thread->number].any |= !set_is_empty(&read);
    assign(dependencies, register_key(thread, detail->dst[element]), &read);
}
