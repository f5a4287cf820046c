#include "tools/gpusim/options.h"

#include "frontend/session/gpus.h"
#include "frontend/suggest.h"
#include "frontend/text.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <string.h>

static GsStatus parse_number(const char *text, u64 lowest, u64 highest, u64 *out, GsError *err) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    if (!isdigit((u8)text[0]) || *end || errno || *out < lowest || *out > highest)
        return gs_fail(err, GS_BAD_INPUT, "'%s' is not a whole number from %s to %s", text, grouped(lowest).text,
                       grouped(highest).text);
    return GS_OK;
}

static GsStatus parse_u32(const char *text, u32 lowest, u32 highest, u32 *out, GsError *err) {
    u64 number;
    GS_TRY(parse_number(text, lowest, highest, &number, err));
    *out = (u32)number;
    return GS_OK;
}

static GsStatus set_gpu(Request *request, const char *value, GsError *err) {
    request->session.gpu_chosen = true;
    return description_load(value, &request->gpu, err);
}

static GsStatus add_setting(Request *request, const char *value, GsError *err __attribute__((unused))) {
    words_add(&request->settings, "%s", value);
    return GS_OK;
}

/* Last of all, since --set may stand before --gpu. */
static GsStatus settle_gpu(Request *request, GsError *err) {
    GpuDescription changed = request->gpu;
    if (description_change(&changed, request->settings.items, request->settings.count, err) != GS_OK)
        return gs_context(err, "--set");
    options_set_gpu(&request->session, &changed);
    return GS_OK;
}

static GsStatus set_devices(Request *request, const char *value, GsError *err) {
    return parse_u32(value, 1, 16, &request->session.device_count, err);
}

static GsStatus set_burst_bytes(Request *request, const char *value, GsError *err) {
    u32 *bytes = &request->session.device.burst_bytes;
    if (parse_u32(value, 32, 4096, bytes, err) != GS_OK || bit_count(*bytes) != 1)
        return gs_fail(err, GS_BAD_INPUT, "'%s' is not a power of two from 32 to 4096", value);
    return GS_OK;
}

static GsStatus set_threads(Request *request, const char *value, GsError *err) {
    return parse_u32(value, 1, 1024, &request->session.device.threads, err);
}

static GsStatus set_seed(Request *request, const char *value, GsError *err) {
    return parse_number(value, 0, INT64_MAX, &request->session.device.seed, err);
}

static GsStatus set_vector(Request *request, const char *value, GsError *err) {
    static const char *const names[] = {[VECTOR_BEST] = "best",
                                        [VECTOR_PORTABLE] = "portable",
                                        [VECTOR_AVX2] = "avx2",
                                        [VECTOR_AVX512] = "avx512",
                                        NULL};
    VectorLevel level = VECTOR_BEST;
    while (names[level] && strcasecmp(names[level], value) != 0)
        level++;
    if (!names[level])
        return gs_fail(err, GS_BAD_INPUT, "'%s' is none of best, avx512, avx2 and portable", value);
    if (level != VECTOR_BEST && !vector_level_available(level))
        return gs_fail(err, GS_UNSUPPORTED, "this processor lacks %s", value);
    request->session.device.vector_level = level;
    return GS_OK;
}

static GsStatus set_kernel(Request *request, const char *value, GsError *err) {
    char *pattern = request->session.kernel_pattern;
    size_t room = sizeof request->session.kernel_pattern;
    if (pattern[0])
        return gs_fail(err, GS_BAD_INPUT, "give one pattern; * ? and [] let it match several kernels");
    if ((size_t)snprintf(pattern, room, "%s", value) >= room)
        return gs_fail(err, GS_BAD_INPUT, "a pattern has at most %zu bytes; part of a name is enough", room - 1);
    return GS_OK;
}

static GsStatus set_timeout(Request *request, const char *value, GsError *err) {
    char *end;
    f64 seconds = strtod(value, &end);
    if (*end || !isfinite(seconds) || seconds <= 0)
        return gs_fail(err, GS_BAD_INPUT, "'%s' is not a number of seconds above 0", value);
    request->session.timeout_seconds = seconds;
    return GS_OK;
}

