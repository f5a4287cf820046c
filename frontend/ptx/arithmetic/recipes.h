/* Instructions that are lowered to several simpler ones. */
#pragma once

#include "frontend/ptx/arithmetic/rows.h"

Recipe add_with_carry, multiply_then_add, multiply_by_reciprocal, lop3_and_test;
Recipe set_predicates, set_value, select_by_sign;
