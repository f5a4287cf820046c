#include "frontend/cuda/transfer.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/complaint.h"
#include "frontend/text.h"

#include <string.h>

static _Thread_local volatile bool under_way;

Region region_at(u64 address, u64 bytes) {
    return (Region){.address = address, .row_pitch = bytes, .slice_pitch = bytes};
}

Region region_offset(Region region, Extent offset) {
    region.address += offset.width + offset.height * region.row_pitch + offset.depth * region.slice_pitch;
    return region;
}

bool extent_is_empty(Extent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

u64 region_span(Region region, Extent extent) {
    u64 rows, slices, span;
    bool overflows = __builtin_mul_overflow(region.row_pitch, extent.height - 1, &rows) ||
                     __builtin_mul_overflow(region.slice_pitch, extent.depth - 1, &slices) ||
                     __builtin_add_overflow(rows, slices, &span) || __builtin_add_overflow(span, extent.width, &span);
    return overflows ? UINT64_MAX : span;
}

static CudaError explain_bad_region(u64 address, u64 span, const char *verb) {
    const Allocation *near = allocation_near(address);
    bool inside = near && address - near->address < near->size;
    if (inside && near->freed)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_USE_AFTER_FREE, address,
                                  "%s memory that has been freed", verb);
    if (inside)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_OUT_OF_BOUNDS, address,
                                  "%s %s bytes at offset %s of an allocation of %s bytes", verb, grouped(span).text,
                                  grouped(address - near->address).text, grouped(near->size).text);
    if (is_device_address(address))
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_OUT_OF_BOUNDS, address,
                                  "%s at a device address outside every allocation", verb);
    if (!address)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_CALL, 0, "%s through a null pointer", verb);
    return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_CALL, 0,
                              "%s through a host pointer where it expects a device pointer", verb);
}

/* The bytes of a region whose place is settled. */
static CudaError resolve(Region region, Extent extent, const char *verb, u8 **bytes) {
    u64 span = region_span(region, extent);
    *bytes =
        region.place == PLACE_MAPPED ? memory_bytes(driver.memory, region.address, span) : as_pointer(region.address);
    return *bytes ? cudaSuccess : explain_bad_region(region.address, span, verb);
}

static CudaError check_region(Region *region, Extent extent, bool deferred, const char *verb) {
    bool live = memory_find(driver.memory, region->address) != NULL;
    if (live || is_device_address(region->address))
        region->place = PLACE_MAPPED;
    else if (region->place == PLACE_ANY)
        region->place = PLACE_PAGEABLE;
    if (deferred && !live && is_device_address(region->address))
        return cudaSuccess;
    u8 *bytes;
    return resolve(*region, extent, verb, &bytes);
}

CudaError transfer_check(Transfer *transfer, bool deferred) {
    if (extent_is_empty(transfer->extent))
        return cudaSuccess;
    CUDA_TRY(check_region(&transfer->to, transfer->extent, deferred, "writes"));
    return transfer->pattern_bytes ? cudaSuccess : check_region(&transfer->from, transfer->extent, deferred, "reads");
}

static void fill_row(u8 *row, u64 bytes, u32 pattern, u32 pattern_bytes) {
    if (pattern_bytes == 1) {
        memset(row, (int)pattern, bytes);
        return;
    }
    memcpy(row, &pattern, pattern_bytes);
    for (u64 done = pattern_bytes; done < bytes; done *= 2)
        memcpy(row + done, row, MIN(done, bytes - done));
}

/* `from` is NULL for a memset. */
static void move_rows(const Transfer *transfer, u8 *to, const u8 *from) {
    under_way = true;
    for (u64 z = 0; z < transfer->extent.depth; z++)
        for (u64 y = 0; y < transfer->extent.height; y++) {
            u8 *row = to + z * transfer->to.slice_pitch + y * transfer->to.row_pitch;
            if (from)
                memmove(row, from + z * transfer->from.slice_pitch + y * transfer->from.row_pitch,
                        transfer->extent.width);
            else
                fill_row(row, transfer->extent.width, transfer->pattern, transfer->pattern_bytes);
        }
    under_way = false;
}

CudaError transfer_stage(Transfer *transfer) {
    Extent extent = transfer->extent;
    u8 *staged = malloc(extent.width * extent.height * extent.depth);
    if (!staged)
        return cudaErrorMemoryAllocation;
    Region packed = {(uintptr_t)staged, extent.width, extent.width * extent.height, PLACE_PAGEABLE};
    move_rows(&(Transfer){.to = packed, .from = transfer->from, .extent = extent}, staged,
              as_pointer(transfer->from.address));
    transfer->from = packed;
    transfer->staged = staged;
    return cudaSuccess;
}

CudaError transfer_execute(const Transfer *transfer) {
    if (extent_is_empty(transfer->extent))
        return cudaSuccess;
    u8 *to, *from = NULL;
    CUDA_TRY(resolve(transfer->to, transfer->extent, "writes", &to));
    if (!transfer->pattern_bytes)
        CUDA_TRY(resolve(transfer->from, transfer->extent, "reads", &from));
    if (to)
        move_rows(transfer, to, from);
    return cudaSuccess;
}

bool transfer_is_under_way(void) {
    return under_way;
}
