/* gpusim-conform: holds gpusim's arithmetic to a real GPU's, bit for bit. */
#include "frontend/file.h"
#include "frontend/map.h"
#include "tools/conform/kernels.h"
#include "tools/conform/machines.h"
#include "tools/conform/support_table.h"

#include <inttypes.h>
#include <xxhash.h>

static const char USAGE[] = "usage: gpusim-conform COMMAND [FILE] [PATTERN]\n"
                            "PATTERN picks cases by name, as in 'cvt.*.f16*'.\n\n"
                            "  check FILE    compares gpusim, at each vector level, with recorded digests\n"
                            "  record FILE   on a GPU: writes a digest of each case's results\n"
                            "  dump FILE     on a GPU: writes every result\n"
                            "  diff FILE     shows the operands on which gpusim differs from a dump\n"
                            "  sweep         on a GPU: compares instructions of one source on all 2^32 values\n"
                            "  ptx           prints the kernels\n"
                            "  table         prints the page of supported instructions\n";

enum { EXAMPLES = 4, MAX_FILE_BYTES = 1 << 30 };

typedef u64 Results[SAMPLES];

typedef struct {
    FILE *output;
    Map recorded; /* by name: the rest of the case's line in a file of digests, or its Results in a dump */
    u32 compared, different;
} Tester;

/* `simulated` is NULL for the real GPU. The caller frees *out. */
static GsStatus run_batch(const Batch *batch, const Operands *operands, const DeviceOptions *simulated, Results **out,
                          GsError *err) {
    *out = NEW_ARRAY(Results, batch->cases.count);
    char *ptx = batch_kernel(batch);
    Job job = {ptx, SAMPLES, operands, *out, sizeof *operands, batch->cases.count * sizeof(Results)};
    GsStatus status = simulated ? run_simulated(&job, *simulated, err) : run_on_gpu(&job, err);
    free(ptx);
    return status;
}

typedef void CaseHandler(Tester *tester, const Batch *batch, const Case *tested, const Operands *operands,
                         const Results results);

static GsStatus handle_cases(Tester *tester, const Batch *batch, const DeviceOptions *simulated, CaseHandler *handle,
                             GsError *err) {
    Operands *operands = NEW(Operands);
    make_operands(batch, operands);
    Results *results = NULL;
    GsStatus status = run_batch(batch, operands, simulated, &results, err);
    for (u32 i = 0; status == GS_OK && i < batch->cases.count; i++)
        handle(tester, batch, &batch->cases.items[i], operands, results[i]);
    free(results);
    free(operands);
    return status;
}

#define HANDLER(name)                                                                                                \
    static void name(Tester *tester, UNUSED const Batch *batch, const Case *tested, UNUSED const Operands *operands, \
                     const Results results)

static u32 digest(const Results results) {
    return (u32)XXH3_64bits(results, sizeof(Results));
}

HANDLER(write_digest) {
    fprintf(tester->output, "%s %08x\n", tested->name, digest(results));
}

HANDLER(write_results) {
    fprintf(tester->output, "%s ", tested->name);
    fwrite(results, sizeof(Results), 1, tester->output);
    fputc('\n', tester->output);
}

static void tally(Tester *tester, const char *name, const char *fault) {
    tester->compared++;
    tester->different += fault != NULL;
    if (fault)
        printf("%s: %s\n", name, fault);
}

HANDLER(check_digest) {
    const char *recorded = map_get(&tester->recorded, tested->name);
    tally(tester, tested->name,
          !recorded                                        ? "not recorded"
          : strtoul(recorded, NULL, 16) != digest(results) ? "differs"
                                                           : NULL);
}

HANDLER(show_differences) {
    const char *recorded = map_get(&tester->recorded, tested->name);
    u32 count = 0;
    for (u32 sample = 0; recorded && sample < SAMPLES; sample++) {
        u64 expected = 0;
        memcpy(&expected, recorded + sample * sizeof expected, sizeof expected);
        if (expected == results[sample] || count++ >= EXAMPLES)
            continue;
        printf("    %s", tested->name);
        for (u32 i = 0; i < MAX_CASE_SOURCES && batch->sources[i] != TYPE_NONE; i++)
            printf(" %" PRIx64, operands->sources[i][sample]);
        printf(": GPU %" PRIx64 ", gpusim %" PRIx64 "\n", expected, results[sample]);
    }
    char fault[64];
    snprintf(fault, sizeof fault, "%u of %d results differ", count, SAMPLES);
    tally(tester, tested->name, !recorded ? "not recorded" : count ? fault : NULL);
}

static GsStatus check(Tester *tester, const Batch *batch, GsError *err) {
    for (VectorLevel level = VECTOR_PORTABLE; level <= VECTOR_AVX512; level++)
        if (vector_level_available(level))
            GS_TRY(
                handle_cases(tester, batch, &(DeviceOptions){.vector_level = level, .threads = 1}, check_digest, err));
    return handle_cases(tester, batch, &(DeviceOptions){.threads = 1, .plain = true}, check_digest, err);
}

