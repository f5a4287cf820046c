#include "frontend/trace/signature.h"
#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

static GsStatus parse(const char *type, const char *text, u64 *bits) {
    GsError err;
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    GsStatus status = element_from_json(element_named(type), value, bits, &err);
    json_decref(value);
    return status;
}

TEST(numbers_become_their_bits) {
    static const struct {
        const char *type, *text;
        u64 bits;
    } cases[] = {
        {"s8", "-128", 0x80},
        {"u8", "255", 0xff},
        {"bool", "true", 1},
        {"int", "1e6", 1000000},
        {"s64", "-1", UINT64_MAX},
        {"u64", "\"0xffffffffffffffff\"", UINT64_MAX},
        {"f32", "2", 0x40000000},
        {"f32", "\"-inf\"", 0xff800000},
        {"f64", "0.1", 0x3fb999999999999a},
        {"f16", "65504", 0x7bff},
        {"f16", "6e-8", 1},
        {"f16", "2049", 0x6800},
        {"f16", "2051", 0x6802},
        {"bf16", "-1.5", 0xbfc0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        u64 bits;
        assert_int_equal(parse(cases[i].type, cases[i].text, &bits), GS_OK);
        assert_int_equal(bits, cases[i].bits);
    }
}

TEST(what_a_type_cannot_hold_is_refused) {
    static const char *const cases[][2] = {{"s8", "128"},
                                           {"s8", "-129"},
                                           {"u32", "-1"},
                                           {"s32", "2.5"},
                                           {"f16", "65520"},
                                           {"f32", "1e39"},
                                           {"f32", "true"},
                                           {"f32", "\"1,5\""},
                                           {"s32", "\"\""},
                                           {"s32", "[1]"},
                                           {"u64", "\"18446744073709551616\""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        u64 bits;
        assert_int_equal(parse(cases[i][0], cases[i][1], &bits), GS_BAD_INPUT);
    }
}

TEST(floats_survive_their_text) {
    static const char *const types[] = {"f16", "bf16", "f32", "f64"};
    u64 seed = 1;
    for (int i = 0; i < 20000; i++) {
        const Element *element = element_named(types[i % COUNT_OF(types)]);
        u64 bits = next_random(&seed) >> (64 - 8 * element->bytes);
        if (!isnan(element_value(element, bits)))
            assert_int_equal(element_rounded(element, strtod(element_text(element, bits).text, NULL)), bits);
    }
}

TEST(a_symbol_gives_the_types_of_parameters) {
    Arena arena = {0};
    const Variable params[5] = {[4].name = "given"};
    /* k<Pair<int, float>>(float const*, Pair<int, float>, unsigned char, int**, void (*)(int, int)) */
    const Parameter *read = signature_read(&arena, "_Z1kI4PairIifEEvPKfT_hPPiPFviiE", params, 5, NULL);
    assert_true(read[0].is_pointer && read[0].element == element_named("f32"));
    assert_true(!read[1].is_pointer && !read[1].element);
    assert_true(!read[2].is_pointer && read[2].element == element_named("u8"));
    assert_true(read[3].is_pointer && !read[3].element);
    assert_true(read[4].is_pointer && !read[4].element);
    assert_string_equal(read[0].name, "arg0");
    assert_string_equal(read[4].name, "given");
    assert_null(signature_read(&arena, "_Z1kfi", params, 1, NULL)[0].element);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_become_their_bits),
        cmocka_unit_test(what_a_type_cannot_hold_is_refused),
        cmocka_unit_test(floats_survive_their_text),
        cmocka_unit_test(a_symbol_gives_the_types_of_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
