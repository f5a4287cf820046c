#include "frontend/binary/fatbin.h"

#include <inttypes.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50U

enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ARCHITECTURE_ONLY = 0x100000, FLAG_FAMILY_ONLY = 0x200000 };

typedef struct {
    u32 magic;
    u16 version, header_size;
    u64 entries_size;
} FatbinHeader;

typedef struct {
    u16 kind, version;
    u32 header_size;
    u64 padded_size;
    u32 packed_size, options_offset;
    u16 code_minor, code_major;
    u32 architecture;
    u32 name_offset, name_length;
    u64 flags, reserved, unpacked_size;
} EntryHeader;

bool is_fatbin(const void *image) {
    return strncmp(image, (const char *)&(u32){FATBIN_MAGIC}, sizeof(u32)) == 0;
}

static GsStatus damaged(GsError *err, const char *what) {
    return gs_fail(err, GS_BAD_INPUT, "the fatbin is damaged: %s", what);
}

static GsStatus read_entry(const u8 *at, u64 left, FatbinEntry *entry, u64 *length, GsError *err) {
    EntryHeader header;
    if (left < sizeof header)
        return damaged(err, "it ends inside an entry's header");
    memcpy(&header, at, sizeof header);
    if (header.header_size < sizeof header || header.header_size > left ||
        header.padded_size > left - header.header_size)
        return damaged(err, "an entry reaches past its end");
    if ((u64)header.name_offset + header.name_length > header.header_size)
        return damaged(err, "an entry's name lies outside its header");

    FatbinPacking packing = header.flags & FLAG_ZSTD  ? PACKING_ZSTD
                            : header.flags & FLAG_LZ4 ? PACKING_LZ4
                                                      : PACKING_NONE;
    if (packing != PACKING_NONE && header.packed_size > header.padded_size)
        return damaged(err, "compressed code reaches past its entry");
    *entry = (FatbinEntry){.kind = header.kind,
                           .architecture = header.architecture,
                           .only_this_architecture = header.flags & FLAG_ARCHITECTURE_ONLY,
                           .only_this_family = header.flags & FLAG_FAMILY_ONLY,
                           .source_name = (const char *)at + header.name_offset,
                           .source_name_length = header.name_length,
                           .packing = packing,
                           .stored = at + header.header_size,
                           .stored_size = packing == PACKING_NONE ? header.padded_size : header.packed_size,
                           .size = packing == PACKING_NONE ? header.padded_size : header.unpacked_size};
    *length = header.header_size + header.padded_size;
    return GS_OK;
}

GsStatus fatbin_list(const void *image, size_t size, FatbinEntries *entries, GsError *err) {
    FatbinHeader header;
    if (size < sizeof header || !is_fatbin(image))
        return damaged(err, "it has no header");
    memcpy(&header, image, sizeof header);
    if (header.header_size < sizeof header || header.header_size > size ||
        header.entries_size > size - header.header_size)
        return damaged(err, "it is shorter than its header says");

    const u8 *first = (const u8 *)image + header.header_size;
    for (u64 offset = 0, length = 0; offset < header.entries_size; offset += length) {
        FatbinEntry entry = {0};
        GS_TRY(read_entry(first + offset, header.entries_size - offset, &entry, &length, err));
        VEC_PUSH(entries, entry);
    }
    return GS_OK;
}

static bool decompress(const FatbinEntry *entry, char *bytes) {
    switch (entry->packing) {
    case PACKING_ZSTD: return ZSTD_decompress(bytes, entry->size, entry->stored, entry->stored_size) == entry->size;
    case PACKING_LZ4:
        return LZ4_decompress_safe((const char *)entry->stored, bytes, (int)entry->stored_size, (int)entry->size) ==
               (int)entry->size;
    case PACKING_NONE: memcpy(bytes, entry->stored, entry->size);
    }
    return true;
}

GsStatus fatbin_unpack(const FatbinEntry *entry, char **out, GsError *err) {
    if (MAX(entry->size, entry->stored_size) > MAX_DEVICE_CODE_BYTES)
        return gs_fail(err, GS_BAD_INPUT, "a fatbin entry of %" PRIu64 " bytes is over the limit of %d", entry->size,
                       MAX_DEVICE_CODE_BYTES);
    char *bytes = malloc(entry->size + 1);
    if (!bytes)
        return gs_fail(err, GS_NO_MEMORY, "the host has no room for %" PRIu64 " bytes of device code", entry->size);
    if (!decompress(entry, bytes)) {
        free(bytes);
        return damaged(err, "its code does not decompress");
    }
    bytes[entry->size] = '\0';
    *out = bytes;
    return GS_OK;
}
