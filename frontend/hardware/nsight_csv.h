/* The counters in what `ncu --csv` prints, on its raw page or its details page. */
#pragma once

#include "sim/base/error.h"

#include <jansson.h>

/* A list with {"kernel": NAME, "counters": {METRIC: [VALUE]}} for each launch. It keeps only the metrics that
 * metrics.h names, and passes over a program's own output around the table. */
GsStatus nsight_csv_parse(const char *name, const char *text, json_t **out, GsError *err);
