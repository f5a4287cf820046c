#include "frontend/ptx/syntax/expression.h"

static bool is_float(Constant constant) {
    return type_kind(constant.type) == KIND_FLOAT;
}

static Constant truth(bool value) {
    return (Constant){TYPE_s64, value};
}

typedef union {
    u64 bits;
    u32 narrow_bits;
    f64 value;
    f32 narrow;
} Pun;

static Constant from_f64(f64 value) {
    return (Constant){TYPE_f64, (Pun){.value = value}.bits};
}

static f64 to_f64(Constant constant) {
    switch (constant.type) {
    case TYPE_f64: return (Pun){.bits = constant.bits}.value;
    case TYPE_f32: return (Pun){.narrow_bits = (u32)constant.bits}.narrow;
    case TYPE_s64: return (f64)(s64)constant.bits;
    default: return (f64)constant.bits;
    }
}

bool constant_as(Constant constant, PtxType type, u64 *bits) {
    bool is_bits = type_kind(type) == KIND_BITS;
    if (is_float(constant) && is_bits && type_bits(type) >= 32)
        type = type_bits(type) == 32 ? TYPE_f32 : TYPE_f64;
    if (type == constant.type)
        *bits = constant.bits;
    else if (type == TYPE_f32)
        *bits = (Pun){.narrow = (f32)to_f64(constant)}.narrow_bits;
    else if (type == TYPE_f64)
        *bits = from_f64(to_f64(constant)).bits;
    else if (is_float(constant))
        return false;
    else
        *bits = type == TYPE_pred ? constant.bits != 0 : constant.bits;
    return true;
}

static Constant integral(Lexer *lexer, Constant constant, const char *at) {
    if (is_float(constant))
        lexer_fail(lexer, GS_BAD_INPUT, at, "an integer is needed here, not a floating-point value");
    return constant;
}

static Constant parse_unary(Lexer *lexer);

/* '(' ('.s64' | '.u64') ')' unary | '(' constant ')', after the opening parenthesis */
static Constant parse_parenthesised(Lexer *lexer, const char *at) {
    int cast = accept_one_of(lexer, "s64 u64");
    Constant value = cast < 0 ? parse_constant(lexer) : truth(false);
    expect_mark(lexer, ')');
    return cast < 0 ? value : (Constant){cast ? TYPE_u64 : TYPE_s64, integral(lexer, parse_unary(lexer), at).bits};
}

static Constant negate(Constant value) {
    value.bits = is_float(value) ? value.bits ^ (u64)1 << (type_bits(value.type) - 1) : -value.bits;
    return value;
}

static Constant parse_prefixed(Lexer *lexer) {
    Token token = next_token(lexer);
    const char *at = token.place.at;
    switch (token.kind) {
    case '(': return parse_parenthesised(lexer, at);
    case '+': return parse_unary(lexer);
    case '-': return negate(parse_unary(lexer));
    case '!': return truth(!integral(lexer, parse_unary(lexer), at).bits);
    default: return (Constant){TYPE_u64, ~integral(lexer, parse_unary(lexer), at).bits};
    }
}

/* unary := number | 'WARP_SZ' | ('+' | '-' | '!' | '~') unary | parenthesised */
static Constant parse_unary(Lexer *lexer) {
    Token token = lexer->token;
    Constant value = truth(false);
    if (accept_token(lexer, TOKEN_INTEGER))
        return (Constant){token.is_unsigned ? TYPE_u64 : TYPE_s64, token.bits};
    if (accept_token(lexer, TOKEN_F32) || accept_token(lexer, TOKEN_F64))
        return (Constant){token.kind == TOKEN_F32 ? TYPE_f32 : TYPE_f64, token.bits};
    if (text_is(token.text, "WARP_SZ") && accept_token(lexer, TOKEN_NAME))
        return (Constant){TYPE_s64, WARP_SIZE};
    if (token.kind >= TOKEN_END || !strchr("(+-!~", token.kind)) {
        fail_expected(lexer, "a value");
    } else if (enter_nesting(lexer)) {
        value = parse_prefixed(lexer);
        leave_nesting(lexer);
    }
    return value;
}

