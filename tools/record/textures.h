/* Follows a program's texture and surface objects, and the arrays behind them. */
#pragma once

#include "frontend/map.h"
#include "sim/texture/texture.h"

#include <cupti_callbacks.h>

/* Start with only `table` set. Arrays get addresses there that the GPU does not use. */
typedef struct {
    Memory *table;
    Device objects;  /* only its textures */
    Map arrays;      /* CUarray to its Allocation */
    Map undescribed; /* the handles of live objects that a trace cannot hold */
    u32 undescribed_count;
} Textures;

/* For a call that succeeded. It ignores those that have nothing to do with textures. */
void textures_follow(Textures *textures, CUpti_CallbackId id, const void *parameters);

/* Reads from an allocation of kind MEMORY_ARRAY, from its start onwards. */
CUresult textures_read_array(const Allocation *array, u64 offset, void *to, u64 size);
