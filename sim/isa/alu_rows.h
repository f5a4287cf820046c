/* The instructions that run on vector code. A row says what one lane computes from its sources a, b and c; the
 * engine supplies the loop, the mask and the uniform forms, once for each vector level.
 *
 *   X1(id, spellings, unit, flags, result type, a's type, expression)
 *   X2(id, spellings, unit, flags, result type, a's type, b's type, expression)
 *   X3(id, spellings, unit, flags, result type, a's type, b's type, c's type, expression)
 *
 * Types are pred, u32, s32, f32, u64, s64 and f64. Inactive lanes are computed too, so an expression must be defined
 * for all values. The engine turns an f32 result that is NaN into the GPU's one NaN wherever its bits can show, and
 * takes it that an f32 source's NaN payload never matters: rows that keep a payload use u32. Functions that
 * expressions call come from alu_math.h.
 *
 * The spellings are the PTX instructions that the row serves, in the syntax of frontend/ptx/arithmetic/form.h. A row
 * with none is a step in the lowering of others. */
#pragma once

enum {
    ROW_PLAIN = 0,
    ROW_COMMUTES = 1, /* a and b may swap */
    ROW_NARROW = 2,   /* 8- and 16-bit integer sources need no extending first */
    ROW_FLUSHES = 4,  /* with .ftz, the sources need no flushing first */
};

#define ANY_INT_TO_32 "{s32,u32,s16,u16,s8,u8}"

// clang-format off
#define ALU_ROWS(X1, X2, X3) \
    LOGIC_ROWS(X1, X2, X3) INTEGER_ROWS(X1, X2, X3) BIT_ROWS(X1, X2, X3) COMPARE_ROWS(X1, X2, X3) \
    FLOAT_ROWS(X1, X2, X3) HALF_ROWS(X1, X2, X3) SPECIAL_ROWS(X1, X2, X3) CONVERT_ROWS(X1, X2, X3)

#define LOGIC_ROWS(X1, X2, X3) \
    X1(mov_pred,  "mov.pred",      UNIT_INT, ROW_PLAIN,                 pred, pred,       a) \
    X1(not_pred,  "not.pred",      UNIT_INT, ROW_PLAIN,                 pred, pred,       !a) \
    X2(and_pred,  "and.pred",      UNIT_INT, ROW_COMMUTES,              pred, pred, pred, a & b) \
    X2(or_pred,   "or.pred",       UNIT_INT, ROW_COMMUTES,              pred, pred, pred, a | b) \
    X2(xor_pred,  "xor.pred",      UNIT_INT, ROW_COMMUTES,              pred, pred, pred, a ^ b) \
    X1(not_b32,   "not.{b32,b16}", UNIT_INT, ROW_NARROW,                u32, u32,         ~a) \
    X2(and_b32,   "and.{b32,b16}", UNIT_INT, ROW_NARROW | ROW_COMMUTES, u32, u32, u32,    a & b) \
    X2(or_b32,    "or.{b32,b16}",  UNIT_INT, ROW_NARROW | ROW_COMMUTES, u32, u32, u32,    a | b) \
    X2(xor_b32,   "xor.{b32,b16}", UNIT_INT, ROW_NARROW | ROW_COMMUTES, u32, u32, u32,    a ^ b) \
    X1(not_b64,   "not.b64",       UNIT_INT, ROW_PLAIN,                 u64, u64,         ~a) \
    X2(and_b64,   "and.b64",       UNIT_INT, ROW_COMMUTES,              u64, u64, u64,    a & b) \
    X2(or_b64,    "or.b64",        UNIT_INT, ROW_COMMUTES,              u64, u64, u64,    a | b) \
    X2(xor_b64,   "xor.b64",       UNIT_INT, ROW_COMMUTES,              u64, u64, u64,    a ^ b) \
    X1(mov_b32,   "mov.{b32,u32,s32,f32,b16,u16,s16} cvt.f32.f32 cvt." ANY_INT_TO_32 ".{s32,u32} " \
                  "cvt.{s16,u16,s8,u8}.{s16,u16} cvt.{s8,u8}.{s8,u8}", UNIT_INT, ROW_NARROW, u32, u32, a) \
    X1(mov_b64,   "mov.{b64,u64,s64,f64} cvt.f64.f64 cvt.{s64,u64}.{s64,u64}", UNIT_INT, ROW_PLAIN, u64, u64, a) \
    X3(selp_b32,  "selp.{b32,u32,s32,f32,b16,u16,s16}", UNIT_INT, ROW_NARROW, u32, u32, u32, pred, c ? a : b) \
    X3(selp_b64,  "selp.{b64,u64,s64,f64}",             UNIT_INT, ROW_PLAIN,  u64, u64, u64, pred, c ? a : b)

