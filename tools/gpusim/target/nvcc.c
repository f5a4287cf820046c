#include "tools/gpusim/target/nvcc.h"

#include "frontend/file.h"
#include "frontend/path.h"
#include "tools/gpusim/process.h"
#include "tools/gpusim/target/build_cache.h"
#include "tools/gpusim/target/elf_facts.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { LARGEST_DEPENDENCY_FILE = 64 << 20 };

static bool has_any_suffix(const char *path, const char *const *suffixes) {
    while (*suffixes && !path_has_suffix(path, *suffixes))
        suffixes++;
    return *suffixes != NULL;
}

bool is_source_file(const char *path) {
    return has_any_suffix(path, LIST(".cu", ".c", ".cc", ".cpp", ".cxx"));
}

bool is_object_file(const char *path) {
    return has_any_suffix(path, LIST(".o", ".a", ".so"));
}

/* One call of nvcc. */
typedef struct {
    Words command; /* less the output */
    Words inputs;  /* a compilation adds the headers that it read */
    const char *output_name;
    const char *source; /* NULL when linking */
    bool never_fresh, may_name_relative_paths;
} Step;

static GsStatus add_nvcc(Words *command, GsError *err) {
    const char *chosen = getenv("NVCC"), *name = chosen && chosen[0] ? chosen : "nvcc";
    char *nvcc = strchr(name, '/') ? must_strdup(name) : find_in_path(name);
    if (!nvcc && name != chosen)
        nvcc = must_strdup("/usr/local/cuda/bin/nvcc");
    bool found = nvcc && access(nvcc, X_OK) == 0;
    if (found)
        words_add(command, "%s", nvcc);
    free(nvcc);
    if (found)
        return GS_OK;
    return gs_fail(err, GS_UNSUPPORTED,
                   "building CUDA sources needs NVIDIA's compiler, and %s was not found.\n"
                   "It needs no GPU. Install the CUDA toolkit 12 or 13 from NVIDIA, or the package nvidia-cuda-toolkit "
                   "(Ubuntu 24.04,\nDebian 13), or conda's cuda-nvcc; then put nvcc in PATH or name it in NVCC. Traces "
                   "run without it.",
                   name);
}

static GsStatus check_flags(const Words *flags, GsError *err) {
    static const char *const outputs[] = {"-o", "--output-file", "-c", "-dc", "-ptx", "-cubin", "-E", "-run", "-MF"};
    FOR_EACH(flag, flags) {
        for (size_t i = 0; i < COUNT_OF(outputs); i++)
            if (strcmp(*flag, outputs[i]) == 0)
                return gs_fail(err, GS_BAD_INPUT, "leave %s out of --nvcc-flags: gpusim chooses what nvcc writes",
                               *flag);
        if ((*flag)[0] != '-' && path_has_suffix(*flag, ".cu"))
            return gs_fail(err, GS_BAD_INPUT, "list %s as a target, not in --nvcc-flags", *flag);
    }
    return GS_OK;
}

static GsStatus begin_command(const Request *request, Step *step, GsError *err) {
    Words *command = &step->command;
    bool linking = !step->source;
    const Words *flags = &request->nvcc_flags;
    const Gpu *gpu = &request->session.device.gpu;
    step->may_name_relative_paths = flags->count > 0;
    GS_TRY(check_flags(flags, err));
    GS_TRY(add_nvcc(command, err));
    if (!words_have_prefix(flags, LIST("-arch", "--gpu-architecture", "-gencode", "--generate-code")))
        words_add(command, "-arch=sm_%u", gpu_code_architecture(gpu));
    if (!words_have_prefix(flags, LIST("-G", "--device-debug"))) /* which has line information already */
        words_add(command, "-lineinfo");
    words_add(command, "-g");
    for (u32 i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        /* "-x cu" would make nvcc compile the objects, and an object can't be compiled. */
        if (linking && (strcmp(flag, "-x") == 0 || strcmp(flag, "--x") == 0))
            i++;
        else if (linking ? strncmp(flag, "-x=", 3) != 0 : flag[0] == '-' || !is_object_file(flag))
            words_add(command, "%s", flag);
    }
    words_add(command, "-cudart=shared");
    return GS_OK;
}

static GsStatus add_input(Step *step, const char *path, GsError *err) {
    if (strpbrk(path, "$`\"\\\n"))
        return gs_fail(err, GS_BAD_INPUT, "nvcc hands file names to a shell, so rename %s without $ ` \" or \\", path);
    words_add(&step->command, "%s%s", path[0] == '-' ? "./" : "", path);
    words_add(&step->inputs, "%s", path);
    step->may_name_relative_paths |= path[0] != '/';
    return GS_OK;
}

static Words cache_key(const Step *step) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",  "NVCC_CCBIN",  "CPATH",
                                            "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};
    Words key = {0};
    words_add_all(&key, &step->command);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        words_add(&key, "%s=%s", variables[i], value ? value : "");
    }
    struct stat nvcc = {0};
    stat(step->command.items[0], &nvcc);
    char *here = step->may_name_relative_paths ? path_absolute("") : must_strdup("");
    words_add(&key, "%jd %jd %s", (intmax_t)nvcc.st_mtime, (intmax_t)nvcc.st_size, here);
    free(here);
    return key;
}

