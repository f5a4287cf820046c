/* Random small kernels, whose races the checker and a brute-force reading of the memory model must agree on. */
#include "sim/check/checker.h"
#include "sim/observer.h"
#include "tests/support/rig.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { KERNELS = 1500, BLOCKS = 2, THREADS = 72, MAX_EVENTS = 1024, DATA_BYTES = 4096, MAX_LINES = 64 };

typedef struct {
    u64 bits[MAX_EVENTS / 64];
} Set;

/* One thread's access or fence. */
typedef struct {
    u32 block, thread, line;
    const Insn *insn;
    u64 address;
    bool is_used; /* what it reads */
    Set past;     /* all that happens before it */
    Set local;    /* the part that program order and barriers give */
    Set observed; /* the strong writes whose values it reads, through chains of atomic updates */
} Step;

typedef struct {
    Set past, local;
} Knows;

static struct {
    Observer checker;
    Step steps[MAX_EVENTS];
    u32 count;
    Knows threads[BLOCKS][THREADS], barriers[BLOCKS][BARRIER_COUNT_PER_BLOCK];
} model;

static bool has(const Set *set, u32 index) {
    return set->bits[index / 64] >> index % 64 & 1;
}

static void add(Set *set, u32 index) {
    set->bits[index / 64] |= (u64)1 << index % 64;
}

static void unite(Set *set, const Set *other) {
    for (u32 i = 0; i < COUNT_OF(set->bits); i++)
        set->bits[i] |= other->bits[i];
}

static void learn(Knows *knows, const Knows *other) {
    unite(&knows->past, &other->past);
    unite(&knows->local, &other->local);
}

#define FOR_EACH_STEP(index, set)                         \
    for (u32 index = 0; (index) < model.count; (index)++) \
        if (has((set), (index)))

static bool is_fence(const Step *step) {
    return step->insn->opcode == OP_FENCE;
}

static bool writes(const Step *step) {
    return step->insn->opcode == OP_STORE || step->insn->opcode == OP_ATOMIC;
}

static u32 width_of(const Step *step) {
    return is_fence(step) ? 0 : access_width(&step->insn->access);
}

static bool overlap(const Step *a, const Step *b) {
    return !is_fence(a) && !is_fence(b) && a->address < b->address + width_of(b) &&
           b->address < a->address + width_of(a);
}

static bool in_scope(const Step *a, const Step *b) {
    return a->block == b->block || MIN(a->insn->access.scope, b->insn->access.scope) >= SCOPE_DEVICE;
}

static bool are_morally_strong(const Step *a, const Step *b) {
    return a->insn->access.order != ORDER_WEAK && b->insn->access.order != ORDER_WEAK && in_scope(a, b) &&
           width_of(a) == width_of(b);
}

static bool acquires(const Step *step) {
    return step->insn->access.order == ORDER_ACQUIRE || step->insn->access.order > ORDER_RELEASE;
}

static void observe(Step *read) {
    for (u32 i = model.count; i-- > 0;) {
        const Step *write = &model.steps[i];
        if (!writes(write) || !overlap(write, read))
            continue;
        if (are_morally_strong(write, read)) {
            read->observed = write->observed;
            add(&read->observed, i);
        }
        return;
    }
}

/* `tail` ends an acquire pattern that starts at `read`. */
static void acquire(Step *tail, const Step *read) {
    FOR_EACH_STEP(w, &read->observed) {
        const Step *write = &model.steps[w];
        for (u32 h = 0; h <= w; h++) {
            const Step *head = &model.steps[h];
            bool releases =
                h == w ? write->insn->access.order >= ORDER_RELEASE : is_fence(head) && has(&write->local, h);
            if (releases && in_scope(head, tail) && in_scope(write, read)) {
                unite(&tail->past, &head->past);
                add(&tail->past, h);
            }
        }
    }
}

static void add_step(const Warp *warp, const Op *op, u32 lane, u64 address) {
    const OpDetail *detail = op_detail(warp, op);
    u32 block = (u32)warp->block->number, thread = warp->index * WARP_SIZE + lane;
    Knows *knows = &model.threads[block][thread];
    assert_true(model.count < MAX_EVENTS);
    Step *step = &model.steps[model.count];
    *step = (Step){block,       thread,       detail->insn->ptx_line, detail->insn, address, detail->dst_count > 0,
                   knows->past, knows->local, .observed = {{0}}};
    if (detail->insn->opcode == OP_LOAD || detail->insn->opcode == OP_ATOMIC)
        observe(step);
    if (!is_fence(step) && acquires(step))
        acquire(step, step);
    FOR_EACH_STEP(read, &step->local) {
        if (is_fence(step) && model.steps[read].is_used)
            acquire(step, &model.steps[read]);
    }
    knows->past = step->past;
    if (step->is_used)
        unite(&knows->past, &step->observed);
    add(&knows->past, model.count);
    add(&knows->local, model.count++);
}