#define INTEGER_ROWS(X1, X2, X3) \
    X2(add_b32,      "add.{s32,u32,s16,u16}", UNIT_INT, ROW_NARROW | ROW_COMMUTES, u32, u32, u32, a + b) \
    X2(sub_b32,      "sub.{s32,u32,s16,u16}", UNIT_INT, ROW_NARROW,   u32, u32, u32,      a - b) \
    X1(neg_s32,      "neg.{s32,s16}",         UNIT_INT, ROW_NARROW,   u32, u32,           -a) \
    X1(abs_s32,      "abs.{s32,s16}",         UNIT_INT, ROW_PLAIN,    u32, s32,           a < 0 ? -(u32)a : (u32)a) \
    X2(mul_lo_b32,   "mul.lo.{s32,u32,s16,u16} mul.wide.{s16,u16}", \
                                 UNIT_INT, ROW_NARROW | ROW_COMMUTES, u32, u32, u32,      a * b) \
    X3(mad_lo_b32,   "mad.lo.{s32,u32,s16,u16} mad.wide.{s16,u16}", \
                                 UNIT_INT, ROW_NARROW | ROW_COMMUTES, u32, u32, u32, u32, a * b + c) \
    X2(mul_hi_s32,   "mul.hi.s32",            UNIT_INT, ROW_COMMUTES, s32, s32, s32,      (s32)((s64)a * b >> 32)) \
    X2(mul_hi_u32,   "mul.hi.u32",            UNIT_INT, ROW_COMMUTES, u32, u32, u32,      (u32)((u64)a * b >> 32)) \
    X2(mul_wide_s32, "mul.wide.s32",          UNIT_INT, ROW_COMMUTES, s64, s32, s32,      (s64)a * b) \
    X2(mul_wide_u32, "mul.wide.u32",          UNIT_INT, ROW_COMMUTES, u64, u32, u32,      (u64)a * b) \
    X2(div_s32,      "div.{s32,s16}",         UNIT_INT, ROW_PLAIN,    u32, s32, s32,      quotient_s32(a, b)) \
    X2(div_u32,      "div.{u32,u16}",         UNIT_INT, ROW_PLAIN,    u32, u32, u32,      quotient_u32(a, b)) \
    X2(rem_s32,      "rem.{s32,s16}",         UNIT_INT, ROW_PLAIN,    u32, s32, s32,      remainder_s32(a, b)) \
    X2(rem_u32,      "rem.{u32,u16}",         UNIT_INT, ROW_PLAIN,    u32, u32, u32,      remainder_u32(a, b)) \
    X2(min_s32,      "min.{s32,s16}",         UNIT_INT, ROW_COMMUTES, s32, s32, s32,      MIN(a, b)) \
    X2(min_u32,      "min.{u32,u16}",         UNIT_INT, ROW_COMMUTES, u32, u32, u32,      MIN(a, b)) \
    X2(max_s32,      "max.{s32,s16}",         UNIT_INT, ROW_COMMUTES, s32, s32, s32,      MAX(a, b)) \
    X2(max_u32,      "max.{u32,u16}",         UNIT_INT, ROW_COMMUTES, u32, u32, u32,      MAX(a, b)) \
    X3(dp4a_s32,     "dp4a.s32.s32",          UNIT_INT, ROW_COMMUTES, u32, u32, u32, u32, dot_signed_bytes(a, b) + c) \
    X3(carry_b32,    NULL,                    UNIT_INT, ROW_COMMUTES, u32, u32, u32, u32, CARRY_OUT(a, b, c)) \
    X2(add_b64,      "add.{s64,u64}",         UNIT_INT, ROW_COMMUTES, u64, u64, u64,      a + b) \
    X2(sub_b64,      "sub.{s64,u64}",         UNIT_INT, ROW_PLAIN,    u64, u64, u64,      a - b) \
    X1(neg_s64,      "neg.s64",               UNIT_INT, ROW_PLAIN,    u64, u64,           -a) \
    X2(mul_lo_b64,   "mul.lo.{s64,u64}",      UNIT_INT, ROW_COMMUTES, u64, u64, u64,      a * b) \
    X2(mul_hi_s64,   "mul.hi.s64",            UNIT_INT, ROW_COMMUTES, u64, u64, u64,      signed_high_product(a, b)) \
    X2(mul_hi_u64,   "mul.hi.u64",            UNIT_INT, ROW_COMMUTES, u64, u64, u64,      high_product(a, b)) \
    X2(min_s64,      "min.s64",               UNIT_INT, ROW_COMMUTES, s64, s64, s64,      MIN(a, b)) \
    X2(min_u64,      "min.u64",               UNIT_INT, ROW_COMMUTES, u64, u64, u64,      MIN(a, b)) \
    X2(max_s64,      "max.s64",               UNIT_INT, ROW_COMMUTES, s64, s64, s64,      MAX(a, b)) \
    X2(max_u64,      "max.u64",               UNIT_INT, ROW_COMMUTES, u64, u64, u64,      MAX(a, b)) \
    X3(carry_b64,    NULL,                    UNIT_INT, ROW_COMMUTES, u32, u64, u64, u64, CARRY_OUT(a, b, c))

