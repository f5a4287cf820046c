#pragma once

#include "sim/isa/alu.h"
#include "sim/isa/warp_call.h"

/* What one lane computes, on raw bits as a LaneFn does. */
u64 alu_evaluate(AluOp alu, const u64 sources[MAX_LANE_SOURCES]);
