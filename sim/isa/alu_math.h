/* What the expressions of alu_rows.h call. Each is inline and free of branches, so that it vectorises. */
#pragma once

#include "sim/base/types.h"

#include <math.h>
