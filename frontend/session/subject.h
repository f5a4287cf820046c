/* A launch that is being studied, and what its source calls the memory that it uses. */
#pragma once

#include "frontend/source/arrays.h"

typedef struct {
    const Device *device;
    const Launch *launch;
    const Arrays *arrays;
    u64 number; /* among the selected launches, from 1 */
} Subject;

/* Memory, as the user would write it. */
typedef struct {
    char text[160];
    const Element *element; /* a signed integer where no type of that size is known */
} Named;

/* Names an element of at most 8 bytes. */
Named subject_name_address(const Subject *subject, Space space, u64 address, u32 bytes);
