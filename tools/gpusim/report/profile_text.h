/* What `gpusim profile` adds to a kernel's summary. */
#pragma once

#include "tools/gpusim/report/kernel_text.h"

#include <jansson.h>

f64 estimated_seconds(const Gpu *gpu, const Counters *total);
Occupancy occupancy_of(const Gpu *gpu, const KernelReport *kernel, Dim3 block, u64 dynamic_shared_bytes);

void profile_print(Page *page, const KernelReport *kernel, const Gpu *gpu, SourceTexts *texts);

/* What the HTML page cannot tell from the counters. */
json_t *profile_for_page(const KernelReport *kernel, const Gpu *gpu);
