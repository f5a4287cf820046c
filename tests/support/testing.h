/* cmocka with the headers it needs, and assertions on gpusim's errors. */
#pragma once

#include "sim/base/error.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka declares a type of its own by this name. */
#define SourceLocation CmockaSourceLocation
#include <cmocka.h>
#undef SourceLocation

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call, err) assert_ok_at((call), (err), __FILE__, __LINE__)
#define assert_contains(text, part) assert_contains_at((text), (part), __FILE__, __LINE__)

void assert_ok_at(GsStatus status, const GsError *err, const char *file, int line);
void assert_contains_at(const char *text, const char *part, const char *file, int line);