#define BIT_ROWS(X1, X2, X3) \
    X2(shl_b32,   "shl.{b32,b16}",         UNIT_INT, ROW_NARROW, u32, u32, u32,      b < 32 ? a << (b & 31) : 0) \
    X2(shr_u32,   "shr.{u32,b32,u16,b16}", UNIT_INT, ROW_PLAIN,  u32, u32, u32,      b < 32 ? a >> (b & 31) : 0) \
    X2(shr_s32,   "shr.{s32,s16}",         UNIT_INT, ROW_PLAIN,  s32, s32, u32,      a >> MIN(b, 31)) \
    X2(shl_b64,   "shl.b64",               UNIT_INT, ROW_PLAIN,  u64, u64, u32,      b < 64 ? a << (b & 63) : 0) \
    X2(shr_u64,   "shr.{u64,b64}",         UNIT_INT, ROW_PLAIN,  u64, u64, u32,      b < 64 ? a >> (b & 63) : 0) \
    X2(shr_s64,   "shr.s64",               UNIT_INT, ROW_PLAIN,  u64, u64, u32,      shift_in_sign(a, MIN(b, 63))) \
    X3(shf_left,  "shf.l.wrap.b32",        UNIT_INT, ROW_PLAIN,  u32, u32, u32, u32, funnel_left(a, b, c & 31)) \
    X3(shf_right, "shf.r.wrap.b32",        UNIT_INT, ROW_PLAIN,  u32, u32, u32, u32, funnel_right(a, b, c & 31)) \
    X3(prmt_b32,  "prmt.b32",              UNIT_INT, ROW_PLAIN,  u32, u32, u32, u32, permute_bytes(a, b, c)) \
    X1(popc_b32,  "popc.b32",              UNIT_INT, ROW_PLAIN,  u32, u32,           count_ones(a)) \
    X1(clz_b32,   "clz.b32",               UNIT_INT, ROW_PLAIN,  u32, u32,           count_leading_zeros(a)) \
    X1(bfind_b32, "bfind.shiftamt.u32",    UNIT_INT, ROW_PLAIN,  u32, u32,           count_leading_zeros(a) | -(a == 0)) \
    X1(brev_b32,  "brev.b32",              UNIT_INT, ROW_PLAIN,  u32, u32,           reverse_bits(a)) \
    X1(high_b32,  NULL,                    UNIT_INT, ROW_PLAIN,  u32, u64,           (u32)(a >> 32)) \
    X2(pack_b64,  NULL,                    UNIT_INT, ROW_PLAIN,  u64, u32, u32,      a | (u64)b << 32) \
    X2(pack_b32,  NULL,                    UNIT_INT, ROW_PLAIN,  u32, u32, u32,      pack_halves(a, b))

