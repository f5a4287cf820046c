#include "frontend/suggest.h"
#include "tools/gpusim/commands.h"
#include "tools/gpusim/options.h"
#include "tools/gpusim/process.h"
#include "tools/gpusim/report/diagnostic.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details;
    u32 option_groups;
    int (*execute)(Request *request);
} Command;

#define SIMULATION_OPTIONS (OPTIONS_MACHINE | OPTIONS_LAUNCHES | OPTIONS_BUILD | OPTIONS_REPORT)

static const Command commands[] = {
    {"run", "TARGET [OPTION...] [-- ARGUMENT...]", "execute a trace or a CUDA program, and count what its kernels do",
     "Counts instructions, divergence, memory requests, sectors, bursts, bank conflicts and atomics.\n"
     "Stops bad accesses, invalid launches and deadlocks. Checks a trace's results against the recorded ones.\n"
     "\n"
     "TARGET is one of:\n"
     "  a trace              gpusim run traces/matmul_tiled\n"
     "  sources              gpusim run main.cu kernels.cu --nvcc-flags -O3 -- 1000\n"
     "  a program            gpusim run ./tests -- --fast    (built with nvcc -cudart shared)\n"
     "  any other command    gpusim run make -- test\n",
     SIMULATION_OPTIONS | OPTIONS_SCHEDULE, command_run},
    {"check", "TARGET [OPTION...] [-- ARGUMENT...]", "run, and find races, uninitialised values and misused barriers",
     "Runs TARGET as 'gpusim run' does, and holds every access to the PTX memory model. A race is found even\n"
     "when this run's order gave the right answer. Also finds uninitialised values that matter, overruns from one\n"
     "shared or local array into the next, barrier divergence and bad warp masks.\n",
     SIMULATION_OPTIONS | OPTIONS_CHECK, command_check},
    {"profile", "TARGET [OPTION...] [-- ARGUMENT...]", "run, and estimate cache and DRAM traffic, time and stalls",
     "Runs TARGET as 'gpusim run' does, on one host thread, and replays each launch on a model of the GPU's SMs,\n"
     "caches and DRAM. Caches are empty at each launch. What it adds to the counters is an estimate.\n"
     "Also counts, exactly, what one launch of each kernel does to each array and its elements.\n",
     SIMULATION_OPTIONS | OPTIONS_PROFILE, command_profile},
    {"explore", "TARGET --watch NAME [OPTION...] [-- ARGUMENT...]", "list every outcome that a launch's races can have",
     "Finds all final values of the watched memory, each with a schedule that 'gpusim run --schedule' repeats.\n"
     "NAME is a pointer parameter (by position: arg0, arg1...) or a __device__ variable. NAME[I] and\n"
     "NAME[FROM:TO] are parts of it. Past its budget, the search samples schedules and says so.\n",
     SIMULATION_OPTIONS | OPTIONS_EXPLORE, command_explore},
    {"steps", "TARGET [OPTION...] [-- ARGUMENT...]", "follow one warp, instruction by instruction, with its lanes",
     "Shows each instruction that the warp fetches: its source line, the active lanes, their values and addresses.\n",
     SIMULATION_OPTIONS | OPTIONS_STEPS, command_steps},
    {"graph", "TARGET -o FILE [OPTION...] [-- ARGUMENT...]", "run, and draw where a kernel's warps split and rejoin",
     "Runs TARGET as 'gpusim run' does, and draws the control flow of one kernel with its source text.\n"
     "Of the kernels that --kernel selects, it draws the one whose warps split most often.\n"
     "With --warp, or another option for one launch, it follows one warp instead: lanes across, time down.\n",
     SIMULATION_OPTIONS | OPTIONS_GRAPH | OPTIONS_STEPS, command_graph},
    {"record", "-o FOLDER [OPTION...] -- PROGRAM [ARGUMENT...]", "on a GPU: capture a program's launches as a trace",
     "Runs an unmodified CUDA program on a real GPU, and saves each launch with the memory before and after it.\n"
     "Then measures the trace, as `gpusim measure` does. Build the program with -lineinfo to get source lines.\n",
     OPTIONS_LAUNCHES | OPTIONS_RECORD, command_record},
    {"measure", "TRACE... [OPTION...]",
     "on a GPU: store the hardware's counters, branch splits and outcomes in a trace",
     "Replays each launch on a real GPU, and stores what it counted for `gpusim compare`.\n"
     "It changes no clock or other setting of the GPU.\n",
     OPTIONS_LAUNCHES | OPTIONS_MEASURE, command_measure},
    {"compare", "TRACE... [OPTION...]", "show the simulator beside the hardware, figure by figure",
     "Replays measured traces, with no GPU. A figure past its tolerance is a mismatch.\n"
     "With --ncu, the target may also be sources or a program.\n",
     OPTIONS_MACHINE | OPTIONS_LAUNCHES | OPTIONS_BUILD | OPTIONS_COMPARE, command_compare},
    {"annotate", "TRACE... [--source FILE]", "add the words of its source to a trace made without libclang",
     "Reads the sources that a trace holds with libclang, and stores the names and types of parameters and\n"
     "variables, and the text of each condition, loop and access.\n",
     OPTIONS_ANNOTATE, command_annotate},
    {"gpus", "[NAME|FILE] [--set KEY=VALUE...]", "list the built-in GPUs, or print all parameters of one",
     "Without a name, lists the GPUs that --gpu knows. With one, prints its description as JSON that --gpu reads.\n",
     OPTIONS_GPUS, command_gpus},
};

