#include "frontend/trace/writer.h"

#include "frontend/path.h"
#include "frontend/trace/chunks.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"
#include "frontend/trace/layout.h"
#include "frontend/trace/regions.h"
#include "frontend/trace/signature.h"
#include "frontend/trace/textures.h"
#include "frontend/trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* A pointer this far before an allocation may be meant for it, as with arrays that count from 1. */
enum { POINTER_LEAD_BYTES = 4096 };

struct TraceWriter {
    char *folder;
    json_t *header;
    ChunkStore chunks;
    Map ptx_files; /* PtxModule * to the JSON that names its files */
    u8 *fetched;   /* a chunk from a real GPU */
    u32 pending;
    u64 started;
};

typedef struct {
    u64 address, size;
    u32 id;
    json_t *json;
} SavedRegion;

struct PendingLaunch {
    json_t *entry;
    MemoryView memory;
    VEC(SavedRegion) regions;
    Map reached;         /* by address */
    u64 lowest, highest; /* no pointer to an allocation lies outside */
    u64 serial;
    bool overlapped;
};

TracedLaunch traced_launch(PtxModule *module, const Launch *launch, u64 stream) {
    const Program *program = kernel_program(launch->kernel);
    return (TracedLaunch){.module = module,
                          .symbol = program->symbol,
                          .params = program->params,
                          .param_count = program->param_count,
                          .param_bytes = launch->params,
                          .grid = launch->grid,
                          .block = launch->block,
                          .dynamic_shared_bytes = launch->dynamic_shared_bytes,
                          .dynamic_shared_limit = launch->dynamic_shared_limit,
                          .cooperative = launch->cooperative,
                          .registers_per_thread = program->registers_per_thread,
                          .stream = stream};
}

GsStatus trace_writer_open(const char *folder, const char *gpu, bool real, TraceWriter **out, GsError *err) {
    char *real_folder = realpath(folder, NULL);
    if (!real_folder)
        return file_fail(err, "write to", folder);
    TraceWriter *writer = *out = NEW(TraceWriter);
    writer->chunks.folder = writer->folder = real_folder;
    writer->header = json_pack("{s:i, s:o, s:s}", "version", TRACE_VERSION, "gpu", json_text(gpu), "recorded",
                               real ? "hardware" : "simulator");
    return GS_OK;
}

void trace_writer_close(TraceWriter *writer) {
    if (!writer)
        return;
    FOR_EACH(files, &writer->ptx_files)
        json_decref(files->value);
    map_free(&writer->ptx_files);
    chunk_store_free(&writer->chunks);
    json_decref(writer->header);
    free(writer->fetched);
    free(writer->folder);
    free(writer);
}

void trace_writer_forget(TraceWriter *writer, const PtxModule *module) {
    void **files = map_slot_bytes(&writer->ptx_files, &module, sizeof module);
    json_decref(*files);
    *files = NULL;
}

static bool write_at(int fd, const char *text, size_t length, off_t offset) {
    for (ssize_t done; length; text += done, length -= (size_t)done, offset += done) {
        while ((done = pwrite(fd, text, length, offset)) < 0 && errno == EINTR) {
        }
        if (done < 0)
            return false;
    }
    return true;
}

/* Writes over the file's ending. Room is claimed first with spaces, so that a full disk leaves the JSON valid. */
static bool append_locked(const TraceWriter *writer, int fd, const json_t *entry, bool *is_first) {
    off_t size = lseek(fd, 0, SEEK_END);
    char *text = NULL;
    size_t length = 0, replaced = size ? strlen(LAYOUT_ENDING) : 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return false;
    *is_first = size == 0;
    if (*is_first)
        layout_header(stream, writer->header);
    layout_launch(stream, entry, *is_first);
    fputs(LAYOUT_ENDING, stream);
    bool written = fclose(stream) == 0;
    char *spaces = must_format("%*s", (int)(length - replaced), "");
    written = written && write_at(fd, spaces, length - replaced, size);
    written = written && write_at(fd, text, length, size - (off_t)replaced);
    int cause = errno;
    if (!written && ftruncate(fd, size) == 0)
        errno = cause;
    free(spaces);
    free(text);
    return written;
}

