#include "tests/support/random_kernel.h"

#include "tests/support/rig.h"

#include <stdio.h>

enum { VALUES = 8, POINTERS = 3, PRIVATE_WORDS = 4, MAX_STEPS = 60, TRIPS = 4, INDEX_MASK = 255 };

typedef enum {
    STEP_ADD,
    STEP_SUB,
    STEP_XOR,
    STEP_MULTIPLY_ADD,
    STEP_SET,
    STEP_COPY,
    STEP_SELECT,
    STEP_GUARDED_ADD,
    STEP_NOISE,
    STEP_POINT,
    STEP_ADVANCE,
    STEP_LOAD,
    STEP_LOAD_INDEXED,
    STEP_GUARDED_LOAD,
    STEP_STORE,
    STEP_SAVE,
    STEP_RESTORE,
    STEP_SKIP,
    STEP_SKIP_TOO,
    STEP_JUMP,
    STEP_LOOP,
    STEP_LOOP_TOO,
    STEP_SWITCH,
    STEP_LEAVE,
    STEP_CALL,
    STEP_WAIT,
    STEP_KINDS
} StepKind;

typedef struct {
    StepKind kind;
    u32 d, a, b; /* values, or pointers modulo their number */
    u32 constant;
    u32 target, other_target;
} Step;

typedef struct {
    Step steps[MAX_STEPS];
    u32 count;
} Code;

struct RandomKernel {
    RandomFlavour flavour;
    Code main, helper;
    char *ptx;
};

/* Half the values start uniform, and steps mostly keep to one half, so that some stay so. */
static Step random_step(u64 *random, u32 position, u32 count) {
    u32 half = next_random(random) % 2 * (VALUES / 2), kind = next_random(random) % STEP_KINDS;
    Step step = {kind,
                 half + next_random(random) % (VALUES / 2),
                 half + next_random(random) % (VALUES / 2),
                 next_random(random) % (next_random(random) % 4 ? VALUES / 2 : VALUES),
                 next_random(random) % 16,
                 position + 1 + next_random(random) % MIN(count - position, 12),
                 position + 1 + next_random(random) % (count - position)};
    if (kind == STEP_LOOP || kind == STEP_LOOP_TOO)
        step.target = position - next_random(random) % MIN(position + 1, 10);
    return step;
}

static bool has_target(StepKind kind) {
    return kind >= STEP_SKIP && kind <= STEP_SWITCH;
}

/* Keeps jumps from landing in the middle of a loop. */
static void make_reducible(Code *code) {
    for (const Step *loop = code->steps; loop < code->steps + code->count; loop++) {
        u32 end = (u32)(loop - code->steps);
        for (u32 i = 0; i < code->count && (loop->kind == STEP_LOOP || loop->kind == STEP_LOOP_TOO); i++) {
            Step *step = &code->steps[i];
            bool outside = i < loop->target || i > end;
            if (has_target(step->kind) && outside && step->target > loop->target && step->target <= end)
                step->target = loop->target;
            if (outside && step->other_target > loop->target && step->other_target <= end)
                step->other_target = loop->target;
        }
    }
}

static void generate(Code *code, u64 *random, bool is_main) {
    code->count = 4 + next_random(random) % (is_main ? MAX_STEPS - 4 : 12);
    for (u32 i = 0; i < code->count; i++) {
        do
            code->steps[i] = random_step(random, i, code->count);
        while (!is_main && (code->steps[i].kind == STEP_CALL ||
                            (code->steps[i].kind >= STEP_POINT && code->steps[i].kind <= STEP_RESTORE)));
    }
    if (next_random(random) % 8)
        make_reducible(code);
}

static void print_test(FILE *out, const Step *step) {
    fprintf(out, "and.b32 %%r0, %%v%u, 15; setp.lt.u32 %%p0, %%r0, %u; ", step->a, step->constant);
}

static void print_private_address(FILE *out, const Step *step) {
    static const char *const bases[] = {"%shared", "%local", "%generic"};
    fprintf(out, "and.b32 %%r0, %%v%u, %d; mul.wide.u32 %%rd0, %%r0, 4; add.s64 %%rd0, %%rd0, %s; ", step->b,
            PRIVATE_WORDS - 1, bases[step->constant % 3]);
}

