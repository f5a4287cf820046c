/* What the expressions of alu_rows.h call. Each is inline and free of branches, so that it vectorises. */
#pragma once

#include "sim/isa/math/half.h"
#include "sim/isa/math/integer.h"
#include "sim/isa/math/special.h"
