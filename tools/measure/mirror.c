#include "tools/measure/mirror.h"

#include <string.h>

static const CUmemAllocationProp ON_THE_GPU = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                               .location.type = CU_MEM_LOCATION_TYPE_DEVICE};

static GsStatus reserve(Mirror *mirror, u64 wanted, u64 size, u64 *address, GsError *err) {
    CUdeviceptr got;
    CUmemGenericAllocationHandle memory;
    if (cuMemAddressReserve(&got, size, 0, wanted, 0) != CUDA_SUCCESS)
        CUDA_TRY(cuMemAddressReserve, &got, size, 0, 0, 0);
    VEC_PUSH(&mirror->reservations, (Reservation){got, size, false});
    CUDA_TRY(cuMemCreate, &memory, size, &ON_THE_GPU, 0);
    CUresult mapped = cuMemMap(got, size, 0, memory, 0);
    cuMemRelease(memory); /* the mapping keeps it */
    GS_TRY(cuda_status(mapped, "cuMemMap", err));
    VEC_LAST(&mirror->reservations).mapped = true;
    CUDA_TRY(cuMemSetAccess, got, size, &(CUmemAccessDesc){ON_THE_GPU.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1);
    *address = got;
    return GS_OK;
}

static Placement *placement_at(const Mirror *mirror, u64 staged) {
    u32 low = 0, high = mirror->placements.count;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (mirror->placements.items[middle].staged <= staged)
            low = middle + 1;
        else
            high = middle;
    }
    Placement *placement = low ? &mirror->placements.items[low - 1] : NULL;
    return placement && staged - placement->staged <= placement->size ? placement : NULL;
}

static void place_variables(Mirror *mirror, CUmodule module) {
    PtxModule *ptx = mirror->stage->module->ptx;
    for (u32 i = 0; i < ptx_variable_count(ptx); i++) {
        const PtxVariable *variable = ptx_variable_at(ptx, i);
        Placement *placement = placement_at(mirror, variable->address);
        CUdeviceptr real;
        size_t size;
        if (placement && cuModuleGetGlobal(&real, &size, module, variable->symbol) == CUDA_SUCCESS)
            *placement = (Placement){variable->address, real, MIN(size, variable->size),
                                     placement->bytes + (variable->address - placement->staged)};
    }
}

/* Allocations that share pages get one reservation. */
static GsStatus place_allocations(Mirror *mirror, GsError *err) {
    size_t page;
    CUDA_TRY(cuMemGetAllocationGranularity, &page, &ON_THE_GPU, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    Placement *all = mirror->placements.items;
    for (u32 first = 0, next = 0; first < mirror->placements.count; first = MAX(next, first + 1)) {
        if (all[first].real)
            continue;
        u64 start = all[first].staged / page * page, end = start + page, real;
        for (next = first; next < mirror->placements.count && all[next].staged < end; next++)
            end = round_up(all[next].staged + MAX(all[next].size, 1), page);
        GS_TRY(reserve(mirror, start, end - start, &real, err));
        for (u32 i = first; i < next; i++)
            all[i].real = all[i].real ? all[i].real : all[i].staged - start + real;
    }
    return GS_OK;
}

u64 mirror_address(const Mirror *mirror, u64 staged) {
    const Placement *placement = placement_at(mirror, staged);
    return placement ? placement->real + (staged - placement->staged) : staged;
}

static u64 staged_address(const Mirror *mirror, u64 real) {
    FOR_EACH(placement, &mirror->placements)
        if (real - placement->real < placement->size)
            return placement->staged + (real - placement->real);
    return real;
}

static void convert_pointers(const Mirror *mirror, u64 (*convert)(const Mirror *, u64), u8 *bytes, size_t size) {
    u64 word;
    for (size_t offset = 0; mirror->moved && offset + sizeof word <= size; offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        if (word <= UINT32_MAX || word >= SHARED_WINDOW)
            continue;
        word = convert(mirror, word);
        memcpy(bytes + offset, &word, sizeof word);
    }
}

GsStatus mirror_create(const Stage *stage, CUmodule module, Mirror *mirror, GsError *err) {
    const Program *program = stage->program;
    *mirror = (Mirror){.stage = stage,
                       .params = must_calloc(program->param_bytes + 1, 1),
                       .scratch = must_realloc(NULL, CHUNK_BYTES, 1)};
    const Memory *memory = stage->device->memory;
    for (const Allocation *next = memory_next(memory, 0); next; next = memory_next(memory, next->address + 1))
        if (next->kind != MEMORY_HEAP)
            VEC_PUSH(&mirror->placements, (Placement){next->address, 0, next->size, next->bytes});
    place_variables(mirror, module);
    GS_TRY(place_allocations(mirror, err));
    FOR_EACH(placement, &mirror->placements)
        mirror->moved |= placement->real != placement->staged;
    memcpy(mirror->params, stage->launch.params, program->param_bytes);
    convert_pointers(mirror, mirror_address, mirror->params, program->param_bytes);
    CUDA_TRY(cuModuleGetFunction, &mirror->function, module, program->symbol);
    if (stage->launch.dynamic_shared_limit && stage->launch.dynamic_shared_bytes)
        CUDA_TRY(cuFuncSetAttribute, mirror->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 (int)stage->launch.dynamic_shared_bytes);
    return GS_OK;
}

void mirror_free(Mirror *mirror) {
    cuCtxSynchronize();
    FOR_EACH(reservation, &mirror->reservations) {
        if (reservation->mapped)
            cuMemUnmap(reservation->address, reservation->size);
        cuMemAddressFree(reservation->address, reservation->size);
    }
    VEC_FREE(&mirror->reservations);
    VEC_FREE(&mirror->placements);
    free(mirror->params);
    free(mirror->scratch);
}

GsStatus mirror_upload(const Mirror *mirror, GsError *err) {
    FOR_EACH(placement, &mirror->placements) {
        for (u64 i = 0; i < chunk_count(placement->size); i++) {
            size_t size = chunk_size(placement->size, i);
            memcpy(mirror->scratch, placement->bytes + i * CHUNK_BYTES, size);
            convert_pointers(mirror, mirror_address, mirror->scratch, size);
            CUDA_TRY(cuMemcpyHtoD, placement->real + i * CHUNK_BYTES, mirror->scratch, size);
        }
    }
    CUDA_TRY(cuCtxSynchronize, );
    return GS_OK;
}

GsStatus mirror_download(const Mirror *mirror, GsError *err) {
    FOR_EACH(placement, &mirror->placements) {
        CUDA_TRY(cuMemcpyDtoH, placement->bytes, placement->real, placement->size);
        convert_pointers(mirror, staged_address, placement->bytes, placement->size);
    }
    return GS_OK;
}

GsStatus mirror_launch(const Mirror *mirror, CUstream stream, GsError *err) {
    const Launch *launch = &mirror->stage->launch;
    const Program *program = mirror->stage->program;
    CUlaunchAttribute cooperative = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    CUlaunchConfig config = {launch->grid.x,
                             launch->grid.y,
                             launch->grid.z,
                             launch->block.x,
                             launch->block.y,
                             launch->block.z,
                             (u32)launch->dynamic_shared_bytes,
                             stream,
                             &cooperative,
                             launch->cooperative};
    void **arguments = NEW_ARRAY(void *, program->param_count + 1);
    for (u32 i = 0; i < program->param_count; i++)
        arguments[i] = mirror->params + program->params[i].offset;
    CUresult result = cuLaunchKernelEx(&config, mirror->function, arguments, NULL);
    free((void *)arguments);
    return cuda_status(result, "the launch", err);
}
