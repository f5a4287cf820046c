#include "frontend/ptx/arithmetic/rows.h"

#include "frontend/ptx/arithmetic/recipes.h"
#include "sim/isa/lane/lane.h"

#define VECTOR(id, text, row_unit, row_flags, ...) {.spellings = (text), .unit = (row_unit), .flags = (row_flags)},
#define LANE(fn, row_unit, text) {.spellings = (text), .lane = (fn), .unit = (row_unit)},
#define RECIPE(fn, text) {.spellings = (text), .recipe = (fn)},

#define ROUNDED "{rn,rz,rm,rp}"
#define MAYBE_ROUNDED "{rn,rz,rm,rp,}"
#define TO_INTEGER "{rni,rzi,rmi,rpi}"
#define INT32 "{s32,u32}"
#define INT_32_64 "{s32,u32,s64,u64}"
#define INTEGERS "{s8,u8,s16,u16,s32,u32,s64,u64}"
#define F16S "{f16,f16x2}"
#define BF16S "{bf16,bf16x2}"
#define VIDEO_TYPES INT32 "." INT32 "." INT32
#define ORDERED "eq,ne,lt,le,gt,ge"
#define FLOAT_TEST "{" ORDERED ",equ,neu,ltu,leu,gtu,geu,num,nan}.{and,or,xor,}"

/* `name` on every float type. */
#define BASIC_FLOAT(name) \
    name "." MAYBE_ROUNDED ".{ftz,}.{sat,}.f32 " name "." MAYBE_ROUNDED ".f64 " name ".{rn,}.{ftz,}.{sat,}." F16S
#define IEEE_FLOAT(name) name "." ROUNDED ".{ftz,}.f32 " name "." ROUNDED ".f64"
#define FLOAT_EXTREME(name)                                                                                         \
    name ".{ftz,}.{NaN,}.{f32,f16,f16x2} " name ".{ftz,}.{NaN,}.xorsign.abs.{f32,f16,f16x2} " name ".{NaN,}." BF16S \
         " " name ".{NaN,}.xorsign.abs." BF16S

/* `name` comparing integers, with `results` before their type. */
#define INTEGER_TESTS(name, results)                                                                    \
    name ".{eq,ne}.{and,or,xor,}" results ".{b16,b32,b64} " name ".{" ORDERED "}.{and,or,xor,}" results \
         ".{s16,s32,s64,u16,u32,u64} "
#define UNSIGNED_TESTS(name, results) name ".{lo,ls,hi,hs}.{and,or,xor,}" results ".{u16,u32,u64} "

/* The scalar video forms left out are those for which ptxas's code does not compute what the PTX manual says. */
#define SCALAR_VIDEO(name) name "." VIDEO_TYPES ".{add,} " name ".s32." INT32 "." INT32 ".sat.{add,min,max,} "
#define BOUNDED_VIDEO(name) name ".s32." INT32 "." INT32 ".{min,max} " name ".u32.u32.u32.{sat,}.{add,min,max,} "
#define SIMD_VIDEO(name) "{" name "2," name "4}." VIDEO_TYPES ".{sat,add,}"
#define SHIFT_VIDEO(name) name "." INT32 "." INT32 ".u32.{clamp,wrap}.{add,}"