/* Temporaries get their own names, as a compiler would give them. */
static void print_step(FILE *out, const Step *s, u32 at, RandomFlavour flavour) {
    static const char *const spaces[] = {".shared", ".local", ""};
    static const char *const waits[] = {"", "barrier.sync 0;", "bar.warp.sync -1;", "membar.gl;"};
    const char *order = flavour == RANDOM_POLLS ? ".volatile" : "";
    u32 pointer = s->a % POINTERS;
    fprintf(out, "L%u: { .reg .b32 %%r<2>; .reg .b64 %%rd<2>; .reg .pred %%p<2>; ", at);
    if (s->kind == STEP_SELECT || s->kind == STEP_GUARDED_ADD || s->kind == STEP_GUARDED_LOAD ||
        (s->kind >= STEP_SKIP && s->kind <= STEP_LEAVE))
        print_test(out, s);
    if (s->kind == STEP_SAVE || s->kind == STEP_RESTORE)
        print_private_address(out, s);
    switch (s->kind) {
    case STEP_ADD: fprintf(out, "add.s32 %%v%u, %%v%u, %%v%u;", s->d, s->a, s->b); break;
    case STEP_SUB: fprintf(out, "sub.s32 %%v%u, %%v%u, %%v%u;", s->d, s->b, s->a); break;
    case STEP_XOR: fprintf(out, "xor.b32 %%v%u, %%v%u, %u;", s->d, s->a, s->constant); break;
    case STEP_MULTIPLY_ADD: fprintf(out, "mad.lo.s32 %%v%u, %%v%u, %u, %%v%u;", s->d, s->b, s->constant, s->a); break;
    case STEP_SET: fprintf(out, "mov.u32 %%v%u, %u;", s->d, s->constant); break;
    case STEP_COPY: fprintf(out, "mov.u32 %%v%u, %%v%u;", s->d, s->a); break;
    case STEP_SELECT: fprintf(out, "selp.b32 %%v%u, %%v%u, 7, %%p0;", s->d, s->b); break;
    case STEP_GUARDED_ADD: fprintf(out, "@!%%p0 add.s32 %%v%u, %%v%u, 3;", s->d, s->b); break;
    case STEP_NOISE: fprintf(out, "brev.b32 %%r0, %%v%u; shr.u32 %%v%u, %%r0, 27;", s->a, s->d); break;
    case STEP_POINT:
        if (s->constant % 4)
            fprintf(out, "add.s64 %%a%u, %%own, %u;", pointer, 4 * s->constant);
        else
            fprintf(out, "and.b32 %%r0, %%v%u, %d; mul.wide.u32 %%rd0, %%r0, 4; add.s64 %%a%u, %%in, %%rd0;", s->b,
                    INDEX_MASK, pointer);
        break;
    case STEP_ADVANCE:
        fprintf(out, "add.s64 %%a%u, %%a%u, %u;", pointer, s->b % POINTERS, 4 * (s->constant % 4));
        break;
    case STEP_LOAD:
        fprintf(out,
                "ld%s.global.u32 %%r0, [%%a%u+%u]; add.s32 %%r1, %%r0, %%v%u; ld.global.u32 %%v%u, [%%a%u]; add.s32 "
                "%%v%u, %%v%u, %%r1;",
                order, pointer, 4 * s->constant, s->b, s->d, pointer, s->d, s->d);
        break;
    case STEP_LOAD_INDEXED:
        fprintf(out,
                "and.b32 %%r0, %%v%u, %d; sub.s32 %%r1, %%r0, 100; mul.wide.s32 %%rd0, %%r1, 4; add.s64 %%rd1, %%in, "
                "%%rd0; "
                "ld%s.global.u32 %%v%u, [%%rd1+400];",
                s->a, INDEX_MASK, order, s->d);
        break;
    case STEP_GUARDED_LOAD: fprintf(out, "@%%p0 ld.global.u32 %%v%u, [%%a%u];", s->d, s->b % POINTERS); break;
    case STEP_STORE:
        fprintf(out, "st.global.u32 [%%mine+%u], %%v%u;", 4 * (VALUES + s->constant % VALUES), s->a);
        break;
    case STEP_SAVE: fprintf(out, "st%s.u32 [%%rd0], %%v%u;", spaces[s->constant % 3], s->a); break;
    case STEP_RESTORE: fprintf(out, "ld%s.u32 %%v%u, [%%rd0];", spaces[s->constant % 3], s->d); break;
    case STEP_SKIP: fprintf(out, "@%%p0 bra L%u;", s->target); break;
    case STEP_SKIP_TOO: fprintf(out, "@!%%p0 bra L%u;", s->target); break;
    case STEP_JUMP: fprintf(out, "@%%p0 bra L%u; bra L%u;", s->target, s->other_target); break;
    case STEP_LOOP:
    case STEP_LOOP_TOO:
        fprintf(out, "add.s32 %%trips%u, %%trips%u, 1; setp.lt.u32 %%p1, %%trips%u, %d; %s @%%p1 bra L%u;", at, at, at,
                TRIPS, s->kind == STEP_LOOP ? "and.pred %p1, %p1, %p0;" : "", s->target);
        break;
    case STEP_SWITCH:
        fprintf(out, "T: .branchtargets L%u, L%u, L%u; rem.u32 %%r1, %%r0, 3; brx.idx %%r1, T;", s->target, at + 1,
                s->other_target);
        break;
    case STEP_LEAVE: fprintf(out, "setp.eq.and.u32 %%p1, %%r0, 1, %%p0; @%%p1 exit;"); break;
    case STEP_CALL: fprintf(out, "call (%%v%u), helper, (%%v%u, %%v%u);", s->d, s->a, s->b); break;
    default: fputs(waits[flavour], out);
    }
    fputs(" }\n", out);
}