static int print_overview(FILE *out) {
    fputs("gpusim runs CUDA kernels on the CPU, and shows what a GPU would do with them.\n"
          "\n"
          "Usage: gpusim COMMAND ...\n"
          "\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n"
          "'gpusim COMMAND --help' lists a command's options, and 'gpusim --version' gives the version.\n",
          out);
    return out == stdout ? EXIT_SUCCESS : EXIT_ERROR;
}

static int print_help(const Command *command) {
    printf("Usage: gpusim %s %s\n\n%s", command->name, command->operands, command->details);
    options_print_help(stdout, command->option_groups | OPTIONS_GENERAL);
    puts("\n"
         "Exit status: 0 all is well; 1 a finding or a mismatch; 2 bad usage, bad input or something unsupported.\n"
         "If gpusim has nothing to report, a program's own status passes through.");
    return EXIT_SUCCESS;
}

static GsStatus find_command(const char *name, const Command **out, GsError *err) {
    Suggestion suggestion = {.word = name};
    for (*out = commands; *out < commands + COUNT_OF(commands); ++*out) {
        if (strcmp((*out)->name, name) == 0)
            return GS_OK;
        suggestion_offer(&suggestion, (*out)->name);
    }
    if (strpbrk(name, "./"))
        return gs_fail(err, GS_BAD_INPUT, "a command comes first, as in: gpusim run %s", name);
    if (!suggestion.nearest)
        return gs_fail(err, GS_BAD_INPUT, "unknown command '%s'; 'gpusim --help' lists the commands", name);
    return fail_unknown(err, "command", name, suggestion.nearest);
}

static int dispatch(int argc, char **argv) {
    if (argc == 0)
        return print_overview(stderr);
    if (strcmp(argv[0], "--version") == 0) {
        puts("gpusim " GPUSIM_VERSION);
        return EXIT_SUCCESS;
    }
    bool help = strcmp(argv[0], "help") == 0 || strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0;
    if (help && argc == 1)
        return print_overview(stdout);

    GsError err;
    const Command *command;
    if (find_command(argv[help], &command, &err) != GS_OK)
        return diagnose(&err);
    if (help)
        return print_help(command);
    Request request;
    int status;
    if (options_parse(argc, argv, command->option_groups | OPTIONS_GENERAL, &request, &err) != GS_OK)
        status = diagnose(&err);
    else
        status = request.wants_help ? print_help(command) : command->execute(&request);
    request_free(&request);
    return status;
}

int main(int argc, char **argv) {
    signals_catch();
    int status = dispatch(argc - 1, argv + 1);
    GsError err;
    if ((fflush(stdout) != 0 || ferror(stdout)) && !output_pipe_closed()) {
        gs_fail(&err, GS_SYSTEM, "cannot write to standard output");
        status = diagnose(&err);
    }
    signals_pass_on();
    return status;
}
