#include "sim/texture/texels.h"

#include <string.h>

typedef void SurfaceAccess(const WarpCall *call, TextureUse use, u32 lane, u8 *bytes);

static s64 clamped(s64 value, s64 last) {
    return MAX(MIN(value, last), 0);
}

/* Sets *bytes to NULL for an access outside the surface that is to be ignored. False after a fault. */
static bool locate(const Binding *binding, TextureUse use, u8 **bytes) {
    const WarpCall *call = binding->call;
    const Image *image = &binding->texture->image;
    Dim3 shape = level_shape(image, 0);
    u32 lane = binding->lane;
    s64 size = use.element_bytes * use.elements, row_bytes = (s64)shape.x * texel_bytes(image);
    s64 x = (s32)call->src[TEXTURE_COORDINATES]->b32[lane], y = (s32)call->src[TEXTURE_COORDINATES + 1]->b32[lane];
    s64 z = use.layered ? (s64)call->src[TEXTURE_LAYER]->b32[lane] : (s32)call->src[TEXTURE_COORDINATES + 2]->b32[lane];
    s64 inner_x = clamped(x, (row_bytes / size - 1) * size), inner_y = clamped(y, shape.y - 1);
    s64 inner_z = clamped(z, shape.z - 1);
    bool inside = x == inner_x && y == inner_y && z == inner_z && size <= row_bytes;
    if (x % size) {
        warp_call_fault(call, lane, FINDING_MISALIGNED,
                        "a surface access of %d bytes has x = %d, which counts bytes and must be a multiple of %d",
                        (int)size, (int)x, (int)size);
        return false;
    }
    if (!inside && use.outside == OUTSIDE_TRAPS) {
        warp_call_fault(call, lane, FINDING_OUT_OF_BOUNDS,
                        "(%d, %d, %d) lies outside a surface of %d bytes by %u by %u", (int)x, (int)y, (int)z,
                        (int)row_bytes, shape.y, shape.z);
        return false;
    }
    bool happens = inside || (use.outside == OUTSIDE_CLAMPS && size <= row_bytes);
    *bytes = happens ? row_at(binding, 0, shape, (u64)inner_y, (u64)inner_z) + inner_x : NULL;
    return true;
}

static void for_each_lane(const WarpCall *call, SurfaceAccess *access) {
    TextureUse use = {.bits = call->modifiers};
    Binding binding = {.call = call};
    FOR_EACH_BIT(lane, call->active) {
        _Alignas(u64) u8 nowhere[16] = {0};
        u8 *bytes = NULL;
        if (!bind_lane(&binding, lane, true) || !locate(&binding, use, &bytes))
            return;
        access(call, use, lane, bytes ? bytes : nowhere);
    }
}

static u64 value_at(const WarpCall *call, TextureUse use, u32 lane, u32 element) {
    const Lanes *values = call->src[SURFACE_VALUES + element];
    return use.element_bytes == 8 ? values->b64[lane] : values->b32[lane];
}

static void load_lane(const WarpCall *call, TextureUse use, u32 lane, u8 *bytes) {
    for (u32 i = 0; i < use.elements; i++) {
        u64 value = 0;
        memcpy(&value, bytes + i * use.element_bytes, use.element_bytes);
        if (use.element_bytes == 8)
            call->dst[i].b64[lane] = value;
        else
            call->dst[i].b32[lane] = (u32)value;
    }
}

static void store_lane(const WarpCall *call, TextureUse use, u32 lane, u8 *bytes) {
    for (u32 i = 0; i < use.elements; i++)
        memcpy(bytes + i * use.element_bytes, &(u64){value_at(call, use, lane, i)}, use.element_bytes);
}

static u64 reduced(TextureUse use, u64 old, u64 value) {
    u64 sign = (u64)use.is_signed << (8 * use.element_bytes - 1);
    switch (use.reduction) {
    case SURFACE_ADD: return old + value;
    case SURFACE_MIN: return (old ^ sign) < (value ^ sign) ? old : value;
    case SURFACE_MAX: return (old ^ sign) > (value ^ sign) ? old : value;
    case SURFACE_AND: return old & value;
    default: return old | value;
    }
}

static void reduce_lane(const WarpCall *call, TextureUse use, u32 lane, u8 *bytes) {
    u64 old = 0;
    memcpy(&old, bytes, use.element_bytes);
    memcpy(bytes, &(u64){reduced(use, old, value_at(call, use, lane, 0))}, use.element_bytes);
}

void load_surface(const WarpCall *call) {
    for_each_lane(call, load_lane);
}

void store_surface(const WarpCall *call) {
    for_each_lane(call, store_lane);
}

void reduce_surface(const WarpCall *call) {
    for_each_lane(call, reduce_lane);
}
