#include "nights.h"

static int64_t resume_time(const char *selection)
{
    g_autoptr(Nightly) nightly = open_series(selection);
    Window window = {0, NO_LIMIT, NO_LIMIT};
    const Resume *resume = g_hash_table_lookup(nightly_resume(nightly, &window, false), "lab");
    ck_assert_int_eq(resume ? resume->since : 0, window.since);
    return window.since;
}

/* Each follows a run that reached NOON. The next resumes a day before `reached`. */
static const struct {
    const char *why;
    Window window;
    int64_t last_end;
    bool narrowed, failed, empty;
    int64_t reached;
} runs[] = {
    {"the next night", {NOON - DAY, NOON + DAY, NOON + DAY}, .reached = NOON + DAY},
    {"deferred jobs", {NOON, NO_LIMIT, NOON + 60}, .reached = NOON + 60},
    {"slurmdbd went down", {NOON, NOON + DAY, NOON + DAY}, NOON + 5, .reached = NOON + 5},
    {"a hole", {NOON + 1, NOON + DAY, NOON + DAY}, .reached = NOON},
    {"an old window", {NOON - WEEK, NOON - DAY, NOON + DAY}, .reached = NOON},
    {"a selection", {NOON, NOON + DAY, NOON + DAY}, .narrowed = true, .reached = NOON},
    {"an unread log", {NOON, NOON + DAY, NOON + DAY}, .failed = true, .reached = NOON},
    {"no steps", {NOON, NOON + DAY, NOON + DAY}, .empty = true, .reached = NOON},
};

START_TEST(the_state_advances_only_over_what_was_read)
{
    play_healthy(NOON, NULL);
    g_autoptr(Audit) audit = sample_audit(NOON + DAY);
    audit->window = runs[_i].window;
    audit->narrowed = runs[_i].narrowed;
    add_arrival(audit, runs[_i].last_end ? runs[_i].last_end : runs[_i].window.until);
    audit->tally.fresh_steps = !runs[_i].empty;
    if (runs[_i].failed)
        g_ptr_array_add(audit->failures, g_strdup("cut"));
    play(audit, NULL);
    ck_assert_msg(resume_time(NULL) == runs[_i].reached - DAY, "%s", runs[_i].why);
    ck_assert_int_eq(audit->last_success, NOON);
}
END_TEST

START_TEST(a_first_night_that_failed_is_read_again)
{
    ck_assert_int_eq(resume_time(NULL), 0);
    g_autoptr(Audit) audit = sample_audit(NOON);
    g_ptr_array_add(audit->failures, g_strdup("cut"));
    play(audit, NULL);
    ck_assert_int_eq(resume_time(NULL), NOON - DAY);
}
END_TEST

START_TEST(each_selection_resumes_its_own_series)
{
    play_healthy(NOON, "-M a");
    play_healthy(NOON + DAY, "-M b");
    ck_assert_int_eq(resume_time("-M a"), NOON - DAY);
    ck_assert_int_eq(resume_time("-M b"), NOON);
    ck_assert_int_eq(resume_time(NULL), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    ADD_TABLE(tests, the_state_advances_only_over_what_was_read, runs);
    tcase_add_test(tests, a_first_night_that_failed_is_read_again);
    tcase_add_test(tests, each_selection_resumes_its_own_series);
}
