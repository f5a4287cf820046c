/* The instructions that are not arithmetic, by mnemonic. */
#pragma once

#include "frontend/ptx/lowering/context.h"

// clang-format off
#define PTX_INSTRUCTIONS(X) \
    /* memory.c */  X(ld) X(st) X(ldu) X(atom) X(red) X(fence) X(membar) X(prefetch) X(prefetchu) X(applypriority) \
                    X(discard) X(createpolicy) \
    /* move.c */    X(mov) X(cvta) X(isspacep) X(mapa) X(getctarank) \
    /* control.c */ X(bra) X(brx) X(ret) X(exit) X(trap) X(brkpt) X(bar) X(barrier) X(pmevent) \
                    X(griddepcontrol) X(setmaxnreg) \
    /* special.c */ X(nanosleep) \
    /* call.c */    X(call) \
    /* warp.c */    X(shfl) X(vote) X(match) X(redux) X(elect) X(activemask) \
    /* stack.c */   X(alloca) X(stacksave) X(stackrestore) \
    /* async.c */   X(cp) X(mbarrier) \
    /* matrix.c */  X(ldmatrix) X(stmatrix) X(movmatrix) X(mma) X(wmma) \
    /* texture.c */ X(tex) X(tld4) X(txq) X(suld) X(sust) X(sured) X(suq)
// clang-format on

#define X(mnemonic) void lower_##mnemonic(Lowering *lw, const PtxInstruction *in);
PTX_INSTRUCTIONS(X)
#undef X
