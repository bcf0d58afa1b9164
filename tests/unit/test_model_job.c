#include "model/job.h"
#include "suite.h"

static const struct {
    uint32_t stored;
    const char *name;
    State state;
} states[] = {
    {3, "COMPLETED", STATE_COMPLETED},           {4, "CANCELLED by 5", STATE_CANCELLED},
    {7 | 1 << 15, "node_fail", STATE_NODE_FAIL}, {11, "OUT_OF_ME+", STATE_OUT_OF_MEMORY},
    {1024, "REQUEUED", STATE_REQUEUED},          {8192, "RESIZING", STATE_RESIZING},
    {524288, "REVOKED", STATE_REVOKED},          {12, "OUT_OF_ME", STATE_UNKNOWN},
};

START_TEST(a_state_is_read_from_a_row_or_a_listing)
{
    ck_assert_int_eq(state_of_row(states[_i].stored), states[_i].state);
    ck_assert_int_eq(state_of_name(slice_of(states[_i].name)), states[_i].state);
}
END_TEST

static const struct {
    Step step;
    int64_t elapsed;
} spans[] = {
    {{.start = 1000, .end = 1600, .suspended_s = 100}, 500},
    {{.start = 1000, .end = 1600, .suspended_s = 1000}, 600},
    {{.start = 1000}, 0},
    {{.start = 1601, .end = 1600}, 0},
};

START_TEST(elapsed_time_leaves_out_suspension)
{
    ck_assert_int_eq(step_elapsed(&spans[_i].step), spans[_i].elapsed);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_state_is_read_from_a_row_or_a_listing, states);
    ADD_TABLE(tests, elapsed_time_leaves_out_suspension, spans);
}