#define COMPARE_ROWS(X1, X2, X3) \
    X2(setp_eq_b32, "setp.eq.{b32,u32,s32,b16,u16,s16}",     UNIT_INT, ROW_COMMUTES, pred, u32, u32, a == b) \
    X2(setp_ne_b32, "setp.ne.{b32,u32,s32,b16,u16,s16}",     UNIT_INT, ROW_COMMUTES, pred, u32, u32, a != b) \
    X2(setp_lt_s32, "setp.lt.{s32,s16} ~setp.gt.{s32,s16}",  UNIT_INT, ROW_PLAIN,    pred, s32, s32, a < b) \
    X2(setp_le_s32, "setp.le.{s32,s16} ~setp.ge.{s32,s16}",  UNIT_INT, ROW_PLAIN,    pred, s32, s32, a <= b) \
    X2(setp_lt_u32, "setp.{lt,lo}.{u32,u16} ~setp.{gt,hi}.{u32,u16}", UNIT_INT, ROW_PLAIN, pred, u32, u32, a < b) \
    X2(setp_le_u32, "setp.{le,ls}.{u32,u16} ~setp.{ge,hs}.{u32,u16}", UNIT_INT, ROW_PLAIN, pred, u32, u32, a <= b) \
    X2(setp_eq_b64, "setp.eq.{b64,u64,s64}",                 UNIT_INT, ROW_COMMUTES, pred, u64, u64, a == b) \
    X2(setp_ne_b64, "setp.ne.{b64,u64,s64}",                 UNIT_INT, ROW_COMMUTES, pred, u64, u64, a != b) \
    X2(setp_lt_s64, "setp.lt.s64 ~setp.gt.s64",              UNIT_INT, ROW_PLAIN,    pred, s64, s64, a < b) \
    X2(setp_le_s64, "setp.le.s64 ~setp.ge.s64",              UNIT_INT, ROW_PLAIN,    pred, s64, s64, a <= b) \
    X2(setp_lt_u64, "setp.{lt,lo}.u64 ~setp.{gt,hi}.u64",    UNIT_INT, ROW_PLAIN,    pred, u64, u64, a < b) \
    X2(setp_le_u64, "setp.{le,ls}.u64 ~setp.{ge,hs}.u64",    UNIT_INT, ROW_PLAIN,    pred, u64, u64, a <= b) \
    FLOAT_COMPARE_ROWS(X2, f32, "{ftz,}.f32", UNIT_F32) \
    FLOAT_COMPARE_ROWS(X2, f64, "f64", UNIT_F64)

