#include "frontend/binary/cubin.h"

#include <gelf.h>
#include <string.h>

#define PTX_SECTION ".nv_debug_ptx_txt" /* linking adds a suffix for each unit */

/* .nv.info is a list of records, each with this head. */
typedef struct {
    u8 format, attribute;
    u16 size; /* of what follows, in FORMAT_SIZED; else the value itself */
} InfoHead;

typedef struct {
    u32 symbol, value;
} SymbolInfo;

enum { FORMAT_SIZED = 4, ATTRIBUTE_STACK_SIZE = 0x12, ATTRIBUTE_REGISTERS = 0x2f };

bool is_cubin(const void *image) {
    return strncmp(image, ELFMAG, SELFMAG) == 0;
}

size_t cubin_size(const void *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    u64 sections = header.e_shnum;
    if (sections == 0 && header.e_shoff) /* a count too large for the header is in the first section's size */
        memcpy(&sections, (const u8 *)image + header.e_shoff + offsetof(Elf64_Shdr, sh_size), sizeof sections);
    return MAX(header.e_shoff + sections * header.e_shentsize,
               header.e_phoff + (u64)header.e_phnum * header.e_phentsize);
}

static GsStatus open_cubin(const void *image, size_t size, Elf **out, GsError *err) {
    elf_version(EV_CURRENT);
    *out = elf_memory((char *)image, size); /* only read */
    GElf_Ehdr header;
    if (*out && gelf_getehdr(*out, &header) && header.e_machine == EM_CUDA)
        return GS_OK;
    elf_end(*out);
    return gs_fail(err, GS_BAD_INPUT, "the cubin is damaged: it is no ELF file for a CUDA GPU");
}

/* The next section after `section` whose name starts with the first `length` bytes of `name`, or NULL. */
static Elf_Scn *next_named(Elf *elf, Elf_Scn *section, const char *name, size_t length) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    while ((section = elf_nextscn(elf, section))) {
        GElf_Shdr header;
        const char *found = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (found && strncmp(found, name, length) == 0)
            break;
    }
    return section;
}

static Elf_Data *section_bytes(Elf_Scn *section) {
    Elf_Data *data = elf_rawdata(section, NULL);
    return data && data->d_buf ? data : NULL;
}

/* Fills in the element of `by_symbol` that each record is about. */
static GsStatus read_info(const Elf_Data *info, KernelResources *by_symbol, size_t symbols, GsError *err) {
    InfoHead head;
    for (size_t offset = 0; offset + sizeof head <= info->d_size;) {
        memcpy(&head, (const u8 *)info->d_buf + offset, sizeof head);
        offset += sizeof head;
        if (head.format != FORMAT_SIZED)
            continue;
        if (head.size > info->d_size - offset)
            return gs_fail(err, GS_BAD_INPUT, "the cubin is damaged: a record reaches past the end of .nv.info");
        SymbolInfo about = {.symbol = UINT32_MAX};
        if (head.size == sizeof about)
            memcpy(&about, (const u8 *)info->d_buf + offset, sizeof about);
        if (about.symbol < symbols && head.attribute == ATTRIBUTE_REGISTERS)
            by_symbol[about.symbol].registers = about.value;
        if (about.symbol < symbols && head.attribute == ATTRIBUTE_STACK_SIZE && about.value != UINT32_MAX)
            by_symbol[about.symbol].stack_bytes = about.value;
        offset += head.size;
    }
    return GS_OK;
}

static GsStatus read_resources(Elf *elf, DeviceCode *code, GsError *err) {
    Elf_Data *info = section_bytes(next_named(elf, NULL, ".nv.info", sizeof ".nv.info"));
    Elf_Scn *table = next_named(elf, NULL, ".symtab", sizeof ".symtab");
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Shdr header;
    if (!info || !symbols || !symbols->d_buf || !gelf_getshdr(table, &header))
        return GS_OK;

    size_t count = symbols->d_size / sizeof(Elf64_Sym);
    KernelResources *by_symbol = NEW_ARRAY(KernelResources, count + 1);
    GsStatus status = read_info(info, by_symbol, count, err);
    for (size_t i = 0; i < count && status == GS_OK; i++) {
        GElf_Sym symbol;
        if (!by_symbol[i].registers || !gelf_getsym(symbols, (int)i, &symbol))
            continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name) {
            by_symbol[i].symbol = arena_text(&code->arena, name, strlen(name));
            VEC_PUSH(&code->resources, by_symbol[i]);
        }
    }
    free(by_symbol);
    return status;
}

GsStatus cubin_read_resources(const void *image, size_t size, DeviceCode *code, GsError *err) {
    Elf *elf;
    GS_TRY(open_cubin(image, size, &elf, err));
    GsStatus status = read_resources(elf, code, err);
    elf_end(elf);
    return status;
}

GsStatus cubin_read_ptx(const void *image, size_t size, const char *name, DeviceCode *code, GsError *err) {
    Elf *elf;
    GS_TRY(open_cubin(image, size, &elf, err));
    for (Elf_Scn *section = NULL; (section = next_named(elf, section, PTX_SECTION, strlen(PTX_SECTION)));) {
        const Elf_Data *data = section_bytes(section);
        if (!data)
            continue;
        char *text = arena_text(&code->arena, data->d_buf, data->d_size);
        for (size_t i = 0; i < data->d_size; i++)
            if (text[i] == '\0') /* ends each line */
                text[i] = '\n';
        VEC_PUSH(&code->units, (PtxSource){.name = name, .text = text, .length = data->d_size});
    }
    elf_end(elf);
    return GS_OK;
}