static void before_access(void *self, Warp *warp, const Op *op, const Request *request) {
    u64 space = request->space == SPACE_SHARED ? SHARED_WINDOW + warp->block->number * WINDOW_BYTES : 0;
    FOR_EACH_BIT(lane, request->pattern->lanes)
        add_step(warp, op, lane, space + request->address + request->pattern->offsets[lane]);
    model.checker.before_access(self, warp, op, request);
}

static const Op *before_op(void *self, Warp *warp, const Op *op) {
    FOR_EACH_BIT(lane, op_detail(warp, op)->kind == NODE_FENCE ? warp->lanes : 0)
        add_step(warp, op, lane, 0);
    return model.checker.step(self, warp, op);
}

static Knows *lanes_of(const Warp *warp) {
    return &model.threads[warp->block->number][(size_t)warp->index * WARP_SIZE];
}

static void barrier_reached(void *self, Warp *warp, u32 number, BarrierKind kind, u32 lanes) {
    FOR_EACH_BIT(lane, lanes)
        learn(&model.barriers[warp->block->number][number], &lanes_of(warp)[lane]);
    model.checker.barrier_reached(self, warp, number, kind, lanes);
}

static void barrier_released(void *self, Block *block, u32 number, u32 waiters) {
    FOR_EACH_BIT(index, waiters)
        FOR_EACH_BIT(lane, block->warps[index].launched)
            learn(&lanes_of(&block->warps[index])[lane], &model.barriers[block->number][number]);
    model.barriers[block->number][number] = (Knows){0};
    model.checker.barrier_released(self, block, number, waiters);
}

static void lanes_met(void *self, Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]) {
    FOR_EACH_BIT(lane, lanes)
        FOR_EACH_BIT(other, member_masks[lane] & lanes)
            learn(&lanes_of(warp)[lane], &lanes_of(warp)[other]);
    model.checker.lanes_met(self, warp, op, lanes, member_masks);
}

typedef struct {
    u64 random;
    char text[8192];
    size_t length;
    const char *space;
    bool has_fences;
} Writer;

static u32 pick(Writer *writer, u32 count) {
    return (u32)(next_random(&writer->random) % count);
}

