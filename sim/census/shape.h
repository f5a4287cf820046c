/* The textbook's name for the way that a request's addresses lie. */
#pragma once

#include "sim/census/census.h"
#include "sim/engine/pattern.h"

/* Sets *stride, in bytes, if it is strided. */
Shape pattern_shape(const Pattern *pattern, s64 *stride);
