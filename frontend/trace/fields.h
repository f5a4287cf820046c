/* The members of a trace's JSON objects. A getter leaves *out alone when the key is absent. */
#pragma once

#include "frontend/json.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Fails unless `object` is an object that has every `required` key and only `known` ones. `required` may be NULL. */
GsStatus fields_check(const json_t *object, const char *const *known, const char *const *required, GsError *err);

/* Any member of the given type. */
GsStatus field_of_type(const json_t *object, const char *key, json_type type, json_t **out, GsError *err);

GsStatus field_text(const json_t *object, const char *key, const char **out, GsError *err);
GsStatus field_flag(const json_t *object, const char *key, bool *out, GsError *err);
GsStatus field_number(const json_t *object, const char *key, f64 *out, GsError *err);

/* A whole number up to `limit`, which may also be written 1e6 or "0xff". */
GsStatus field_count(const json_t *object, const char *key, u64 limit, u64 *out, GsError *err);

/* 64, [64], [8, 8] or [4, 4, 4]. */
GsStatus field_shape(const json_t *object, const char *key, Dim3 *out, GsError *err);

json_t *json_address(u64 address);

/* Two hexadecimal digits a byte. `text` has room for 2 * size + 1 characters. */
void hex_encode(const void *bytes, size_t size, char *text);

/* False unless `text` is exactly `size` bytes in that form. */
bool hex_decode(const char *text, void *bytes, size_t size);