#define PICK(writer, ...) \
    ((const char *[]){__VA_ARGS__})[pick((writer), sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static PRINTF_LIKE(2) void print(Writer *writer, const char *format, ...) {
    va_list args;
    va_start(args, format);
    writer->length +=
        (size_t)vsnprintf(writer->text + writer->length, sizeof writer->text - writer->length, format, args);
    va_end(args);
}

/* %p1 holds for one of a few threads that matter, or for a small group around it. */
static void choose_threads(Writer *writer, u32 most) {
    const char *first = PICK(writer, "0", "0", "1", "17", "32", "64", "72", "104");
    print(writer, "sub.u32 %%r1, %%t, %s; setp.lt.u32 %%p1, %%r1, %u; ", first, pick(writer, 3) ? 1 : most);
}

static void write_data_access(Writer *writer) {
    static const char *const types[] = {"u8", "u16", "u32", "u64"};
    u32 kind = pick(writer, 8), size = kind < 6 && pick(writer, 2) ? pick(writer, 4) : 2;
    choose_threads(writer, pick(writer, 2) ? 32 : 3);
    u32 stride = pick(writer, 4) ? 1U << size : 0;
    print(writer, "mad.wide.u32 %%rd1, %%r1, %u, %%rd0; add.u64 %%rd1, %%rd1, %u; @%%p1 ", stride,
          pick(writer, 2) << size);
    const char *value = size == 3 ? "%rd2" : "%r2";
    if (kind < 3)
        print(writer, "ld.%s.%s %s, [%%rd1];", writer->space, types[size], value);
    else if (kind < 6)
        print(writer, "st.%s.%s [%%rd1], %s;", writer->space, types[size], value);
    else
        print(writer, "red.%s.%s.add.u32 [%%rd1], 1;", PICK(writer, "gpu", "gpu", "cta"), writer->space);
}

/* What a flag reads decides nothing, but is kept by a store that never happens. */
static void write_flag_access(Writer *writer, const char *access) {
    print(writer, "@%%p1 %s; @%%p0 st.global.u32 [%%out+64], %%r3; ", access);
}

static void write_handover(Writer *writer, bool sends) {
    const char *fence = PICK(writer, "", "@%p1 fence.acq_rel.cta; ", "@%p1 fence.sc.gpu; ", "@%p1 membar.gl; ");
    const char *send = PICK(writer, "red.global.add.u32 [%out], 1", "red.release.gpu.global.add.u32 [%out], 1");
    const char *receive = PICK(writer, "ld.relaxed.gpu.global.u32 %r3, [%out]", "atom.global.add.u32 %r3, [%out], 0",
                               "ld.acquire.gpu.global.u32 %r3, [%out]");
    choose_threads(writer, 2);
    print(writer, "%s", sends ? fence : "");
    write_flag_access(writer, sends ? send : receive);
    print(writer, "%s", sends ? "" : fence);
}

static void write_barrier(Writer *writer) {
    print(writer, "%s",
          PICK(writer, "bar.sync 0;", "bar.sync 0;", "bar.warp.sync -1;",
               "and.b32 %r4, %own2, 16; shl.b32 %r4, 0xffff, %r4; bar.warp.sync %r4;",
               "and.b32 %r4, %own2, 1; shl.b32 %r4, 0x55555555, %r4; bar.warp.sync %r4;",
               "setp.lt.u32 %p2, %own2, 64; @%p2 bar.sync 1, 64;", "setp.ge.u32 %p2, %own2, 32; @%p2 bar.sync 2, 64;"));
}

static void write_kernel(Writer *writer) {
    bool shared = pick(writer, 2);
    writer->space = shared ? "shared" : "global";
    writer->has_fences = pick(writer, 2);
    print(writer, "setp.eq.u64 %%p0, %%in, 0; mov.u64 %%rd0, %s;\n", shared ? "data" : "%in");
    for (u32 accesses = 2 + pick(writer, 3); accesses > 0; accesses--) {
        print(writer, "mov.u32 %%r2, %%t; cvt.u64.u32 %%rd2, %%t; ");
        write_data_access(writer);
        for (u32 links = accesses > 1 ? pick(writer, 5) : 0; links > 0; links--) {
            print(writer, "\n");
            if (!writer->has_fences || pick(writer, 3) == 0) {
                write_barrier(writer);
                continue;
            }
            write_handover(writer, true);
            write_handover(writer, false);
        }
        print(writer, "\n");
    }
}

/* A bit for each pair of lines, and the later line of the first race. */
typedef struct {
    u64 pairs[MAX_LINES];
    u32 first_line;
} Races;

static Races find_races(void) {
    Races races = {0};
    for (u32 later = 0; later < model.count; later++) {
        for (u32 earlier = 0; earlier < later; earlier++) {
            const Step *a = &model.steps[earlier], *b = &model.steps[later];
            if (!overlap(a, b) || (!writes(a) && !writes(b)) || are_morally_strong(a, b) || has(&b->past, earlier))
                continue;
            races.pairs[MIN(a->line, b->line)] |= (u64)1 << MAX(a->line, b->line);
            races.first_line = races.first_line ? races.first_line : b->line;
        }
    }
    return races;
}

static void compare(const Writer *writer, const Races *races, const Findings *findings) {
    bool found_first = !races->first_line;
    FOR_EACH(finding, findings) {
        const FindingPlace *places = finding->places.items;
        if (finding->kind != FINDING_DATA_RACE || !(races->pairs[places[0].line] >> places[1].line & 1))
            fail_msg("false alarm at line %u, counting from 6: %s\n%s", places[0].line, finding->message, writer->text);
        found_first |= places[0].line == races->first_line || places[1].line == races->first_line;
    }
    if (!found_first)
        fail_msg("missed the race at line %u, counting from 6:\n%s", races->first_line, writer->text);
}

static bool try_kernel(u64 seed) {
    Writer writer = {.random = seed};
    write_kernel(&writer);
    Rig *rig = rig_open(&(DeviceOptions){.threads = 1, .seed = seed % 3});
    Checker *checker = checker_create(rig->device, NULL, NULL);
    model.count = 0;
    memset(model.threads, 0, sizeof model.threads);
    Observer both = model.checker = *rig->device->observer;
    both.before_access = before_access;
    both.step = before_op;
    both.barrier_reached = barrier_reached;
    both.barrier_released = barrier_released;
    both.lanes_met = lanes_met;
    rig->device->observer = &both;

    char *ptx = kernel_around(".shared .align 8 .b8 data[4096];", writer.text);
    rig_load(rig, ptx);
    u64 args[] = {rig_buffer(rig, NULL, DATA_BYTES), rig_buffer(rig, NULL, DATA_BYTES)};
    const LaunchResult *result = rig_launch(rig, NULL, (Dim3){BLOCKS, 1, 1}, (Dim3){THREADS, 1, 1}, args);
    Races races = find_races();
    compare(&writer, &races, &result->findings);
    free(ptx);
    rig_close(rig);
    checker_destroy(checker);
    return races.first_line != 0;
}

static void agrees_with_brute_force(void **state UNUSED) {
    u32 racy = 0;
    for (u64 seed = 1; seed <= KERNELS; seed++)
        racy += try_kernel(seed);
    assert_in_range(racy, KERNELS / 5, KERNELS * 4 / 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
