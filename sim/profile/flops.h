/* Floating-point operations, counted as a roofline needs them. */
#pragma once

#include "sim/device.h"

/* Adds, to each line of a run that has ended, its lanes' sums and products in single and double precision. */
void count_flops(const Run *run, Counters *lines);
