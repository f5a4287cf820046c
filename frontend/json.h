/* JSON through Jansson, with gpusim's errors. */
#pragma once

#include "sim/base/error.h"

#include <jansson.h>

/* Refuses duplicate keys. A syntax error gets `name`, its line and its column. */
GsStatus json_parse(const char *name, const char *text, size_t length, json_t **out, GsError *err);

/* The same for a file of at most `limit` bytes, which may start with a byte-order mark. */
GsStatus json_read(const char *path, size_t limit, json_t **out, GsError *err);

/* Fails at the first key of `object` that the NULL-terminated list lacks, and names the nearest one. */
GsStatus json_check_keys(const json_t *object, const char *const *known, GsError *err);

/* A JSON string from any bytes: those that are not UTF-8 become U+FFFD. NULL gives NULL. */
json_t *json_text(const char *text);

json_t *json_dim3(Dim3 dim);
json_t *json_counts(const u64 *counts, size_t length);

/* A member of JSON that gpusim made itself; "" or 0 if it is missing. */
const char *json_text_at(const json_t *object, const char *key);
u64 json_count_at(const json_t *object, const char *key);
