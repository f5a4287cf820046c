#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/lowering/instructions.h"

static const struct {
    Text mnemonic;
    void (*lower)(Lowering *lw, const PtxInstruction *in);
} LOWERINGS[] = {
#define X(mnemonic) {{#mnemonic, sizeof #mnemonic - 1}, lower_##mnemonic},
    PTX_INSTRUCTIONS(X)
#undef X
};

void lower_instruction(Lowering *lw, const PtxInstruction *in) {
    for (u32 i = 0; i < COUNT_OF(LOWERINGS); i++) {
        Text known = LOWERINGS[i].mnemonic;
        if (known.length == in->mnemonic.length && known.start[0] == in->mnemonic.start[0] &&
            memcmp(known.start, in->mnemonic.start, known.length) == 0) {
            LOWERINGS[i].lower(lw, in);
            return;
        }
    }
    lw->allows_wider_registers = text_is(in->mnemonic, "cvt");
    if (!lower_arithmetic(lw, in))
        refuse_instruction(lw);
}