static GsStatus add_nvcc_flags(Request *request, const char *value, GsError *err) {
    return words_add_split(&request->nvcc_flags, value, err);
}

static GsStatus add_rdc(Request *request, const char *value __attribute__((unused)), GsError *err) {
    return add_nvcc_flags(request, "-rdc=true", err);
}

static GsStatus add_source(Request *request, const char *value, GsError *err __attribute__((unused))) {
    words_add(&request->sources, "%s", value);
    return GS_OK;
}

static GsStatus set_skip(Request *request, const char *value, GsError *err) {
    return parse_number(value, 0, UINT32_MAX, &request->skip, err);
}

static GsStatus set_count(Request *request, const char *value, GsError *err) {
    return parse_number(value, 1, UINT32_MAX, &request->count, err);
}

static GsStatus set_runs(Request *request, const char *value, GsError *err) {
    return parse_number(value, 1, UINT32_MAX, &request->runs, err);
}

static GsStatus add_suppressions(Request *request, const char *value, GsError *err) {
    return suppressions_read(value, &request->suppressions, err);
}

static GsStatus add_watch(Request *request, const char *value, GsError *err __attribute__((unused))) {
    words_add(&request->watched, "%s", value);
    return GS_OK;
}

static GsStatus set_launch(Request *request, const char *value, GsError *err) {
    return parse_u32(value, 1, UINT32_MAX, &request->session.launch, err);
}

static GsStatus set_block(Request *request, const char *value, GsError *err) {
    u32 axes[3] = {0}, count = 0;
    char *copy = must_strdup(value), *rest = copy;
    bool valid = true;
    for (char *part; valid && (part = strsep(&rest, ",")); count++)
        valid =
            count < COUNT_OF(axes) && parse_u32(part + strspn(part, " "), 0, UINT32_MAX, &axes[count], err) == GS_OK;
    free(copy);
    request->names_warp = true;
    request->session.warp.block = (Dim3){axes[0], axes[1], axes[2]};
    return valid ? GS_OK : gs_fail(err, GS_BAD_INPUT, "'%s' is not a block's index, such as 3 or 3,1", value);
}

static GsStatus set_warp(Request *request, const char *value, GsError *err) {
    request->names_warp = true;
    return parse_u32(value, 0, UINT32_MAX, &request->session.warp.warp, err);
}

static GsStatus set_model(Request *request, const char *value, GsError *err) {
    bool is_sc = strcasecmp(value, "sc") == 0;
    request->session.explore.model = is_sc ? MODEL_SC : MODEL_PTX;
    return is_sc || strcasecmp(value, "ptx") == 0 ? GS_OK
                                                  : gs_fail(err, GS_BAD_INPUT, "'%s' is neither ptx nor sc", value);
}

static GsStatus set_budget(Request *request, const char *value, GsError *err) {
    enum { MILLION = 1000 * 1000 };
    GS_TRY(parse_number(value, 1, MILLION, &request->session.explore.budget, err));
    request->session.explore.budget *= MILLION;
    return GS_OK;
}

static GsStatus set_loads(Request *request, const char *value, GsError *err) {
    ExploreRequest *explore = &request->session.explore;
    const char *colon = strrchr(value, ':');
    snprintf(explore->loads_file, sizeof explore->loads_file, "%.*s", colon ? (int)(colon - value) : 0, value);
    return parse_u32(colon ? colon + 1 : value, 1, INT32_MAX, &explore->loads_line, err);
}

static GsStatus set_schedule(Request *request, const char *value, GsError *err) {
    size_t room = sizeof request->session.schedule;
    if ((size_t)snprintf(request->session.schedule, room, "%s", value) >= room)
        return gs_fail(err, GS_BAD_INPUT, "a schedule has at most %zu bytes", room - 1);
    return GS_OK;
}