static GsStatus append(const TraceWriter *writer, const json_t *entry, GsError *err) {
    char *partial = path_join(writer->folder, PARTIAL_TRACE_FILE), *final = path_join(writer->folder, TRACE_FILE);
    int fd = open(partial, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    bool is_first = false;
    bool appended = fd >= 0 && flock(fd, LOCK_EX) == 0 && append_locked(writer, fd, entry, &is_first);
    GsStatus status = appended ? GS_OK : file_fail(err, "write", partial);
    /* Unless an earlier trace has that name, the file is trace.json from its first launch on. */
    if (appended && is_first && link(partial, final) != 0)
        errno = 0;
    if (fd >= 0)
        close(fd);
    free(final);
    free(partial);
    return status;
}

GsStatus trace_skip_launch(TraceWriter *writer, const char *symbol, const char *reason, GsError *err) {
    json_t *entry = json_pack("{s:o, s:o}", "kernel", json_text(symbol), "skipped", json_text(reason));
    GsStatus status = append(writer, entry, err);
    json_decref(entry);
    return status;
}

static GsStatus save_ptx(TraceWriter *writer, const PtxModule *module, json_t **out, GsError *err) {
    *out = map_get_bytes(&writer->ptx_files, &module, sizeof module);
    if (*out)
        return GS_OK;
    json_t *names = json_array();
    GsStatus status = GS_OK;
    for (u32 i = 0; i < ptx_module_source_count(module) && status == GS_OK; i++) {
        PtxSource source = ptx_module_source(module, i);
        char *name;
        status =
            trace_file_keep(writer->folder, PTX_FOLDER, source.name, ".ptx", source.text, source.length, &name, err);
        json_array_append_new(names, json_string(name));
        free(name);
    }
    if (status == GS_OK) {
        *out = json_incref(json_array_size(names) == 1 ? json_array_get(names, 0) : names);
        *map_slot_bytes(&writer->ptx_files, &module, sizeof module) = *out;
    }
    json_decref(names);
    return status;
}

static json_t *argument_json(const Parameter *parameter, const u8 *bytes, u32 size, const Memory *table) {
    const Element *word = element_named("u64"), *element = parameter->element;
    bool is_scalar = element && !parameter->is_pointer && element->bytes == size;
    u64 address = size == word->bytes ? element_load(word, bytes) : 0;
    if (size == word->bytes && !is_scalar && (parameter->is_pointer || memory_find(table, address)))
        return json_pack("{s:o}", "address", json_address(address));
    json_t *number = is_scalar ? element_to_json(element, element_load(element, bytes)) : NULL;
    if (number)
        return json_pack("{s:o}", element->name, number);
    char *digits = must_calloc(2 * (size_t)size + 1, 1);
    hex_encode(bytes, size, digits);
    json_t *raw = json_pack("{s:s}", "bytes", digits);
    free(digits);
    return raw;
}

static void set_unless_zero(json_t *entry, const char *key, u64 value) {
    if (value)
        json_object_set_new(entry, key, value <= UINT32_MAX ? json_integer((json_int_t)value) : json_address(value));
}

static json_t *shape_json(Dim3 shape) {
    return json_pack("[I, I, I]", (json_int_t)shape.x, (json_int_t)shape.y, (json_int_t)shape.z);
}

static json_t *launch_json(const TracedLaunch *launch, json_t *ptx, const Memory *table) {
    json_t *entry = json_pack("{s:o, s:O, s:o, s:o}", "kernel", json_text(launch->symbol), "ptx", ptx, "grid",
                              shape_json(launch->grid), "block", shape_json(launch->block));
    set_unless_zero(entry, "shared_bytes", launch->dynamic_shared_bytes);
    set_unless_zero(entry, "shared_limit", launch->dynamic_shared_limit);
    set_unless_zero(entry, "registers", launch->registers_per_thread);
    set_unless_zero(entry, "stream", launch->stream);
    if (launch->cooperative)
        json_object_set_new(entry, "cooperative", json_true());
    Arena arena = {0};
    const Parameter *parameters = signature_read(&arena, launch->symbol, launch->params, launch->param_count, NULL);
    json_t *arguments = json_array();
    for (u32 i = 0; i < launch->param_count; i++) {
        const u8 *bytes = (const u8 *)launch->param_bytes + launch->params[i].offset;
        json_array_append_new(arguments, argument_json(&parameters[i], bytes, launch->params[i].size, table));
    }
    arena_free(&arena);
    json_object_set_new(entry, "arguments", arguments);
    json_object_set_new(entry, "memory", json_array());
    return entry;
}

static void reach(PendingLaunch *pending, const Allocation *allocation, const char *symbol) {
    const char *kind = allocation ? region_kind_name(allocation->kind) : NULL;
    void **seen = kind ? map_slot_bytes(&pending->reached, &allocation->address, sizeof(u64)) : NULL;
    if (!seen || *seen)
        return;
    *seen = pending;
    json_t *json = json_pack("{s:o, s:I, s:s*, s:o*}", "address", json_address(allocation->address), "bytes",
                             (json_int_t)allocation->size, "kind", allocation->kind == MEMORY_DEVICE ? NULL : kind,
                             "symbol", json_text(symbol));
    json_array_append_new(json_object_get(pending->entry, "memory"), json);
    VEC_PUSH(&pending->regions, (SavedRegion){allocation->address, allocation->size, allocation->id, json});
}

/* Any aligned word may be a pointer: into an allocation, to its end, or a little before it. */
static void follow_pointers(PendingLaunch *pending, const u8 *bytes, size_t size) {
    const Memory *table = pending->memory.table;
    u64 lowest = pending->lowest, span = pending->highest - lowest, word;
    for (size_t offset = 0; offset + sizeof word <= size; offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        if (LIKELY(word - lowest > span))
            continue;
        const Allocation *holder = memory_find(table, word);
        reach(pending, holder, NULL);
        reach(pending, memory_find(table, word - 1), NULL);
        const Allocation *next = holder && holder->address == word ? NULL : memory_next(table, word);
        if (next && next->address - word <= POINTER_LEAD_BYTES)
            reach(pending, next, NULL);
    }
}

/* Saves a region's contents as they are now, and adds the chunks' names to `names`. */
static GsStatus save_contents(TraceWriter *writer, PendingLaunch *pending, SavedRegion region, bool follows,
                              json_t *names, GsError *err) {
    MemoryView memory = pending->memory;
    const Allocation *allocation = memory_find(memory.table, region.address);
    if (memory.read && !writer->fetched)
        writer->fetched = must_calloc(CHUNK_BYTES, 1);
    for (u64 i = 0; i < chunk_count(region.size); i++) {
        size_t size = chunk_size(region.size, i);
        const u8 *bytes = memory.read ? writer->fetched : allocation->bytes + i * CHUNK_BYTES;
        if (memory.read)
            GS_TRY(memory.read(allocation, i * CHUNK_BYTES, writer->fetched, size, err));
        ChunkName name = chunk_name(bytes, size);
        GS_TRY(chunk_save(&writer->chunks, name.text, bytes, size, err));
        json_array_append_new(names, json_string(name.text));
        if (follows && strcmp(name.text, ZERO_CHUNK) != 0)
            follow_pointers(pending, bytes, size);
    }
    return GS_OK;
}

/* Handles are small numbers that look like any other, so a launch gets them all. */
static void reach_textures(PendingLaunch *pending) {
    const Device *device = pending->memory.textures;
    for (u64 handle = 0; device && (handle = texture_next(device, handle));) {
        const Texture *texture = texture_find(device, handle);
        if (!json_object_get(pending->entry, "textures"))
            json_object_set_new(pending->entry, "textures", json_array());
        json_array_append_new(json_object_get(pending->entry, "textures"), texture_json(handle, texture));
        for (u32 i = 0; i < texture->image.level_count; i++)
            reach(pending, memory_find(pending->memory.table, texture->image.levels[i].address), NULL);
    }
}

static GsStatus save_reachable(TraceWriter *writer, PendingLaunch *pending, const TracedLaunch *launch, GsError *err) {
    const Allocation *first = memory_next(pending->memory.table, 0);
    if (!first)
        return GS_OK;
    const Allocation *last = memory_nearest(pending->memory.table, SHARED_WINDOW);
    pending->lowest = first->address - MIN(first->address, POINTER_LEAD_BYTES);
    pending->highest = last->address + last->size;
    for (u32 i = 0; i < ptx_variable_count(launch->module); i++) {
        const PtxVariable *variable = ptx_variable_at(launch->module, i);
        const Allocation *allocation = memory_find(pending->memory.table, variable->address);
        if (allocation && allocation->address == variable->address)
            reach(pending, allocation, variable->symbol);
    }
    reach_textures(pending);
    for (u32 i = 0; i < launch->param_count; i++)
        follow_pointers(pending, (const u8 *)launch->param_bytes + launch->params[i].offset, launch->params[i].size);
    for (u32 i = 0; i < pending->regions.count; i++) { /* the list grows as pointers turn up */
        json_t *names = json_array();
        json_object_set_new(pending->regions.items[i].json, "before", names);
        GS_TRY(save_contents(writer, pending, pending->regions.items[i], true, names, err));
    }
    return GS_OK;
}

static void pending_free(PendingLaunch *pending) {
    json_decref(pending->entry);
    VEC_FREE(&pending->regions);
    map_free(&pending->reached);
    free(pending);
}

GsStatus trace_before_launch(TraceWriter *writer, const TracedLaunch *launch, MemoryView memory, PendingLaunch **out,
                             GsError *err) {
    json_t *ptx;
    *out = NULL;
    GS_TRY(save_ptx(writer, launch->module, &ptx, err));
    PendingLaunch *pending = NEW(PendingLaunch);
    pending->entry = launch_json(launch, ptx, memory.table);
    pending->memory = memory;
    GsStatus status = save_reachable(writer, pending, launch, err);
    if (status != GS_OK) {
        pending_free(pending);
        return status;
    }
    pending->overlapped = writer->pending++ > 0;
    pending->serial = ++writer->started;
    *out = pending;
    return GS_OK;
}

static GsStatus save_results(TraceWriter *writer, PendingLaunch *pending, GsError *err) {
    FOR_EACH(region, &pending->regions) {
        const Allocation *allocation = memory_find(pending->memory.table, region->address);
        if (!allocation || allocation->id != region->id)
            continue;
        json_t *names = json_array();
        json_object_set_new(region->json, "after", names);
        GS_TRY(save_contents(writer, pending, *region, false, names, err));
        if (json_equal(names, json_object_get(region->json, "before")))
            json_object_del(region->json, "after");
    }
    return GS_OK;
}

GsStatus trace_after_launch(TraceWriter *writer, PendingLaunch *pending, const char *failure, GsError *err) {
    writer->pending--;
    if (!failure && (pending->overlapped || pending->serial != writer->started))
        failure = "it ran beside another launch";
    GsStatus status = GS_OK;
    if (failure)
        json_object_set_new(pending->entry, "no_results", json_text(failure));
    else
        status = save_results(writer, pending, err);
    if (status == GS_OK)
        status = append(writer, pending->entry, err);
    pending_free(pending);
    return status;
}
