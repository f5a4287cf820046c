#include "frontend/binary/backtrace.h"

#include "frontend/ptx/source_lines.h"
#include "sim/base/alloc.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <string.h>
#include <unistd.h>

/* A launch goes from the user's line through a host function with the kernel's name to a stub named like this. */
#define STUB_MARK "__device_stub_"

void backtrace_capture(Backtrace *trace) {
    trace->count = (u32)backtrace(trace->returns, BACKTRACE_DEPTH);
}

void backtrace_capture_interrupted(Backtrace *trace, uintptr_t instruction) {
    backtrace_capture(trace);
    u32 first = 0;
    while (first < trace->count && (uintptr_t)trace->returns[first] != instruction)
        first++;
    trace->count -= first;
    memmove(trace->returns, trace->returns + first, trace->count * sizeof(void *));
    trace->returns[0] = (char *)trace->returns[0] + 1; /* as if it returned there, like the other frames */
}

/* One function's place, inlined or not. */
typedef struct {
    const char *function, *file;
    u32 line;
} Frame;

typedef struct {
    const char *stub; /* the function of the frame before, if that was a launch stub */
    Frame found;
} Search;

static bool is_named_in(const char *function, const char *stub) {
    return memmem(stub, strlen(stub), function, strcspn(function, "<")) != NULL;
}

/* In a program built with a sanitizer, our own call of backtrace passes through the sanitizer's wrapper. */
static bool is_users_file(const char *file) {
    return !is_system_header(file) && !strstr(file, "/sanitizer_common/");
}

static void consider(Search *search, Frame frame) {
    bool is_stub = strstr(frame.function, STUB_MARK) != NULL;
    bool is_kernel = search->stub && is_named_in(frame.function, search->stub);
    search->stub = is_stub ? frame.function : NULL;
    if (!search->found.file && frame.file && frame.line && !is_stub && !is_kernel && is_users_file(frame.file))
        search->found = frame;
}

static u64 number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

/* Considers the functions that `address` lies in, from the innermost inlined one outward. */
static void consider_functions(Search *search, Dwarf_Die *unit, Dwarf_Addr address, Frame frame) {
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    Dwarf_Files *files = NULL;
    int count = dwarf_getscopes(unit, address, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        const char *name = dwarf_diename(&scopes[i]);
        consider(search, (Frame){name ? name : "?", frame.file, frame.line});
        frame.file = dwarf_filesrc(files, number_attribute(&scopes[i], DW_AT_call_file), NULL, NULL);
        frame.line = (u32)number_attribute(&scopes[i], DW_AT_call_line);
    }
    for (int i = count - 1; i >= 0; i--)
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram && dwarf_diename(&scopes[i]))
            frame.function = dwarf_diename(&scopes[i]);
    consider(search, frame);
    free(scopes);
    free(innermost);
}

static void consider_address(Search *search, Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);
    int line = 0;
    const char *file = dwfl_lineinfo(dwfl_module_getsrc(module, address), NULL, &line, NULL, NULL, NULL);
    if (unit && file)
        consider_functions(search, unit, address - bias, (Frame){"?", file, (u32)line});
}

/* Separate debugging files belong to the system's libraries, and looking for them may ask a server. */
static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *file,
                        const char *link, GElf_Word checksum, char **path) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)path;
    return -1;
}

/* Kept, since reading a program's lines takes milliseconds. */
static Dwfl *loaded_modules(void) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf, .find_debuginfo = find_no_file};
    static Dwfl *modules;
    if (!modules)
        modules = dwfl_begin(&callbacks);
    dwfl_report_begin(modules);
    dwfl_linux_proc_report(modules, getpid());
    dwfl_report_end(modules, NULL, NULL);
    return modules;
}

char *backtrace_user_line(const Backtrace *trace, u32 *line) {
    Dwfl *modules = loaded_modules();
    const Dwfl_Module *own = dwfl_addrmodule(modules, (uintptr_t)backtrace_capture);
    Search search = {0};
    for (u32 i = 0; i < trace->count && !search.found.file; i++) {
        Dwarf_Addr call = (uintptr_t)trace->returns[i] - 1;
        Dwfl_Module *module = dwfl_addrmodule(modules, call);
        if (module && module != own)
            consider_address(&search, module, call);
    }
    *line = search.found.line;
    return search.found.file ? must_strdup(search.found.file) : NULL;
}