/* An option without `apply` sets the field of Request at `offset`: a string if it takes a value, else a bool. */
typedef struct {
    OptionGroup group;
    const char *name;
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    GsStatus (*apply)(Request *request, const char *value, GsError *err);
    size_t offset;
    char letter;
} Option;

#define FIELD(name) .offset = offsetof(Request, name)

static const Option options[] = {
    {OPTIONS_MACHINE, "gpu", "NAME|FILE", "one of 'gpusim gpus', or a JSON file (default: the trace's GPU, else h100)",
     .apply = set_gpu},
    {OPTIONS_MACHINE | OPTIONS_GPUS, "set", "KEY=VALUE", "change a parameter of the GPU's description; may be repeated",
     .apply = add_setting},
    {OPTIONS_MACHINE, "devices", "N", "how many GPUs a program sees (default 1)", .apply = set_devices},
    {OPTIONS_MACHINE, "burst-bytes", "N", "the size of a textbook DRAM burst (default 128)", .apply = set_burst_bytes},
    {OPTIONS_MACHINE, "seed", "N", "pick another legal order of blocks and warps (default 0)", .apply = set_seed},
    {OPTIONS_MACHINE, "threads", "N", "host threads (default: one for each core)", .apply = set_threads},
    {OPTIONS_MACHINE, "vector", "LEVEL", "host instructions: best (default), avx512, avx2 or portable",
     .apply = set_vector},
    {OPTIONS_MACHINE, "timeout", "SECONDS", "stop a launch that takes longer, and show where its warps are",
     .apply = set_timeout},
    {OPTIONS_LAUNCHES, "kernel", "PATTERN", "only kernels whose name holds PATTERN, which may use * ? and []",
     .apply = set_kernel},
    {OPTIONS_CHECK, "barriers", NULL, "say which barriers are required, which are redundant and which diverge",
     FIELD(session.audits_barriers)},
    {OPTIONS_CHECK, "suppress", "FILE", "leave out the findings that it lists; may be repeated",
     .apply = add_suppressions},
    {OPTIONS_PROFILE, "watch", "NAME[I]", "count the accesses to one element, by line; may be repeated",
     .apply = add_watch},
    {OPTIONS_PROFILE, "launch", "N", "count arrays in launch N, from 1, and not in each kernel's first",
     .apply = set_launch},
    {OPTIONS_PROFILE, "timeline", "FILE", "write kernels and transfers in predicted time, as JSON for Perfetto",
     FIELD(timeline_path)},
    {OPTIONS_EXPLORE, "watch", "NAME", "an array or variable whose final values make an outcome; may be repeated",
     .apply = add_watch},
    {OPTIONS_EXPLORE, "loads", "[FILE:]LINE", "list the values that the loads on that line may return",
     .apply = set_loads},
    {OPTIONS_EXPLORE, "model", "MODEL", "ptx (default): all that the PTX memory model allows; sc: interleavings only",
     .apply = set_model},
    {OPTIONS_EXPLORE, "budget", "N", "sample after N million steps, which take about N/20 seconds (default 40)",
     .apply = set_budget},
    {OPTIONS_SCHEDULE, "schedule", "SCHEDULE", "repeat an outcome that 'gpusim explore' found", .apply = set_schedule},
    {OPTIONS_STEPS, "block", "X[,Y[,Z]]", "the block's index (default 0,0,0)", .apply = set_block},
    {OPTIONS_STEPS, "warp", "N", "the warp within it (default 0)", .apply = set_warp},
    {OPTIONS_STEPS, "skip", "N", "pass over its first N instructions", .apply = set_skip},
    {OPTIONS_STEPS, "count", "N", "then show at most N (default 100; in a graph, 1,000)", .apply = set_count},
    {OPTIONS_EXPLORE | OPTIONS_SCHEDULE | OPTIONS_STEPS, "launch", "N",
     "which of the selected launches, from 1 (default: the first that fits)", .apply = set_launch},
    {OPTIONS_BUILD, "nvcc-flags", "FLAGS", "more flags for nvcc, such as '-O3 -Iinclude -DN=64'",
     .apply = add_nvcc_flags},
    {OPTIONS_BUILD, "rdc", NULL, "link device code across files (nvcc's -rdc=true)", .apply = add_rdc},
    {OPTIONS_BUILD, "source", "FILE", "take a trace's kernels from this .cu or .ptx file; may be repeated",
     .apply = add_source},
    {OPTIONS_GRAPH, "output", "FILE", "where the graph goes: .svg, .png, .pdf or .dot", FIELD(graph_path),
     .letter = 'o'},
    {OPTIONS_GRAPH, "ptx", NULL, "draw PTX instructions and basic blocks, not source lines", FIELD(shows_ptx)},
    {OPTIONS_RECORD, "output", "FOLDER", "where to write trace.json", FIELD(save_folder), .letter = 'o'},
    {OPTIONS_RECORD, "skip", "N", "pass over the first N launches that --kernel selects", .apply = set_skip},
    {OPTIONS_RECORD, "count", "N", "then capture at most N", .apply = set_count},
    {OPTIONS_RECORD, "no-measure", NULL, "leave out the hardware's counters and branch splits", FIELD(skips_measuring)},
    {OPTIONS_MEASURE, "watch", "NAME", "count the outcomes in an array, or in NAME[FROM:TO]; may be repeated",
     .apply = add_watch},
    {OPTIONS_MEASURE, "runs", "N", "for --watch, on an idle GPU and again on a busy one (default 50000)",
     .apply = set_runs},
    {OPTIONS_COMPARE, "ncu", "FILE", "take the hardware's side from what `ncu --csv` printed", FIELD(nsight_path)},
    {OPTIONS_ANNOTATE, "source", "FILE", "copy this source into the trace first; may be repeated", .apply = add_source},
    {OPTIONS_REPORT, "lines", NULL, "add each kernel's counters by source line", FIELD(shows_lines)},
    {OPTIONS_REPORT | OPTIONS_COMPARE, "all", NULL, "show every kernel and finding, however long the summary gets",
     FIELD(shows_all)},
    {OPTIONS_REPORT, "quiet", NULL, "show only findings and errors", FIELD(quiet), .letter = 'q'},
    {OPTIONS_REPORT | OPTIONS_COMPARE, "json", "FILE", "write everything as JSON; - is standard output",
     FIELD(json_path)},
    {OPTIONS_REPORT | OPTIONS_COMPARE, "html", "FILE", "write the report as one self-contained page", FIELD(html_path)},
    {OPTIONS_REPORT, "sarif", "FILE", "write the findings as SARIF, for code review", FIELD(sarif_path)},
    {OPTIONS_REPORT, "save", "FOLDER", "write a program's launches as a trace, FOLDER/trace.json", FIELD(save_folder)},
    {OPTIONS_GENERAL, "help", NULL, "show this help", FIELD(wants_help), .letter = 'h'},
};

