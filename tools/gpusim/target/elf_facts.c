#include "tools/gpusim/target/elf_facts.h"

#include "frontend/driver/refusal.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *string_at(Elf *elf, size_t section, size_t offset) {
    const char *text = elf_strptr(elf, section, offset);
    return text ? text : "";
}

static void read_dynamic(Elf *elf, const GElf_Shdr *header, Elf_Data *data, ElfFacts *facts) {
    static const char runtime[] = "libcudart.so";
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        facts->has_rpath |= entry.d_tag == DT_RPATH;
        const char *needed = entry.d_tag == DT_NEEDED ? string_at(elf, header->sh_link, entry.d_un.d_val) : "";
        if (strncmp(needed, runtime, strlen(runtime)) == 0)
            snprintf(facts->runtime, sizeof facts->runtime, "%s", needed);
        if (!facts->nvidia_library)
            facts->nvidia_library = nvidia_library_name(needed);
    }
}

static void read_symbols(Elf *elf, const GElf_Shdr *header, Elf_Data *data, ElfFacts *facts) {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        facts->defines_main |=
            symbol.st_shndx != SHN_UNDEF && strcmp(string_at(elf, header->sh_link, symbol.st_name), "main") == 0;
}

/* The static runtime opens the driver by name and asks it for private tables. Stripping leaves these names. */
static bool holds_runtime(const Elf_Data *constants) {
    static const char driver[] = "libcuda.so.1", tables[] = "cuGetExportTable";
    return constants->d_buf && memmem(constants->d_buf, constants->d_size, driver, sizeof driver) &&
           memmem(constants->d_buf, constants->d_size, tables, sizeof tables);
}

static void read_sections(Elf *elf, ElfFacts *facts) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data || !gelf_getshdr(section, &header))
            continue;
        const char *name = string_at(elf, names, header.sh_name);
        facts->has_device_code |= strcmp(name, ".nv_fatbin") == 0;
        facts->has_own_runtime |= strcmp(name, ".rodata") == 0 && holds_runtime(data);
        if (header.sh_type == SHT_DYNAMIC)
            read_dynamic(elf, &header, data, facts);
        if (header.sh_type == SHT_SYMTAB)
            read_symbols(elf, &header, data, facts);
    }
}

ElfFacts elf_facts(const char *path) {
    ElfFacts facts = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return facts;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    read_sections(elf, &facts);
    elf_end(elf);
    close(fd);
    return facts;
}
