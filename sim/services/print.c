/* The host's printf never sees a kernel's format: each conversion is parsed here and rebuilt from known parts. */
#include "sim/services/print.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ARGUMENTS = 32, MAX_FIELD_WIDTH = 1 << 16, MAX_STRING_BYTES = 1 << 20 };

typedef struct {
    const WarpCall *call;
    u32 lane;
    const char *service;
    u64 arguments; /* the address of the next */
    u32 argument_count;
    bool faulted;
} Caller;

static void read_bytes(Caller *caller, u64 address, void *out, size_t size) {
    if (caller->faulted || warp_call_read(caller->call, caller->lane, address, out, size))
        return;
    caller->faulted = true;
    warp_call_fault(caller->call, caller->lane, FINDING_OUT_OF_BOUNDS,
                    "%s reads 0x%" PRIx64 ", which lies in no allocation", caller->service, address);
}

/* The caller frees it. */
static char *read_string(Caller *caller, u64 address, u32 limit) {
    if (!address)
        return must_strdup("(null)");
    VEC(char) text = {0};
    do {
        char next = '\0';
        if (text.count < limit)
            read_bytes(caller, address + text.count, &next, 1);
        VEC_PUSH(&text, next);
    } while (VEC_LAST(&text));
    return text.items;
}

static u64 next_argument(Caller *caller, u32 size) {
    u64 bits = 0;
    caller->arguments = round_up(caller->arguments, size);
    read_bytes(caller, caller->arguments, &bits, size);
    caller->arguments += size;
    caller->argument_count++;
    return bits;
}

typedef struct {
    char flags[8];
    int width, precision; /* a negative precision stands for none */
    u32 integer_bytes;
    char type;
} Conversion;

static int parse_count(Caller *caller, const char **at) {
    s64 count = 0;
    if (**at == '*') {
        ++*at;
        count = (s32)next_argument(caller, 4);
    } else {
        for (; **at >= '0' && **at <= '9'; ++*at)
            count = MIN(10 * count + (**at - '0'), MAX_FIELD_WIDTH);
    }
    return (int)MAX(MIN(count, MAX_FIELD_WIDTH), -MAX_FIELD_WIDTH);
}

/* conversion := flag* count ('.' count)? size? type, after the '%' */
static Conversion parse_conversion(Caller *caller, const char **at) {
    Conversion conversion = {.precision = -1, .integer_bytes = 4};
    for (; **at && strchr("-+ #0", **at); ++*at)
        if (!strchr(conversion.flags, **at))
            conversion.flags[strlen(conversion.flags)] = **at;
    conversion.width = parse_count(caller, at);
    if (**at == '.') {
        ++*at;
        conversion.precision = parse_count(caller, at);
    }
    for (; **at && strchr("hlzjt", **at); ++*at)
        conversion.integer_bytes = **at == 'h' ? MAX(conversion.integer_bytes / 2, 1) : 8;
    conversion.type = **at;
    *at += **at != '\0';
    return conversion;
}

static char *format_integer(Caller *caller, const Conversion *conversion, const char *format) {
    u32 unused_bits = 64 - 8 * conversion->integer_bytes;
    u64 bits = next_argument(caller, MAX(conversion->integer_bytes, 4)) << unused_bits;
    bits = strchr("di", conversion->type) ? (u64)((s64)bits >> unused_bits) : bits >> unused_bits;
    return must_format(format, conversion->width, conversion->precision, (unsigned long long)bits);
}

static char *format_float(Caller *caller, const Conversion *conversion, const char *format) {
    u64 bits = next_argument(caller, 8);
    f64 value = 0;
    memcpy(&value, &bits, sizeof value);
    return must_format(format, conversion->width, conversion->precision, value);
}

static char *format_string(Caller *caller, const Conversion *conversion, const char *format) {
    u32 limit = conversion->precision < 0 ? MAX_STRING_BYTES : (u32)conversion->precision;
    char *string = read_string(caller, next_argument(caller, 8), limit);
    char *text = must_format(format, conversion->width, conversion->precision, string);
    free(string);
    return text;
}

static char *format_pointer(Caller *caller, const Conversion *conversion, const char *format) {
    u64 address = next_argument(caller, 8);
    char *digits = address ? must_format("0x%" PRIx64, address) : must_strdup("(nil)");
    char *text = must_format(format, conversion->width, -1, digits);
    free(digits);
    return text;
}

static void print_character(Caller *caller, const Conversion *conversion) {
    bool left = conversion->width < 0 || strchr(conversion->flags, '-');
    u32 length = (u32)MAX(abs(conversion->width), 1);
    char *field = memset(NEW_ARRAY(char, length), ' ', length);
    field[left ? 0 : length - 1] = (char)next_argument(caller, 4);
    warp_call_print(caller->call, field, length);
    free(field);
}

/* False for a type that CUDA does not know. */
static bool print_conversion(Caller *caller, const Conversion *conversion) {
    char type = conversion->type;
    if (!type || !strchr("cspdiouxXeEfFgGaA", type))
        return false;
    if (type == 'c') {
        print_character(caller, conversion);
        return true;
    }
    bool is_integer = strchr("diouxX", type);
    char *format = must_format("%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", type == 'p' ? 's' : type);
    char *text = is_integer    ? format_integer(caller, conversion, format)
                 : type == 's' ? format_string(caller, conversion, format)
                 : type == 'p' ? format_pointer(caller, conversion, format)
                               : format_float(caller, conversion, format);
    if (!caller->faulted)
        warp_call_print(caller->call, text, strlen(text));
    free(text);
    free(format);
    return true;
}

/* A conversion that is unknown, or past the last argument that CUDA passes, is printed as it is written. */
static void print_formatted(Caller *caller, const char *at) {
    while (*at && !caller->faulted) {
        const char *start = at;
        if (*at != '%') {
            at += strcspn(at, "%");
        } else if (*++at == '%') {
            start = at++;
        } else if (caller->argument_count < MAX_ARGUMENTS) {
            Conversion conversion = parse_conversion(caller, &at);
            if (print_conversion(caller, &conversion))
                continue;
        }
        warp_call_print(caller->call, start, at - start);
    }
}

void service_printf(const WarpCall *call) {
    FOR_EACH_BIT(lane, call->active) {
        Caller caller = {.call = call, .lane = lane, .service = "printf", .arguments = call->src[1]->b64[lane]};
        call->dst[0].b32[lane] = UINT32_MAX;
        if (!call->src[0]->b64[lane])
            continue;
        char *format = read_string(&caller, call->src[0]->b64[lane], MAX_STRING_BYTES);
        print_formatted(&caller, format);
        free(format);
        if (caller.faulted)
            return;
        call->dst[0].b32[lane] = caller.argument_count;
    }
}

void service_assert_fail(const WarpCall *call) {
    enum { MAX_PART_BYTES = 4096 };
    u32 lane = lowest_bit(call->active);
    Caller caller = {.call = call, .lane = lane, .service = "assert"};
    char *condition = read_string(&caller, call->src[0]->b64[lane], MAX_PART_BYTES);
    char *file = read_string(&caller, call->src[1]->b64[lane], MAX_PART_BYTES);
    char *function = read_string(&caller, call->src[3]->b64[lane], MAX_PART_BYTES);
    if (!caller.faulted)
        warp_call_fault(call, lane, FINDING_ASSERT, "%s:%u: %s: Assertion `%s` failed.", file, call->src[2]->b32[lane],
                        function, condition);
    free(condition);
    free(file);
    free(function);
}