// clang-format off
const Row ROWS[] = {
    ALU_ROWS(VECTOR, VECTOR, VECTOR)

    LANE(integer_add,      UNIT_INT, "add.sat.s32 add.{s16x2,u16x2}")
    LANE(integer_sub,      UNIT_INT, "sub.sat.s32")
    LANE(integer_abs,      UNIT_INT, "abs.s64")
    LANE(integer_min,      UNIT_INT, "min.{s16x2,u16x2} min.relu.{s32,s16x2}")
    LANE(integer_max,      UNIT_INT, "max.{s16x2,u16x2} max.relu.{s32,s16x2}")
    LANE(integer_div,      UNIT_INT, "div.{s64,u64}")
    LANE(integer_rem,      UNIT_INT, "rem.{s64,u64}")
    LANE(integer_mul_high, UNIT_INT, "mul.hi.{s16,u16}")
    LANE(integer_mul24,    UNIT_INT, "mul24.{hi,lo}." INT32)
    LANE(integer_sad,      UNIT_INT, "sad.{s16,u16,s32,u32,s64,u64}")
    LANE(integer_dp4a,     UNIT_INT, "dp4a." INT32 "." INT32)
    LANE(integer_dp2a,     UNIT_INT, "dp2a.{hi,lo}." INT32 "." INT32)
    RECIPE(add_with_carry,           "{add,sub}.cc." INT_32_64 " {addc,subc}.{cc,}." INT_32_64)
    RECIPE(multiply_then_add,        "mad.{hi,lo}.{s16,u16,s32,u32,s64,u64} mad.wide." INT32 " mad24.{hi,lo}." INT32
                                     " {mad,mad24}.hi.sat.s32 mad.{hi,lo}.cc." INT_32_64 " madc.{hi,lo}.{cc,}." INT_32_64)

    LANE(bits_cnot,    UNIT_INT, "cnot.{b16,b32,b64}")
    LANE(bits_popc,    UNIT_INT, "popc.b64")
    LANE(bits_clz,     UNIT_INT, "clz.b64")
    LANE(bits_brev,    UNIT_INT, "brev.b64")
    LANE(bits_find,    UNIT_INT, "bfind.{shiftamt,}." INT_32_64)
    LANE(bits_fns,     UNIT_INT, "fns.b32")
    LANE(bits_funnel,  UNIT_INT, "shf.{l,r}.clamp.b32")
    LANE(bits_permute, UNIT_INT, "prmt.b32.{f4e,b4e,rc8,ecl,ecr,rc16}")
    RECIPE(apply_truth_table,    "lop3.{and,or,}.b32")
    RECIPE(extract_field,        "bfe." INT_32_64)
    RECIPE(insert_field,         "bfi.{b32,b64}")
    RECIPE(extend_field,         "szext.{clamp,wrap}." INT32)
    RECIPE(make_mask,            "bmsk.{clamp,wrap}.b32")

    RECIPE(set_predicates, INTEGER_TESTS("setp", "") UNSIGNED_TESTS("setp", "")
                           "setp." FLOAT_TEST ".{ftz,}.{f32,f16,f16x2} setp." FLOAT_TEST ".{f64,bf16,bf16x2}")
    RECIPE(set_value,      INTEGER_TESTS("set", ".{u32,s32,f32,f16,bf16}") UNSIGNED_TESTS("set", ".{u32,s32,f32,f16,bf16}")
                           "set." FLOAT_TEST ".{ftz,}.{u32,s32,f32,f16}.f32 set." FLOAT_TEST ".{u32,s32,f32,f16}.f64 "
                           "set." FLOAT_TEST ".bf16.{f16,f32,f64} "
                           "set." FLOAT_TEST ".{ftz,}.{u16,s16,u32,s32,f16}.f16 set." FLOAT_TEST ".{u16,s16,u32,s32,bf16}.bf16 "
                           "set." FLOAT_TEST ".{ftz,}.{u32,s32,f16x2}.f16x2 set." FLOAT_TEST ".{u32,s32,bf16x2}.bf16x2")
    RECIPE(select_by_sign, "slct.{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}.s32 "
                           "slct.{ftz,}.{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}.f32")

    LANE(float_add,      UNIT_F32, BASIC_FLOAT("add"))
    LANE(float_sub,      UNIT_F32, BASIC_FLOAT("sub"))
    LANE(float_mul,      UNIT_F32, BASIC_FLOAT("mul"))
    LANE(float_fma,      UNIT_F32, "{fma,mad}." ROUNDED ".{ftz,}.{sat,}.f32 {fma,mad}." ROUNDED ".f64 "
                                   "fma.rn.{ftz,}.{sat,relu,}." F16S " fma.rn.relu." BF16S)
    LANE(float_div,      UNIT_F32, IEEE_FLOAT("div"))
    LANE(float_rcp,      UNIT_F32, IEEE_FLOAT("rcp") )
    LANE(float_sqrt,     UNIT_F32, IEEE_FLOAT("sqrt"))
    LANE(float_neg,      UNIT_F32, "neg.{ftz,}." F16S " neg." BF16S)
    LANE(float_abs,      UNIT_F32, "abs.{ftz,}." F16S " abs." BF16S)
    LANE(float_min,      UNIT_F32, FLOAT_EXTREME("min"))
    LANE(float_max,      UNIT_F32, FLOAT_EXTREME("max"))
    LANE(float_test,     UNIT_F32, "testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}")

    LANE(half_ex2,              UNIT_SPECIAL, "ex2.approx." F16S " ex2.approx.ftz." BF16S)
    LANE(half_tanh,             UNIT_SPECIAL, "tanh.approx.{f16,f16x2,bf16,bf16x2}")
    LANE(double_rsqrt,          UNIT_SPECIAL, "rsqrt.approx.f64")
    RECIPE(multiply_by_reciprocal,            "div.{approx,full}.{ftz,}.f32")

    LANE(convert_number, UNIT_SPECIAL,
         "cvt.sat.{u8,u16,u32,u64}.{s8,s16,s32,s64} cvt.sat.s8.{u8,s16,u16,s32,u32,s64,u64} cvt.sat.u8.{u16,u32,u64} "
         "cvt.sat.s16.{u16,s32,u32,s64,u64} cvt.sat.u16.{u32,u64} cvt.sat.s32.{u32,s64,u64} cvt.sat.{u32,s64}.u64 "
         "cvt." ROUNDED ".{ftz,}.{sat,}.f32." INTEGERS " cvt." ROUNDED ".{sat,}.{f16,f64}." INTEGERS " "
         "cvt." ROUNDED ".bf16.{s16,u16,s32,u32,s64,u64,f64} "
         "cvt." TO_INTEGER ".{ftz,}.{sat,}." INTEGERS ".f32 cvt." TO_INTEGER ".{sat,}." INTEGERS ".{f16,f64} "
         "cvt." TO_INTEGER ".{s16,u16,s32,u32,s64,u64}.bf16 "
         "cvt.{rni,rzi,rmi,rpi,}.{ftz,}.{sat,}.f32.f32 cvt.{rni,rzi,rmi,rpi,}.{sat,}.f64.f64 "
         "cvt.{rni,rzi,rmi,rpi,}.{sat,}.f16.f16 cvt.{rni,rzi,rmi,rpi,}.bf16.bf16 "
         "cvt.{ftz,}.{sat,}.f64.f32 cvt.{ftz,}.{sat,}.f32.f16 cvt.{sat,}.f64.f16 "
         "cvt." MAYBE_ROUNDED ".ftz.f32.bf16 cvt." MAYBE_ROUNDED ".f64.bf16 "
         "cvt." ROUNDED ".{ftz,}.{sat,}.f32.f64 cvt." ROUNDED ".{ftz,}.{sat,}.f16.f32 cvt." ROUNDED ".{sat,}.f16.f64 "
         "cvt." ROUNDED ".{ftz,}.bf16.f32 cvt." MAYBE_ROUNDED ".bf16.f16 cvt." MAYBE_ROUNDED ".f16.bf16 "
         "cvt.{rn,rz}.{relu,}.{satfinite,}.{f16,f16x2,bf16,bf16x2}.f32 "
         "cvt.rna.{satfinite,}.tf32.f32 cvt.{rn,rz}.{relu,}.tf32.f32 "
         "cvt.rn.satfinite.{relu,}.{e4m3x2,e5m2x2}.{f32,f16x2} cvt.rn.{relu,}.f16x2.{e4m3x2,e5m2x2}")
    LANE(convert_and_pack, UNIT_INT, "cvt.pack.sat.{u16,s16}.s32 cvt.pack.sat.{u8,s8,u4,s4,u2,s2}.s32.b32")

    LANE(video_add,     UNIT_INT, SCALAR_VIDEO("vadd") SIMD_VIDEO("vadd"))
    LANE(video_sub,     UNIT_INT, SCALAR_VIDEO("vsub") "vsub.u32.u32.u32.sat.{add,} " SIMD_VIDEO("vsub"))
    LANE(video_absdiff, UNIT_INT, SCALAR_VIDEO("vabsdiff") BOUNDED_VIDEO("vabsdiff") SIMD_VIDEO("vabsdiff"))
    LANE(video_min,     UNIT_INT, SCALAR_VIDEO("vmin") BOUNDED_VIDEO("vmin") SIMD_VIDEO("vmin"))
    LANE(video_max,     UNIT_INT, SCALAR_VIDEO("vmax") BOUNDED_VIDEO("vmax") SIMD_VIDEO("vmax"))
    LANE(video_average, UNIT_INT, SIMD_VIDEO("vavrg"))
    LANE(video_shl,     UNIT_INT, SHIFT_VIDEO("vshl"))
    LANE(video_shr,     UNIT_INT, SHIFT_VIDEO("vshr"))
    LANE(video_mad,     UNIT_INT, "vmad." VIDEO_TYPES ".{po,}.{sat,}.{shr7,shr15,}")
    LANE(video_set,     UNIT_INT, "vset.u32." INT32 ".{" ORDERED "}.{min,max} "
                                  "{vset,vset2,vset4}." INT32 "." INT32 ".{" ORDERED "}.{add,}")
};
// clang-format on

const u32 ROW_COUNT = COUNT_OF(ROWS);
