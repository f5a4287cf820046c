/* A staged launch, copied to a real GPU. Memory keeps its addresses where the driver allows; where it does not, and for
 * a module's variables, the pointers to it are changed. */
#pragma once

#include "frontend/trace/stage.h"
#include "tools/record/driver.h"

/* The two addresses of one allocation. */
typedef struct {
    u64 staged, real, size;
    u8 *bytes;
} Placement;

typedef struct {
    u64 address, size;
    bool mapped;
} Reservation;

typedef struct {
    const Stage *stage;
    CUfunction function;
    VEC(Placement) placements; /* by staged address */
    VEC(Reservation) reservations;
    bool moved;
    u8 *params, *scratch;
} Mirror;

/* `module` is the staged PTX, or a version of it. mirror_free is due also when this fails. */
GsStatus mirror_create(const Stage *stage, CUmodule module, Mirror *mirror, GsError *err);
void mirror_free(Mirror *mirror);

u64 mirror_address(const Mirror *mirror, u64 staged);

GsStatus mirror_upload(const Mirror *mirror, GsError *err);
GsStatus mirror_launch(const Mirror *mirror, CUstream stream, GsError *err);

/* Brings the GPU's memory back into the stage. */
GsStatus mirror_download(const Mirror *mirror, GsError *err);
