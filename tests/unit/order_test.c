#include "frontend/cuda/order.h"
#include "tests/support/testing.h"

enum { OPERATIONS = 64, STREAMS = 6 };

/* Streams that issue operations and wait for each other at random, beside the plain sets that their clocks stand for.
 */
static void check_random_program(u64 seed) {
    Order order = {0};
    Clock clocks[STREAMS] = {0};
    u64 sets[STREAMS] = {0};
    Moment moments[OPERATIONS];
    for (u32 issued = 0; issued < OPERATIONS;) {
        u32 stream = next_random(&seed) % STREAMS, other = next_random(&seed) % STREAMS;
        if (next_random(&seed) % 3 == 0) {
            clock_join(&clocks[stream], &clocks[other]);
            sets[stream] |= sets[other];
        } else {
            moments[issued] = order_issue(&order, &clocks[stream]);
            clock_add(&clocks[stream], moments[issued]);
            sets[stream] |= (u64)1 << issued++;
        }
        for (u32 i = 0; i < issued; i++)
            assert_int_equal(clock_includes(&clocks[stream], moments[i]), sets[stream] >> i & 1);
        assert_int_equal(clock_covers(&clocks[stream], &clocks[other]), (sets[other] & ~sets[stream]) == 0);
    }
    for (u32 i = 0; i < STREAMS; i++)
        VEC_FREE(&clocks[i]);
    order_free(&order);
}

TEST(clocks_hold_exactly_what_happens_before) {
    for (u64 seed = 0; seed < 200; seed++)
        check_random_program(seed);
}

static u32 timelines_of_unordered_operations(u32 count, bool they_complete) {
    Order order = {0};
    for (u32 i = 0; i < count; i++) {
        Clock before = {0};
        Moment moment = order_issue(&order, &before);
        assert_true(clock_covers(&order.completed, &before));
        if (they_complete)
            clock_add(&order.completed, moment);
        VEC_FREE(&before);
    }
    u32 timelines = order.issued.count;
    order_free(&order);
    return timelines;
}

TEST(timelines_are_bounded_but_never_by_making_work_wait) {
    assert_int_equal(timelines_of_unordered_operations(1000, true), USUAL_TIMELINE_LIMIT);
    assert_int_equal(timelines_of_unordered_operations(1000, false), 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(clocks_hold_exactly_what_happens_before),
                                       cmocka_unit_test(timelines_are_bounded_but_never_by_making_work_wait)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