static const struct {
    u32 groups;
    const char *title;
} sections[] = {
    {OPTIONS_LAUNCHES | OPTIONS_RECORD, "Launches"},
    {OPTIONS_EXPLORE | OPTIONS_SCHEDULE | OPTIONS_STEPS, "One launch"},
    {OPTIONS_MACHINE | OPTIONS_GPUS, "Simulation"},
    {OPTIONS_CHECK | OPTIONS_MEASURE, "Races"},
    {OPTIONS_PROFILE, "Profile"},
    {OPTIONS_BUILD | OPTIONS_ANNOTATE, "Sources"},
    {OPTIONS_GRAPH | OPTIONS_REPORT | OPTIONS_COMPARE | OPTIONS_GENERAL, "Output"},
};

#define FOR_EACH_OPTION(option, groups)                                                  \
    for (const Option *option = options; option < options + COUNT_OF(options); option++) \
        if (option->group & (groups))

void options_print_help(FILE *out, u32 groups) {
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (sections[i].groups & groups)
            fprintf(out, "\n%s:\n", sections[i].title);
        FOR_EACH_OPTION(option, sections[i].groups & groups) {
            char letter[] = {'-', option->letter, ',', ' ', '\0'}, spelling[64];
            snprintf(spelling, sizeof spelling, "%s--%s %s", option->letter ? letter : "", option->name,
                     option->value_name ? option->value_name : "");
            fprintf(out, "  %-20s %s\n", spelling, option->help);
        }
    }
}

