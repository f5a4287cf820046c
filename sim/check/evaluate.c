/* Expands each row of the instruction table for one lane. */
#include "sim/check/evaluate.h"

#include "sim/isa/alu_math.h"

#include <string.h>

typedef bool pred;

#define SOURCE(type, name, index) \
    type name;                    \
    memcpy(&name, &sources[index], sizeof name)
#define ROW3(id, spellings, unit, flags, D, A, B, C, ...) \
    static u64 evaluate_##id(const u64 *sources) {        \
        SOURCE(A, a, 0);                                  \
        SOURCE(B, b, 1);                                  \
        SOURCE(C, c, 2);                                  \
        D result = (D)(__VA_ARGS__);                      \
        u64 bits = 0;                                     \
        memcpy(&bits, &result, sizeof result);            \
        return bits;                                      \
    }
#define ROW2(id, spellings, unit, flags, D, A, B, ...) ROW3(id, spellings, unit, flags, D, A, B, u32, __VA_ARGS__)
#define ROW1(id, spellings, unit, flags, D, A, ...) ROW3(id, spellings, unit, flags, D, A, u32, u32, __VA_ARGS__)
ALU_ROWS(ROW1, ROW2, ROW3)

u64 alu_evaluate(AluOp alu, const u64 sources[MAX_LANE_SOURCES]) {
#define X(id, ...) evaluate_##id,
    static u64 (*const rows[])(const u64 *) = {ALU_ROWS(X, X, X)};
#undef X
    return rows[alu](sources);
}
