/* The mnemonics and modifiers of arithmetic instructions. */
#pragma once

#include "sim/isa/lane/modifiers.h"

/* A signature has a letter for the result and for each source: a digit for one of the instruction's types, w for
 * the first type doubled under .wide, u for u32, b for b32, and p for a predicate. */
// clang-format off
#define MNEMONICS(X) \
    X(mov, "00")    X(add, "000")   X(sub, "000")    X(mul, "w00")    X(mad, "w00w")    X(fma, "0000") \
    X(addc, "000")  X(subc, "000")  X(madc, "0000")  X(mul24, "000")  X(mad24, "0000")  X(sad, "0000") \
    X(div, "000")   X(rem, "000")   X(abs, "00")     X(neg, "00")     X(min, "000")     X(max, "000") \
    X(dp4a, "u01u") X(dp2a, "u01u") X(and, "000")    X(or, "000")     X(xor, "000")     X(not, "00") \
    X(cnot, "00")   X(shl, "00u")   X(shr, "00u")    X(shf, "000u")   X(lop3, "0000u")  X(prmt, "0000") \
    X(popc, "u0")   X(clz, "u0")    X(bfind, "u0")   X(fns, "00uu")   X(brev, "00")     X(bfe, "00uu") \
    X(bfi, "000uu") X(szext, "00u") X(bmsk, "0uu")   X(setp, "p00")   X(set, "011")     X(selp, "000p") \
    X(slct, "0001") X(testp, "p0")  X(cvt, "01")     X(rcp, "00")     X(sqrt, "00")     X(rsqrt, "00") \
    X(sin, "00")    X(cos, "00")    X(lg2, "00")     X(ex2, "00")     X(tanh, "00")     X(copysign, "000") \
    VIDEO_MNEMONICS(X, ) X(vshl, "bbbb") X(vshr, "bbbb") X(vmad, "bbbb") \
    VIDEO_MNEMONICS(X, 2) X(vavrg2, "bbbb") \
    VIDEO_MNEMONICS(X, 4) X(vavrg4, "bbbb")

#define VIDEO_MNEMONICS(X, N) \
    X(vadd##N, "bbbb") X(vsub##N, "bbbb") X(vabsdiff##N, "bbbb") X(vmin##N, "bbbb") X(vmax##N, "bbbb") \
    X(vset##N, "bbbb")

/* Every modifier but the types, with what it tells a per-lane instruction. */
#define WORDS(X) \
    X(rn, ROUND_NEAREST_EVEN) X(rz, ROUND_TO_ZERO) X(rm, ROUND_DOWN) X(rp, ROUND_UP) X(rna, ROUND_NEAREST_AWAY) \
    X(rni, MOD_INTEGRAL | ROUND_NEAREST_EVEN) X(rzi, MOD_INTEGRAL | ROUND_TO_ZERO) \
    X(rmi, MOD_INTEGRAL | ROUND_DOWN) X(rpi, MOD_INTEGRAL | ROUND_UP) \
    X(ftz, MOD_FTZ) X(sat, MOD_SAT) X(relu, MOD_RELU) X(satfinite, MOD_FINITE) X(NaN, MOD_KEEP_NAN) \
    X(xorsign, MOD_XOR_SIGN) X(abs, 0) X(approx, 0) X(full, 0) X(pack, 0) \
    X(lo, 0) X(hi, MOD_HIGH) X(wide, 0) X(cc, 0) X(and, 0) X(or, 0) X(xor, 0) \
    X(eq, MODE(IS_EQUAL)) X(ne, MODE(IS_LESS | IS_GREATER)) X(lt, MODE(IS_LESS)) X(le, MODE(IS_LESS | IS_EQUAL)) \
    X(gt, MODE(IS_GREATER)) X(ge, MODE(IS_GREATER | IS_EQUAL)) X(ls, 0) X(hs, 0) \
    X(equ, 0) X(neu, 0) X(ltu, 0) X(leu, 0) X(gtu, 0) X(geu, 0) X(num, 0) X(nan, 0) \
    X(clamp, MOD_CLAMP) X(wrap, 0) X(l, MODE(FUNNEL_LEFT)) X(r, 0) X(shiftamt, MODE(FIND_SHIFT_AMOUNT)) \
    X(f4e, MODE(PERMUTE_F4E)) X(b4e, MODE(PERMUTE_B4E)) X(rc8, MODE(PERMUTE_RC8)) X(ecl, MODE(PERMUTE_ECL)) \
    X(ecr, MODE(PERMUTE_ECR)) X(rc16, MODE(PERMUTE_RC16)) \
    X(finite, MODE(CLASS_ZERO | CLASS_SUBNORMAL | CLASS_NORMAL)) X(infinite, MODE(CLASS_INFINITE)) \
    X(number, MODE(CLASS_ZERO | CLASS_SUBNORMAL | CLASS_NORMAL | CLASS_INFINITE)) X(notanumber, MODE(CLASS_NAN)) \
    X(normal, MODE(CLASS_ZERO | CLASS_NORMAL)) X(subnormal, MODE(CLASS_SUBNORMAL)) \
    X(add, MODE(THEN_ADD)) X(min, MODE(THEN_MIN)) X(max, MODE(THEN_MAX)) \
    X(po, MODE(VMAD_PLUS_ONE)) X(shr7, MODE(VMAD_SHIFT_7)) X(shr15, MODE(VMAD_SHIFT_15))

typedef enum {
#define X(name, ...) MNEMONIC_##name,
    MNEMONICS(X)
#undef X
    MNEMONIC_COUNT
} Mnemonic;

typedef enum {
#define X(name, ...) WORD_##name,
    WORDS(X)
#undef X
    WORD_COUNT
} Word;
// clang-format on
