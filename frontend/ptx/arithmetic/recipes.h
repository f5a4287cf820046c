/* Instructions that are lowered to several simpler ones. */
#pragma once

#include "frontend/ptx/arithmetic/rows.h"

Recipe add_with_carry, multiply_then_add, multiply_by_reciprocal;
Recipe apply_truth_table, extract_field, insert_field, extend_field, make_mask;
Recipe set_predicates, set_value, select_by_sign;