/* What getopt_long returns: for a word that is no option, and for an option without a letter. */
enum { CODE_TARGET = 1, FIRST_LONG_CODE = 256 };

static int code_of(const Option *option) {
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - options);
}

static const Option *find_option(int code, u32 groups) {
    FOR_EACH_OPTION(option, groups) {
        if (code_of(option) == code)
            return option;
    }
    return NULL;
}

static GsStatus fail_without_value(const Option *option, GsError *err) {
    return gs_fail(err, GS_BAD_INPUT, "--%s needs a value: --%s %s", option->name, option->name, option->value_name);
}

static GsStatus apply(const Option *option, const char *value, Request *request, GsError *err) {
    /* Otherwise a forgotten value would swallow the next option. Flags for nvcc do look like options. */
    if (value && (!value[0] || strncmp(value, "--", 2) == 0) && option->apply != add_nvcc_flags)
        return fail_without_value(option, err);
    if (option->apply && option->apply(request, value, err) != GS_OK)
        return err->file[0] ? err->status : gs_context(err, "--%s", option->name);
    if (!option->apply && value)
        *(const char **)((char *)request + option->offset) = value;
    else if (!option->apply)
        *(bool *)((char *)request + option->offset) = true;
    return GS_OK;
}

static GsStatus fail_on_word(const char *word, const Option *meant, u32 groups, GsError *err) {
    if (meant && meant->value_name)
        return fail_without_value(meant, err);
    if (meant)
        return gs_fail(err, GS_BAD_INPUT, "--%s takes no value", meant->name);
    char name[64];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    Suggestion suggestion = {.word = name};
    FOR_EACH_OPTION(option, groups) {
        suggestion_offer(&suggestion, option->name);
    }
    if (suggestion.nearest)
        return gs_fail(err, GS_BAD_INPUT, "unknown option '%s'; did you mean '--%s'?", word, suggestion.nearest);
    return gs_fail(err, GS_BAD_INPUT,
                   "unknown option '%s'; a program's own arguments follow --, and nvcc's go in --nvcc-flags", word);
}

GsStatus options_parse(int argc, char **argv, u32 groups, Request *request, GsError *err) {
    struct option long_options[COUNT_OF(options) + 1] = {0}, *next = long_options;
    char letters[2 * COUNT_OF(options) + 3] = "-:", *letter = letters + 2; /* in order, and without messages */
    FOR_EACH_OPTION(option, groups) {
        *next++ = (struct option){option->name, option->value_name != NULL, NULL, code_of(option)};
        if (option->letter)
            letter += sprintf(letter, "%c%s", option->letter, option->value_name ? ":" : "");
    }
    *request = (Request){.session = session_default_options(), .gpu = description_default()};
    for (int word = optind, code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1; word = optind) {
        const Option *option = find_option(code, groups);
        if (code == CODE_TARGET)
            words_add(&request->targets, "%s", optarg);
        else if (option)
            GS_TRY(apply(option, option->value_name ? optarg : NULL, request, err));
        else
            return fail_on_word(argv[word], find_option(optopt, groups), groups, err);
    }
    for (int i = optind; i < argc; i++)
        words_add(&request->arguments, "%s", argv[i]);
    return settle_gpu(request, err);
}

void request_free(Request *request) {
    words_free(&request->targets);
    words_free(&request->arguments);
    words_free(&request->settings);
    words_free(&request->nvcc_flags);
    words_free(&request->sources);
    words_free(&request->watched);
    suppressions_free(&request->suppressions);
}