/* How tightly a binary operator binds; 0 for any other token. */
static int precedence(int kind) {
    // clang-format off
    switch (kind) {
    case '*': case '/': case '%': return 10;
    case '+': case '-': return 9;
    case TOKEN_SHIFT_LEFT: case TOKEN_SHIFT_RIGHT: return 8;
    case '<': case '>': case TOKEN_AT_MOST: case TOKEN_AT_LEAST: return 7;
    case TOKEN_EQUAL: case TOKEN_UNEQUAL: return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case TOKEN_AND: return 2;
    case TOKEN_OR: return 1;
    default: return 0;
    }
    // clang-format on
}

static Constant apply_to_floats(Lexer *lexer, Token mark, f64 a, f64 b) {
    switch (mark.kind) {
    case '*': return from_f64(a * b);
    case '/': return from_f64(a / b);
    case '+': return from_f64(a + b);
    case '-': return from_f64(a - b);
    case '<': return truth(a < b);
    case '>': return truth(a > b);
    case TOKEN_AT_MOST: return truth(a <= b);
    case TOKEN_AT_LEAST: return truth(a >= b);
    case TOKEN_EQUAL: return truth(a == b);
    case TOKEN_UNEQUAL: return truth(a != b);
    default: return integral(lexer, from_f64(a), mark.place.at);
    }
}

static Constant apply_to_integers(Lexer *lexer, Token mark, Constant left, Constant right) {
    u64 a = left.bits, b = right.bits;
    bool is_signed = left.type == TYPE_s64 && right.type == TYPE_s64;
    PtxType type = is_signed ? TYPE_s64 : TYPE_u64;
    bool less = is_signed ? (s64)a < (s64)b : a < b;
    if ((mark.kind == '/' || mark.kind == '%') && b == 0) {
        lexer_fail(lexer, GS_BAD_INPUT, mark.place.at, "division by zero");
        return left;
    }
    switch (mark.kind) {
    case '*': return (Constant){type, a * b};
    case '/': return (Constant){type, !is_signed ? a / b : (s64)b == -1 ? -a : (u64)((s64)a / (s64)b)};
    case '%': return (Constant){TYPE_u64, a % b};
    case '+': return (Constant){type, a + b};
    case '-': return (Constant){type, a - b};
    case TOKEN_SHIFT_LEFT: return (Constant){left.type, a << (b & 63)};
    case TOKEN_SHIFT_RIGHT:
        return (Constant){left.type, left.type == TYPE_s64 ? (u64)((s64)a >> (b & 63)) : a >> (b & 63)};
    case '<': return truth(less);
    case '>': return truth(!less && a != b);
    case TOKEN_AT_MOST: return truth(less || a == b);
    case TOKEN_AT_LEAST: return truth(!less);
    case TOKEN_EQUAL: return truth(a == b);
    case TOKEN_UNEQUAL: return truth(a != b);
    case '&': return (Constant){TYPE_u64, a & b};
    case '^': return (Constant){TYPE_u64, a ^ b};
    case '|': return (Constant){TYPE_u64, a | b};
    case TOKEN_AND: return truth(a && b);
    default: return truth(a || b);
    }
}

/* binary := unary (operator unary)*, for the operators that bind tighter than `floor` */
static Constant parse_binary(Lexer *lexer, int floor) {
    Constant left = parse_unary(lexer);
    while (precedence(lexer->token.kind) > floor) {
        Token mark = next_token(lexer);
        Constant right = parse_binary(lexer, precedence(mark.kind));
        left = is_float(left) || is_float(right) ? apply_to_floats(lexer, mark, to_f64(left), to_f64(right))
                                                 : apply_to_integers(lexer, mark, left, right);
    }
    return left;
}

/* constant := binary ('?' constant ':' constant)? */
Constant parse_constant(Lexer *lexer) {
    const char *at = lexer->token.place.at;
    Constant condition = parse_binary(lexer, 0);
    if (!accept_token(lexer, '?') || !enter_nesting(lexer))
        return condition;
    Constant if_true = parse_constant(lexer);
    expect_mark(lexer, ':');
    Constant if_false = parse_constant(lexer);
    leave_nesting(lexer);
    return integral(lexer, condition, at).bits ? if_true : if_false;
}

u64 parse_integer(Lexer *lexer) {
    const char *at = lexer->token.place.at;
    return integral(lexer, parse_constant(lexer), at).bits;
}

u64 parse_offset(Lexer *lexer) {
    return lexer->token.kind == '+' || lexer->token.kind == '-' ? parse_integer(lexer) : 0;
}
