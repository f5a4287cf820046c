/* The instructions that run on vector code. A row says what one lane computes from its sources a, b and c; the
 * engine supplies the loop, the mask and the uniform forms, once for each vector level.
 *
 *   X1(id, spelling, unit, flags, result type, a's type, expression)
 *   X2(id, spelling, unit, flags, result type, a's type, b's type, expression)
 *   X3(id, spelling, unit, flags, result type, a's type, b's type, c's type, expression)
 *
 * Types are pred, u32, s32, f32, u64, s64 and f64; a 16-bit instruction narrows its sources itself. Inactive lanes
 * are computed too, so an expression must be defined for all values. The engine turns an f32 result that is NaN
 * into the GPU's one NaN wherever its bits can show, and takes it that an f32 source's NaN payload never matters:
 * rows that keep a payload use u32. Functions that expressions call live in alu_math.h. */
#pragma once

enum { ROW_PLAIN = 0, ROW_COMMUTES = 1 /* a and b may swap */ };

// clang-format off
#define ALU_ROWS(X1, X2, X3) \
    X1(mov_pred,     "mov.pred",           UNIT_INT, ROW_PLAIN,    pred, pred,           a) \
    X1(not_pred,     "not.pred",           UNIT_INT, ROW_PLAIN,    pred, pred,           !a) \
    X2(and_pred,     "and.pred",           UNIT_INT, ROW_COMMUTES, pred, pred, pred,     a & b) \
    X2(or_pred,      "or.pred",            UNIT_INT, ROW_COMMUTES, pred, pred, pred,     a | b) \
    X2(xor_pred,     "xor.pred",           UNIT_INT, ROW_COMMUTES, pred, pred, pred,     a ^ b) \
    X1(mov_b32,      "mov.{b32,u32,s32,f32,b16,u16,s16}", UNIT_INT, ROW_PLAIN, u32, u32, a) \
    X1(mov_b64,      "mov.{b64,u64,s64,f64}", UNIT_INT, ROW_PLAIN, u64, u64,             a) \
    X2(add_b32,      "add.{s32,u32,s16,u16}", UNIT_INT, ROW_COMMUTES, u32, u32, u32,     a + b) \
    X2(add_b64,      "add.{s64,u64}",      UNIT_INT, ROW_COMMUTES, u64, u64, u64,        a + b) \
    X2(sub_b32,      "sub.{s32,u32,s16,u16}", UNIT_INT, ROW_PLAIN, u32, u32, u32,        a - b) \
    X2(sub_b64,      "sub.{s64,u64}",      UNIT_INT, ROW_PLAIN,    u64, u64, u64,        a - b) \
    X2(mul_lo_b32,   "mul.lo.{s32,u32,s16,u16}", UNIT_INT, ROW_COMMUTES, u32, u32, u32,  a * b) \
    X3(mad_lo_b32,   "mad.lo.{s32,u32,s16,u16}", UNIT_INT, ROW_COMMUTES, u32, u32, u32, u32, a * b + c) \
    X2(mul_wide_s32, "mul.wide.s32",       UNIT_INT, ROW_COMMUTES, s64, s32, s32,        (s64)a * b) \
    X2(mul_wide_u32, "mul.wide.u32",       UNIT_INT, ROW_COMMUTES, u64, u32, u32,        (u64)a * b) \
    X2(and_b32,      "and.{b32,b16}",      UNIT_INT, ROW_COMMUTES, u32, u32, u32,        a & b) \
    X2(or_b32,       "or.{b32,b16}",       UNIT_INT, ROW_COMMUTES, u32, u32, u32,        a | b) \
    X2(shl_b32,      "shl.{b32,b16}",      UNIT_INT, ROW_PLAIN,    u32, u32, u32,        b < 32 ? a << (b & 31) : 0) \
    X2(shl_b64,      "shl.b64",            UNIT_INT, ROW_PLAIN,    u64, u64, u32,        b < 64 ? a << (b & 63) : 0) \
    X2(shr_u32,      "shr.{u32,b32}",      UNIT_INT, ROW_PLAIN,    u32, u32, u32,        b < 32 ? a >> (b & 31) : 0) \
    X3(selp_b32,     "selp.{b32,u32,s32,f32,b16,u16,s16}", UNIT_INT, ROW_PLAIN, u32, u32, u32, pred, c ? a : b) \
    X3(selp_b64,     "selp.{b64,u64,s64,f64}", UNIT_INT, ROW_PLAIN, u64, u64, u64, pred, c ? a : b) \
    X2(setp_eq_b32,  "setp.eq.{b32,u32,s32}", UNIT_INT, ROW_COMMUTES, pred, u32, u32,    a == b) \
    X2(setp_lt_s32,  "setp.lt.s32",        UNIT_INT, ROW_PLAIN,    pred, s32, s32,       a < b) \
    X2(setp_lt_u64,  "setp.{lt,lo}.u64",   UNIT_INT, ROW_PLAIN,    pred, u64, u64,       a < b) \
    X1(cvt_s64_s32,  "cvt.{s64,u64}.s32",  UNIT_INT, ROW_PLAIN,    s64, s32,             a) \
    X1(cvt_u64_u32,  "cvt.{s64,u64}.u32",  UNIT_INT, ROW_PLAIN,    u64, u32,             a) \
    X1(low_b32,      "cvt.{s32,u32}.{s64,u64}", UNIT_INT, ROW_PLAIN, u32, u64,           (u32)a) \
    X1(high_b32,     NULL,                 UNIT_INT, ROW_PLAIN,    u32, u64,             (u32)(a >> 32)) \
    X2(pack_b64,     NULL,                 UNIT_INT, ROW_PLAIN,    u64, u32, u32,        a | (u64)b << 32) \
    X2(add_f32,      "add{.rn,}.f32",      UNIT_F32, ROW_COMMUTES, f32, f32, f32,        a + b) \
    X2(mul_f32,      "mul{.rn,}.f32",      UNIT_F32, ROW_COMMUTES, f32, f32, f32,        a * b) \
    X3(fma_f32,      "{fma,mad}.rn.f32",   UNIT_F32, ROW_COMMUTES, f32, f32, f32, f32,   fmaf(a, b, c))
// clang-format on