/* Reads the one rule of a makefile: "TARGET : FILE FILE \", with a backslash before each space in a name. */
static GsStatus add_dependencies(const char *makefile, Words *inputs, GsError *err) {
    FileBytes file;
    GS_TRY(file_read(makefile, LARGEST_DEPENDENCY_FILE, &file, err));
    char *colon = strstr(file.data, " : "), *at = colon ? colon + 2 : file.data;
    while (*(at += strspn(at, " \t\n\\"))) {
        char *name = at, *end = at;
        for (; *at && !isspace((u8)*at); at++)
            *end++ = *(at += at[0] == '\\' && at[1] == ' ');
        words_add(inputs, "%.*s", (int)(end - name), name);
    }
    free(file.data);
    return GS_OK;
}

static GsStatus call_nvcc(Step *step, const CacheEntry *entry, const char *makefile, GsError *err) {
    words_add(&step->command, "--output-file=%s", entry->draft);
    if (step->source) {
        words_add(&step->command, "-MD");
        words_add(&step->command, "-MF=%s", makefile);
    }
    Ending ending;
    GS_TRY(process_run(&(Invocation){step->command.items[0], &step->command, .output_to_stderr = true}, &ending, err));
    if (ending.status != 0 && interruption())
        return gs_fail(err, GS_SYSTEM, "the build was interrupted");
    if (ending.status != 0 && step->source)
        return gs_fail(err, GS_BAD_INPUT, "nvcc could not compile %s", step->source);
    if (ending.status != 0)
        return gs_fail(err, GS_BAD_INPUT, "nvcc could not link the program; list all its sources as targets");
    if (step->source)
        GS_TRY(add_dependencies(makefile, &step->inputs, err));
    return cache_entry_store(entry, &step->inputs, err);
}

/* Carries the step out unless `status`, that of its preparation, is a failure; and frees it. */
static GsStatus complete_step(Step *step, GsStatus status, const char *scratch, char **output, GsError *err) {
    if (status == GS_OK) {
        Words key = cache_key(step);
        char *makefile = path_join(scratch, "dependencies");
        CacheEntry entry;
        status = cache_entry_open(&key, step->output_name, scratch, &entry, err);
        if (status == GS_OK && (step->never_fresh || !cache_entry_is_fresh(&entry)))
            status = call_nvcc(step, &entry, makefile, err);
        if (status == GS_OK)
            *output = must_strdup(entry.output);
        cache_entry_close(&entry);
        free(makefile);
        words_free(&key);
    }
    words_free(&step->command);
    words_free(&step->inputs);
    return status;
}

static GsStatus prepare_compilation(const Request *request, const char *phase, Step *step, GsError *err) {
    GS_TRY(begin_command(request, step, err));
    words_add(&step->command, "%s", phase);
    return add_input(step, step->source, err);
}

GsStatus nvcc_build_ptx(const Request *request, const char *source, const char *scratch, char **ptx, GsError *err) {
    Step step = {.source = source, .output_name = "kernels.ptx"};
    GsStatus status = prepare_compilation(request, "-ptx", &step, err);
    if (!is_source_file(source)) { /* a header that holds kernels */
        words_add(&step.command, "-x");
        words_add(&step.command, "cu");
    }
    return complete_step(&step, status, scratch, ptx, err);
}

/* A library that the flags name may change unseen, and may hold main. */
static bool names_libraries(const Words *flags) {
    FOR_EACH(flag, flags)
        if (is_object_file(*flag) || (strncmp(*flag, "-l", 2) == 0 && strcmp(*flag, "-lineinfo") != 0))
            return true;
    return words_have_prefix(flags, LIST("-L", "--library", "-Xlinker", "--linker-options"));
}

/* Compiles a source for the link; any other file goes to it as it is. */
static GsStatus add_to_link(const Request *request, const char *file, const char *scratch, Step *link,
                            bool *may_have_main, GsError *err) {
    Step step = {.source = file, .output_name = "object.o"};
    char *object = NULL;
    if (is_source_file(file))
        GS_TRY(complete_step(&step, prepare_compilation(request, "-c", &step, err), scratch, &object, err));
    *may_have_main |= !object || elf_facts(object).defines_main;
    GsStatus status = add_input(link, object ? object : file, err);
    free(object);
    return status;
}

static GsStatus prepare_link(const Request *request, const char *scratch, Step *link, GsError *err) {
    GS_TRY(begin_command(request, link, err));
    bool may_have_main = link->never_fresh = names_libraries(&request->nvcc_flags);
    FOR_EACH(file, &request->targets)
        GS_TRY(add_to_link(request, *file, scratch, link, &may_have_main, err));
    const char *first = request->targets.items[0];
    if (!may_have_main)
        return gs_fail(err, GS_BAD_INPUT,
                       "%s has no main function. List the file that has it too, or\n" KERNELS_NEED_A_TRACE, first,
                       first);
    return GS_OK;
}

GsStatus nvcc_build_program(const Request *request, const char *scratch, char **executable, GsError *err) {
    Step link = {.output_name = "program"};
    return complete_step(&link, prepare_link(request, scratch, &link, err), scratch, executable, err);
}