#define FLOAT_COMPARE_ROWS(X2, T, TYPE, UNIT) \
    X2(setp_eq_##T,  "setp.eq." TYPE,                     UNIT, ROW_COMMUTES, pred, T, T, a == b) \
    X2(setp_neu_##T, "setp.neu." TYPE,                    UNIT, ROW_COMMUTES, pred, T, T, a != b) \
    X2(setp_lt_##T,  "setp.lt." TYPE " ~setp.gt." TYPE,   UNIT, ROW_PLAIN,    pred, T, T, a < b) \
    X2(setp_le_##T,  "setp.le." TYPE " ~setp.ge." TYPE,   UNIT, ROW_PLAIN,    pred, T, T, a <= b) \
    X2(setp_ltu_##T, "setp.ltu." TYPE " ~setp.gtu." TYPE, UNIT, ROW_PLAIN,    pred, T, T, !(a >= b)) \
    X2(setp_leu_##T, "setp.leu." TYPE " ~setp.geu." TYPE, UNIT, ROW_PLAIN,    pred, T, T, !(a > b)) \
    X2(setp_ne_##T,  "setp.ne." TYPE " !setp.equ." TYPE,  UNIT, ROW_COMMUTES, pred, T, T, (a < b) | (a > b)) \
    X2(setp_nan_##T, "setp.nan." TYPE " !setp.num." TYPE, UNIT, ROW_COMMUTES, pred, T, T, isunordered(a, b))

/* fms is a * b - c and fnma is c - a * b; only fusion makes them. Which of two NaNs an f64 result keeps depends on
 * their order, so those rows don't commute. */
#define FLOAT_ROWS(X1, X2, X3) \
    X2(add_f32,      "add.{rn,}.f32",    UNIT_F32, ROW_COMMUTES, f32, f32, f32,      a + b) \
    X2(sub_f32,      "sub.{rn,}.f32",    UNIT_F32, ROW_PLAIN,    f32, f32, f32,      a - b) \
    X2(mul_f32,      "mul.{rn,}.f32",    UNIT_F32, ROW_COMMUTES, f32, f32, f32,      a * b) \
    X3(fma_f32,      "{fma,mad}.rn.f32", UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32, fmaf(a, b, c)) \
    X3(fms_f32,      NULL,               UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32, fmaf(a, b, -c)) \
    X3(fnma_f32,     NULL,               UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32, fmaf(-a, b, c)) \
    X3(fma_rm_f32,   "{fma,mad}.rm.f32", UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32, fma_down(a, b, c)) \
    X2(add_rz_f32,   "add.rz.f32",       UNIT_F32, ROW_COMMUTES, f32, f32, f32,      add_toward_zero(a, b)) \
    X2(div_f32,      "div.rn.f32",       UNIT_F32, ROW_PLAIN,    f32, f32, f32,      a / b) \
    X1(rcp_f32,      "rcp.rn.f32",       UNIT_F32, ROW_PLAIN,    f32, f32,           1 / a) \
    X1(sqrt_f32,     "sqrt.rn.{ftz,}.f32", UNIT_F32, ROW_PLAIN,  f32, f32,           sqrtf(a)) \
    X1(neg_f32,      "neg.f32",          UNIT_F32, ROW_PLAIN,    f32, f32,           -a) \
    X1(abs_f32,      "abs.{ftz,}.f32",   UNIT_F32, ROW_PLAIN,    f32, f32,           fabsf(a)) \
    X2(min_f32,      "min.{ftz,}.f32",   UNIT_F32, ROW_COMMUTES, f32, f32, f32,      smaller_f32(a, b)) \
    X2(max_f32,      "max.{ftz,}.f32",   UNIT_F32, ROW_COMMUTES, f32, f32, f32,      -smaller_f32(-a, -b)) \
    X2(copysign_f32, "copysign.f32",     UNIT_INT, ROW_PLAIN,    u32, u32, u32, (a & SIGN_32) | (b & ~SIGN_32)) \
    X1(flush_f32,    "cvt.ftz.f32.f32",  UNIT_F32, ROW_FLUSHES,  f32, f32,           flush(a)) \
    X1(neg_ftz,      "neg.ftz.f32",      UNIT_F32, ROW_FLUSHES,  f32, f32,           -flush(a)) \
    X2(add_ftz,  "add.{rn,}.ftz.f32",    UNIT_F32, ROW_FLUSHES | ROW_COMMUTES, f32, f32, f32,      add_flushed(a, b)) \
    X2(sub_ftz,  "sub.{rn,}.ftz.f32",    UNIT_F32, ROW_FLUSHES,                f32, f32, f32,      add_flushed(a, -b)) \
    X2(mul_ftz,  "mul.{rn,}.ftz.f32",    UNIT_F32, ROW_FLUSHES | ROW_COMMUTES, f32, f32, f32,      mul_flushed(a, b)) \
    X3(fma_ftz,  "{fma,mad}.rn.ftz.f32", UNIT_F32, ROW_FLUSHES | ROW_COMMUTES, f32, f32, f32, f32, fma_flushed(a, b, c)) \
    X3(fms_ftz,  NULL,                   UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32, fma_flushed(a, b, -c)) \
    X3(fnma_ftz, NULL,                   UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32, fma_flushed(-a, b, c)) \
    X2(add_f64,  "add.{rn,}.f64",        UNIT_F64, ROW_PLAIN,    f64, f64, f64,      unless_nan(a, b) + b) \
    X2(sub_f64,  "sub.{rn,}.f64",        UNIT_F64, ROW_PLAIN,    f64, f64, f64,      unless_nan(a, b) - b) \
    X2(mul_f64,  "mul.{rn,}.f64",        UNIT_F64, ROW_PLAIN,    f64, f64, f64,      unless_nan(a, b) * b) \
    X3(fma_f64,  "{fma,mad}.rn.f64",     UNIT_F64, ROW_PLAIN,    f64, f64, f64, f64, fma_ordered(a, b, c)) \
    X3(fms_f64,  NULL,                   UNIT_F64, ROW_PLAIN,    f64, f64, f64, f64, fma_ordered(a, b, negate(c))) \
    X3(fnma_f64, NULL,                   UNIT_F64, ROW_PLAIN,    f64, f64, f64, f64, fma_ordered(negate(a), b, c)) \
    X2(div_f64,  "div.rn.f64",           UNIT_F64, ROW_PLAIN,    f64, f64, f64,      a / unless_nan(b, a)) \
    X1(rcp_f64,  "rcp.rn.f64",           UNIT_F64, ROW_PLAIN,    f64, f64,           1 / a) \
    X1(sqrt_f64, "sqrt.rn.f64",          UNIT_F64, ROW_PLAIN,    f64, f64,           sqrt(a)) \
    X1(neg_f64,  "neg.f64",              UNIT_F64, ROW_PLAIN,    f64, f64,           unless_own_nan(-a, a)) \
    X1(abs_f64,  "abs.f64",              UNIT_F64, ROW_PLAIN,    f64, f64,           unless_own_nan(fabs(a), a)) \
    X2(copysign_f64, "copysign.f64",     UNIT_INT, ROW_PLAIN,    u64, u64, u64, (a & SIGN_64) | (b & ~SIGN_64)) \
    X2(min_f64,  "min.f64",              UNIT_F64, ROW_PLAIN,    f64, f64, f64,      extreme_f64(a, b, false)) \
    X2(max_f64,  "max.f64",              UNIT_F64, ROW_PLAIN,    f64, f64, f64,      extreme_f64(a, b, true))

/* A single 16-bit float runs as a pair whose upper half means nothing. */
#define HALF_ROWS(X1, X2, X3) \
    X2(add_f16,  "add.{rn,}.{f16,f16x2}",   UNIT_F16, ROW_COMMUTES, u32, u32, u32,      ON_HALVES(f16, add, a, b, 0)) \
    X2(sub_f16,  "sub.{rn,}.{f16,f16x2}",   UNIT_F16, ROW_PLAIN,    u32, u32, u32,      ON_HALVES(f16, sub, a, b, 0)) \
    X2(mul_f16,  "mul.{rn,}.{f16,f16x2}",   UNIT_F16, ROW_COMMUTES, u32, u32, u32,      ON_HALVES(f16, mul, a, b, 0)) \
    X3(fma_f16,  "fma.rn.{f16,f16x2}",      UNIT_F16, ROW_COMMUTES, u32, u32, u32, u32, ON_HALVES(f16, fma, a, b, c)) \
    X2(max_f16,  "max.{f16,f16x2}",         UNIT_F16, ROW_COMMUTES, u32, u32, u32,      ON_HALVES(f16, max, a, b, 0)) \
    X2(add_bf16, "add.{rn,}.{bf16,bf16x2}", UNIT_F16, ROW_COMMUTES, u32, u32, u32,      ON_HALVES(bf16, add, a, b, 0)) \
    X2(sub_bf16, "sub.{rn,}.{bf16,bf16x2}", UNIT_F16, ROW_PLAIN,    u32, u32, u32,      ON_HALVES(bf16, sub, a, b, 0)) \
    X2(mul_bf16, "mul.{rn,}.{bf16,bf16x2}", UNIT_F16, ROW_COMMUTES, u32, u32, u32,      ON_HALVES(bf16, mul, a, b, 0)) \
    X3(fma_bf16, "fma.rn.{bf16,bf16x2}",    UNIT_F16, ROW_COMMUTES, u32, u32, u32, u32, ON_HALVES(bf16, wide_fma, a, b, c))

#define SPECIAL_ROWS(X1, X2, X3) \
    X1(rcp_sfu,      "rcp.approx.ftz.f32",    UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_rcp(a)) \
    X1(rsqrt_sfu,    "rsqrt.approx.ftz.f32",  UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_rsqrt(a)) \
    X1(sqrt_sfu,     "sqrt.approx.ftz.f32",   UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_sqrt(a)) \
    X1(ex2_sfu,      "ex2.approx.ftz.f32",    UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_ex2(a)) \
    X1(lg2_sfu,      "lg2.approx.ftz.f32",    UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_lg2(a)) \
    X1(sin_sfu,      "sin.approx.{ftz,}.f32", UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_sine(to_turns(a), false)) \
    X1(cos_sfu,      "cos.approx.{ftz,}.f32", UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_sine(to_turns(a), true)) \
    X1(tanh_sfu,     "tanh.approx.f32",       UNIT_SPECIAL, ROW_FLUSHES, f32, f32, sfu_tanh(a)) \
    X1(rcp_scaled,   "rcp.approx.f32",        UNIT_SPECIAL, ROW_FLUSHES, f32, f32, scaled_rcp(a)) \
    X1(rsqrt_scaled, "rsqrt.approx.f32",      UNIT_SPECIAL, ROW_FLUSHES, f32, f32, scaled_rsqrt(a)) \
    X1(sqrt_scaled,  "sqrt.approx.f32",       UNIT_SPECIAL, ROW_FLUSHES, f32, f32, scaled_sqrt(a)) \
    X1(ex2_scaled,   "ex2.approx.f32",        UNIT_SPECIAL, ROW_FLUSHES, f32, f32, scaled_ex2(a)) \
    X1(lg2_scaled,   "lg2.approx.f32",        UNIT_SPECIAL, ROW_FLUSHES, f32, f32, scaled_lg2(a)) \
    X1(rcp_upper,    "rcp.approx.ftz.f64",    UNIT_SPECIAL, ROW_FLUSHES, u64, u64, (u64)upper_rcp(a >> 32) << 32) \
    X1(rsqrt_upper,  "rsqrt.approx.ftz.f64",  UNIT_SPECIAL, ROW_FLUSHES, u64, u64, (u64)upper_rsqrt(a >> 32) << 32) \
    X3(range_scale,  NULL,                    UNIT_F32, ROW_PLAIN, f32, f32, f32, f32, scale_for(a, b, c))

#define CONVERT_ROWS(X1, X2, X3) \
    X1(extend_s8,   "cvt.{s32,u32,s16,u16}.s8",      UNIT_INT, ROW_NARROW, s32, u32, (s32)(a << 24) >> 24) \
    X1(extend_u8,   "cvt.{s32,u32,s16,u16}.u8",      UNIT_INT, ROW_NARROW, u32, u32, a & 0xff) \
    X1(extend_s16,  "cvt.{s32,u32}.s16",             UNIT_INT, ROW_NARROW, s32, u32, (s32)(a << 16) >> 16) \
    X1(extend_u16,  "cvt.{s32,u32}.u16",             UNIT_INT, ROW_NARROW, u32, u32, a & 0xffff) \
    X1(cvt_s64_s32, "cvt.{s64,u64}.{s32,s16,s8}",    UNIT_INT, ROW_PLAIN,  s64, s32, a) \
    X1(cvt_u64_u32, "cvt.{s64,u64}.{u32,u16,u8}",    UNIT_INT, ROW_PLAIN,  u64, u32, a) \
    X1(low_b32,     "cvt." ANY_INT_TO_32 ".{s64,u64}", UNIT_INT, ROW_PLAIN, u32, u64, (u32)a) \
    X1(cvt_f32_s32, "cvt.rn.{ftz,}.f32.{s32,s16,s8,u16,u8}", UNIT_F32, ROW_PLAIN, f32, s32, (f32)a) \
    X1(cvt_f32_u32, "cvt.rn.f32.u32",                UNIT_F32, ROW_PLAIN,  f32, u32, (f32)a) \
    X1(cvt_f32_s64, "cvt.rn.f32.s64",                UNIT_F32, ROW_PLAIN,  f32, s64, (f32)a) \
    X1(cvt_f32_u64, "cvt.rn.f32.u64",                UNIT_F32, ROW_PLAIN,  f32, u64, (f32)a) \
    X1(cvt_f64_s32, "cvt.rn.f64.{s32,s16,s8,u16,u8}", UNIT_F64, ROW_PLAIN, f64, s32, a) \
    X1(cvt_f64_u32, "cvt.rn.f64.u32",                UNIT_F64, ROW_PLAIN,  f64, u32, u32_to_f64(a)) \
    X1(cvt_f64_s64, "cvt.rn.f64.s64",                UNIT_F64, ROW_PLAIN,  f64, s64, (f64)a) \
    X1(cvt_f64_u64, "cvt.rn.f64.u64",                UNIT_F64, ROW_PLAIN,  f64, u64, (f64)a) \
    X1(cvt_s32_f32, "cvt.rzi.{ftz,}.s32.f32",        UNIT_F32, ROW_FLUSHES, s32, f32, f32_to_s32(a)) \
    X1(rni_s32_f32, "cvt.rni.{ftz,}.s32.f32",        UNIT_F32, ROW_FLUSHES, s32, f32, f32_to_s32(rintf(a))) \
    X1(cvt_u32_f32, "cvt.rzi.{ftz,}.u32.f32",        UNIT_F32, ROW_FLUSHES, u32, f32, f32_to_u32(a)) \
    X1(cvt_s32_f64, "cvt.rzi.s32.f64",               UNIT_F64, ROW_PLAIN,  s32, f64, f64_to_s32(a)) \
    X1(rni_s32_f64, "cvt.rni.s32.f64",               UNIT_F64, ROW_PLAIN,  s32, f64, f64_to_s32(rint(a))) \
    X1(cvt_f64_f32, "cvt.{ftz,}.f64.f32",            UNIT_F64, ROW_PLAIN,  f64, u32, as_f32(a)) \
    X1(cvt_f32_f64, "cvt.rn.f32.f64",                UNIT_F64, ROW_PLAIN,  u32, f64, f32_bits((f32)a)) \
    X1(nearest_f32, "cvt.rni.{ftz,}.f32.f32",        UNIT_F32, ROW_FLUSHES, f32, f32, rintf(a)) \
    X1(trunc_f32,   "cvt.rzi.{ftz,}.f32.f32",        UNIT_F32, ROW_FLUSHES, f32, f32, truncf(a)) \
    X1(floor_f32,   "cvt.rmi.{ftz,}.f32.f32",        UNIT_F32, ROW_PLAIN,  f32, f32, floorf(a)) \
    X1(ceil_f32,    "cvt.rpi.{ftz,}.f32.f32",        UNIT_F32, ROW_PLAIN,  f32, f32, ceilf(a)) \
    X1(nearest_f64, "cvt.rni.f64.f64",               UNIT_F64, ROW_PLAIN,  f64, f64, unless_own_nan(rint(a), a)) \
    X1(trunc_f64,   "cvt.rzi.f64.f64",               UNIT_F64, ROW_PLAIN,  f64, f64, unless_own_nan(trunc(a), a)) \
    X1(floor_f64,   "cvt.rmi.f64.f64",               UNIT_F64, ROW_PLAIN,  f64, f64, unless_own_nan(floor(a), a)) \
    X1(sat_f32,     "cvt.{ftz,}.sat.f32.f32",        UNIT_F32, ROW_PLAIN,  f32, f32, a > 0 ? MIN(a, 1) : 0) \
    X1(cvt_f32_f16, "cvt.{ftz,}.f32.f16",            UNIT_F16, ROW_PLAIN,  f32, u32, f16_to_f32(a)) \
    X1(cvt_f16_f32, "cvt.rn.{ftz,}.f16.f32",         UNIT_F16, ROW_FLUSHES, u32, f32, f32_to_f16(a)) \
    X1(cvt_f32_bf16, "cvt.{rn,rz,rm,rp,}.f32.bf16",  UNIT_F16, ROW_PLAIN,  u32, u32, a << 16) \
    X1(cvt_bf16_f32, "cvt.rn.{ftz,}.bf16.f32",       UNIT_F16, ROW_PLAIN,  u32, f32, f32_to_bf16(a)) \
    X2(cvt_f16x2,   "cvt.rn.f16x2.f32",  UNIT_F16, ROW_PLAIN, u32, f32, f32, pack_halves(f32_to_f16(b), f32_to_f16(a))) \
    X2(cvt_bf16x2,  "cvt.rn.bf16x2.f32", UNIT_F16, ROW_PLAIN, u32, f32, f32, pack_halves(f32_to_bf16(b), f32_to_bf16(a)))
// clang-format on