static void print_code(FILE *out, const Code *code, RandomFlavour flavour) {
    for (u32 i = 0; i < code->count; i++)
        fprintf(out, "mov.u32 %%trips%u, 0; ", i);
    for (u32 i = 0; i < code->count; i++)
        print_step(out, &code->steps[i], i, flavour);
    fprintf(out, "L%u:\n", code->count);
}

static void print_module(FILE *out, const RandomKernel *kernel) {
    fputs(PTX_HEADER ".func (.reg .b32 %result) helper(.reg .b32 %x, .reg .b32 %y) {\n.reg .b32 %v<8>, %trips<64>;\n",
          out);
    for (u32 i = 0; i < VALUES; i++)
        fprintf(out, "add.s32 %%v%u, %s, %u;\n", i, i % 2 ? "%x" : "%y", i);
    print_code(out, &kernel->helper, kernel->flavour);
    fprintf(out,
            "add.s32 %%result, %%v1, %%v6; ret;\n}\n"
            ".entry random(.param .u64 input, .param .u64 output) {\n"
            ".reg .b32 %%v<8>, %%trips<64>, %%t<3>; .reg .b64 %%a<3>, %%w<6>, %%in, %%own, %%mine, %%shared, %%local, "
            "%%generic;\n"
            ".shared .align 4 .b8 tile[%d]; .local .align 4 .b8 stack[32];\n"
            "ld.param.u64 %%in, [input]; ld.param.u64 %%w0, [output]; mov.u32 %%t0, %%tid.x; mov.u32 %%t1, %%ctaid.x;\n"
            "mad.lo.s32 %%t2, %%t1, %d, %%t0; mul.wide.u32 %%w1, %%t2, %d; add.s64 %%mine, %%w0, %%w1;\n"
            "mul.wide.u32 %%w2, %%t0, 4; add.s64 %%own, %%in, %%w2;\n"
            "mul.wide.u32 %%w3, %%t0, %d; mov.u64 %%w4, tile; add.s64 %%shared, %%w4, %%w3; mov.u64 %%local, stack;\n"
            "cvta.local.u64 %%w5, %%local; add.s64 %%generic, %%w5, 16;\n",
            4 * PRIVATE_WORDS * RANDOM_MAX_THREADS, RANDOM_MAX_THREADS, 4 * RANDOM_OUTPUT_WORDS, 4 * PRIVATE_WORDS);
    for (u32 i = 0; i < VALUES; i++)
        fprintf(out, "add.s32 %%v%u, %s, %u;\n", i, i < VALUES / 2 ? "%t1" : "%t0", 3 * i);
    for (u32 i = 0; i < POINTERS; i++)
        fprintf(out, "mov.u64 %%a%u, %%own;\n", i);
    print_code(out, &kernel->main, kernel->flavour);
    /* Values that are dead at the end leave more of the others uniform. */
    for (u32 i = 0; i < VALUES; i += 3)
        fprintf(out, "st.global.u32 [%%mine+%u], %%v%u;\n", 4 * i, i);
    fputs("ret;\n}\n", out);
}

RandomKernel *random_kernel_create(u64 seed, RandomFlavour flavour) {
    RandomKernel *kernel = NEW(RandomKernel);
    kernel->flavour = flavour;
    generate(&kernel->main, &seed, true);
    generate(&kernel->helper, &seed, false);
    size_t length = 0;
    FILE *out = open_memstream(&kernel->ptx, &length);
    print_module(out, kernel);
    fclose(out);
    return kernel;
}