static GsStatus record(Tester *tester, const Batch *batch, GsError *err) {
    return handle_cases(tester, batch, NULL, write_digest, err);
}

static GsStatus dump(Tester *tester, const Batch *batch, GsError *err) {
    return handle_cases(tester, batch, NULL, write_results, err);
}

static GsStatus diff(Tester *tester, const Batch *batch, GsError *err) {
    return handle_cases(tester, batch, &(DeviceOptions){.threads = 1}, show_differences, err);
}

static GsStatus sweep(Tester *tester, const Batch *batch, GsError *err) {
    if (batch->sources[1] != TYPE_NONE || batch->sources[0] == TYPE_pred)
        return GS_OK;
    static u64 real[SWEEP_THREADS], simulated[SWEEP_THREADS];
    FOR_EACH(swept, &batch->cases) {
        char *ptx = sweep_kernel(batch, swept);
        Job job = {ptx, SWEEP_THREADS, real, real, sizeof *real, sizeof real};
        GsStatus status = run_on_gpu(&job, err);
        job.out = simulated;
        if (status == GS_OK)
            status = run_simulated(&job, (DeviceOptions){0}, err);
        free(ptx);
        GS_TRY(status);
        bool differs = memcmp(real, simulated, sizeof real) != 0;
        tally(tester, swept->name, differs ? "differs" : NULL);
        if (!differs)
            printf("%s: agrees\n", swept->name);
        fflush(stdout);
    }
    return GS_OK;
}

static GsStatus print_kernel(UNUSED Tester *tester, const Batch *batch, UNUSED GsError *err) {
    char *ptx = batch_kernel(batch);
    fputs(ptx, stdout);
    free(ptx);
    return GS_OK;
}

typedef struct {
    const char *name;
    GsStatus (*run)(Tester *tester, const Batch *batch, GsError *err);
    u32 record_bytes; /* after each name, in the file that it reads; 0 if it reads none */
    bool writes;
} Command;

static const Command COMMANDS[] = {
    {"check", check, 8, false},  {"diff", diff, sizeof(Results), false},
    {"record", record, 0, true}, {"dump", dump, 0, true},
    {"sweep", sweep, 0, false},  {"ptx", print_kernel, 0, false},
};

/* A line is a name, a space and a record. */
static GsStatus index_records(Tester *tester, const char *path, FileBytes file, u32 record_bytes, GsError *err) {
    for (char *line = file.data, *end = file.data + file.size; line < end; line += strspn(line, "\r\n")) {
        char *space = strchr(line, ' ');
        if (!space || (size_t)(end - space) <= record_bytes)
            return gs_fail(err, GS_BAD_INPUT, "%s is cut short, or is not this command's kind of file", path);
        *map_slot_bytes(&tester->recorded, line, (size_t)(space - line)) = space + 1;
        line = space + 1 + record_bytes;
    }
    return GS_OK;
}

static GsStatus run_command(Tester *tester, const Command *command, const char *pattern, GsError *err) {
    Batches batches = batches_matching(pattern);
    GsStatus status = batches.count ? GS_OK : gs_fail(err, GS_BAD_INPUT, "no case matches '%s'", pattern);
    for (u32 i = 0; status == GS_OK && i < batches.count; i++)
        status = command->run(tester, &batches.items[i], err);
    batches_free(&batches);
    return status;
}

static GsStatus run_with_file(Tester *tester, const Command *command, const char *path, const char *pattern,
                              GsError *err) {
    FileBytes input = {0};
    AtomicFile output = {0};
    GsStatus status = GS_OK;
    if (command->writes)
        status = atomic_file_open(path, &output, err);
    else if (command->record_bytes && (status = file_read(path, MAX_FILE_BYTES, &input, err)) == GS_OK)
        status = index_records(tester, path, input, command->record_bytes, err);
    tester->output = output.stream;
    if (status == GS_OK)
        status = run_command(tester, command, pattern, err);
    if (status == GS_OK && command->writes)
        status = atomic_file_commit(&output, err);
    atomic_file_discard(&output);
    map_free(&tester->recorded);
    free(input.data);
    return status;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "table") == 0) {
        write_support_table(stdout);
        return 0;
    }
    const Command *command = NULL;
    for (u32 i = 0; argc > 1 && i < COUNT_OF(COMMANDS); i++)
        if (strcmp(argv[1], COMMANDS[i].name) == 0)
            command = &COMMANDS[i];
    int required = command && (command->writes || command->record_bytes) ? 3 : 2;
    if (!command || argc < required || argc > required + 1) {
        fputs(USAGE, stderr);
        return 2;
    }
    Tester tester = {0};
    GsError err = {0};
    if (run_with_file(&tester, command, argv[2], argc > required ? argv[required] : "*", &err) != GS_OK) {
        fprintf(stderr, "gpusim-conform: %s\n%s%s", err.message, err.text, *err.text ? "\n" : "");
        return 2;
    }
    if (tester.compared)
        printf("%u of %u comparisons agree\n", tester.compared - tester.different, tester.compared);
    return tester.different != 0;
}
