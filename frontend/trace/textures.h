/* A launch's "textures": the texture and surface objects that were live, under their recorded handles. */
#pragma once

#include "sim/texture/texture.h"

#include <jansson.h>

json_t *texture_json(u64 handle, const Texture *texture);

/* Replaces all of the device's objects by those of the launch. */
GsStatus textures_load(const json_t *entry, Device *device, GsError *err);