void random_kernel_destroy(RandomKernel *kernel) {
    free(kernel->ptx);
    free(kernel);
}

const char *random_kernel_ptx(const RandomKernel *kernel) {
    return kernel->ptx;
}

typedef struct {
    const RandomKernel *kernel;
    u32 thread;
    const u32 *input;
    u32 *output;
    u32 pointers[POINTERS], private_words[3][PRIVATE_WORDS];
    bool exited;
} Thread;

static void evaluate(Thread *thread, const Code *code, u32 *v);

static u32 call_helper(Thread *thread, u32 x, u32 y) {
    u32 v[VALUES];
    for (u32 i = 0; i < VALUES; i++)
        v[i] = (i % 2 ? x : y) + i;
    evaluate(thread, &thread->kernel->helper, v);
    return v[1] + v[6];
}

static u32 low_bits_reversed(u32 value) {
    u32 reversed = 0;
    for (u32 bit = 0; bit < 5; bit++)
        reversed |= (value >> bit & 1) << (4 - bit);
    return reversed;
}

static void evaluate(Thread *thread, const Code *code, u32 *v) {
    u32 trips[MAX_STEPS] = {0};
    for (u32 at = 0; at < code->count && !thread->exited;) {
        u32 here = at++;
        const Step *s = &code->steps[here];
        u32 a = v[s->a], b = v[s->b], *d = &v[s->d], *pointer = &thread->pointers[s->a % POINTERS];
        u32 *private_word = &thread->private_words[s->constant % 3][b % PRIVATE_WORDS];
        bool test = (a & 15) < s->constant;
        switch (s->kind) {
        case STEP_ADD: *d = a + b; break;
        case STEP_SUB: *d = b - a; break;
        case STEP_XOR: *d = a ^ s->constant; break;
        case STEP_MULTIPLY_ADD: *d = b * s->constant + a; break;
        case STEP_SET: *d = s->constant; break;
        case STEP_COPY: *d = a; break;
        case STEP_SELECT: *d = test ? b : 7; break;
        case STEP_GUARDED_ADD: *d = test ? *d : b + 3; break;
        case STEP_NOISE: *d = low_bits_reversed(a); break;
        case STEP_POINT: *pointer = s->constant % 4 ? thread->thread + s->constant : b & INDEX_MASK; break;
        case STEP_ADVANCE: *pointer = thread->pointers[s->b % POINTERS] + s->constant % 4; break;
        case STEP_LOAD: *d = thread->input[*pointer + s->constant] + b + thread->input[*pointer]; break;
        case STEP_LOAD_INDEXED: *d = thread->input[a & INDEX_MASK]; break;
        case STEP_GUARDED_LOAD: *d = test ? thread->input[thread->pointers[s->b % POINTERS]] : *d; break;
        case STEP_STORE: thread->output[VALUES + s->constant % VALUES] = a; break;
        case STEP_SAVE: *private_word = a; break;
        case STEP_RESTORE: *d = *private_word; break;
        case STEP_SKIP: at = test ? s->target : at; break;
        case STEP_SKIP_TOO: at = test ? at : s->target; break;
        case STEP_JUMP: at = test ? s->target : s->other_target; break;
        case STEP_LOOP: at = ++trips[here] < TRIPS && test ? s->target : at; break;
        case STEP_LOOP_TOO: at = ++trips[here] < TRIPS ? s->target : at; break;
        case STEP_SWITCH: at = (u32[]){s->target, at, s->other_target}[(a & 15) % 3]; break;
        case STEP_LEAVE: thread->exited = test && (a & 15) == 1; break;
        case STEP_CALL: *d = call_helper(thread, a, b); break;
        default: break;
        }
    }
}

void random_kernel_evaluate(const RandomKernel *kernel, u32 block, u32 thread, const u32 *input, u32 *output) {
    Thread state = {
        .kernel = kernel, .thread = thread, .input = input, .output = output, .pointers = {thread, thread, thread}};
    u32 v[VALUES];
    for (u32 i = 0; i < VALUES; i++)
        v[i] = (i < VALUES / 2 ? block : thread) + 3 * i;
    evaluate(&state, &kernel->main, v);
    for (u32 i = 0; i < VALUES && !state.exited; i += 3)
        output[i] = v[i];
}
