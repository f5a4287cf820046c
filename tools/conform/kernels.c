#include "tools/conform/kernels.h"

#include <stdio.h>

static const char SOURCE_NAMES[MAX_CASE_SOURCES] = {'a', 'b', 'c', 'e', 'f'};

static u32 register_bits(PtxType type) {
    return MAX(type_bits(type), 16);
}

static void declare(FILE *text, PtxType type, char name) {
    if (type == TYPE_pred)
        fprintf(text, ".reg .pred %c; ", name);
    else
        fprintf(text, ".reg .b%u %c; ", register_bits(type), name);
}

static FILE *begin_kernel(char **buffer, size_t *size) {
    FILE *text = open_memstream(buffer, size);
    if (!text)
        abort();
    fprintf(
        text,
        ".version 8.5\n.target sm_90\n.address_size 64\n"
        ".visible .entry test(.param .u64 in, .param .u64 out) {\n"
        ".reg .pred p, q; .reg .b32 thread, scratch, shared_slot; .reg .b64 source, slot, generic_shared_slot;\n"
        ".shared .align 8 .b64 shared_slots[%d];\n"
        "mov.u32 thread, %%tid.x; mov.u32 shared_slot, shared_slots; mad.lo.u32 shared_slot, thread, 8, shared_slot;\n"
        "cvt.u64.u32 generic_shared_slot, shared_slot; cvta.shared.u64 generic_shared_slot, generic_shared_slot;\n"
        "mov.u32 scratch, %%ctaid.x; mad.lo.u32 thread, scratch, %d, thread;\n"
        "ld.param.u64 source, [in]; mad.wide.u32 source, thread, 8, source;\n"
        "ld.param.u64 slot, [out]; mad.wide.u32 slot, thread, 8, slot;\n",
        BLOCK_THREADS, BLOCK_THREADS);
    return text;
}

static void end_kernel(FILE *text) {
    if (fputs("ret;\n}\n", text) < 0 || fclose(text) != 0)
        abort();
}

/* Leaves the result in `wide`, zero-extended. */
static void write_case(FILE *text, const Case *written) {
    fputs("{ ", text);
    declare(text, written->result, 'd');
    fputs(written->body, text);
    if (written->result == TYPE_pred)
        fputs(" selp.u64 wide, 1, 0, d; }\n", text);
    else
        fprintf(text, " cvt.u64.u%u wide, d; }\n", register_bits(written->result));
}

char *batch_kernel(const Batch *batch) {
    char *buffer = NULL;
    size_t size = 0;
    FILE *text = begin_kernel(&buffer, &size);
    fputs(".reg .b64 wide;\n", text);
    for (u32 i = 0; i < MAX_CASE_SOURCES && batch->sources[i] != TYPE_NONE; i++) {
        PtxType type = batch->sources[i];
        size_t offset = i * sizeof(u64[SAMPLES]);
        declare(text, type, SOURCE_NAMES[i]);
        if (type == TYPE_pred)
            fprintf(text, "ld.global.u32 scratch, [source+%zu]; setp.ne.u32 %c, scratch, 0;\n", offset,
                    SOURCE_NAMES[i]);
        else
            fprintf(text, "ld.global.b%u %c, [source+%zu];\n", register_bits(type), SOURCE_NAMES[i], offset);
    }
    FOR_EACH(each, &batch->cases) {
        write_case(text, each);
        fprintf(text, "st.global.u64 [slot], wide; add.u64 slot, slot, %zu;\n", sizeof(u64[SAMPLES]));
    }
    end_kernel(text);
    return buffer;
}

char *sweep_kernel(const Batch *batch, const Case *swept) {
    char *buffer = NULL;
    size_t size = 0;
    FILE *text = begin_kernel(&buffer, &size);
    u32 bits = register_bits(batch->sources[0]);
    declare(text, batch->sources[0], 'a');
    fprintf(text,
            ".reg .b32 value, trips, hash, low, high; .reg .b64 wide; mov.u32 value, thread; mov.u32 trips, 0; mov.u32 "
            "hash, 0;\nNEXT: %s\n",
            bits == 16   ? "cvt.u16.u32 a, value;"
            : bits == 32 ? "mov.b32 a, value;"
                         : "mov.b64 a, {value, value};");
    write_case(text, swept);
    fprintf(text,
            "mov.b64 {low, high}, wide; mad.lo.u32 hash, hash, 0x9e3779b9, low; shf.l.wrap.b32 hash, hash, hash, 13;\n"
            "add.u32 hash, hash, high; add.u32 value, value, %d;\n"
            "add.u32 trips, trips, 1; setp.lt.u32 p, trips, %d; @p bra NEXT;\nst.global.u32 [slot], hash;\n",
            SWEEP_THREADS, bits == 16 ? 1 : 1 << 16);
    end_kernel(text);
    return buffer;
}
