#include "slurm/time_spec.h"
#include "suite.h"
#include "util/wallclock.h"

#include <time.h>

/* 2024-04-01 10:30:00 in Berlin, the day after its clocks went forward. */
static const int64_t NOW = 1711960200;

static void enter_berlin(void)
{
    g_setenv("TZ", "Europe/Berlin", TRUE);
    tzset();
}

static const char *const times[][2] = {
    {"2024-03-05", "2024-03-05 00:00:00"},
    {"2024-03-05T14:07", "2024-03-05 14:07:00"},
    {" 2024-3-5 14:07:09 ", "2024-03-05 14:07:09"},
    {"2024-03-05-14:07", "2024-03-05 14:07:00"},
    {"2024-03-05T14:07:09.5Z", "2024-03-05 15:07:09"},
    {"2024-03-05 14:07 UTC", "2024-03-05 15:07:00"},
    {"2024-03-05T14:07:09-05:00", "2024-03-05 20:07:09"},
    {"2024-03-05T14:07+0530", "2024-03-05 09:37:00"},
    {"0305", "2024-03-05 00:00:00"},
    {"030523-14:07", "2023-03-05 14:07:00"},
    {"03/05/23", "2023-03-05 00:00:00"},
    {"03.05-14:07:09", "2024-03-05 14:07:09"},
    {"12/24", "2023-12-24 00:00:00"},
    {"14:07", "2024-04-01 14:07:00"},
    {"2:07 PM", "2024-04-01 14:07:00"},
    {"12:07am", "2024-04-01 00:07:00"},
    {"today", "2024-04-01 00:00:00"},
    {"Tomorrow", "2024-04-02 00:00:00"},
    {"yesterday", "2024-03-31 00:00:00"},
    {"yesterday noon", "2024-03-31 12:00:00"},
    {"fika 2024-03-05", "2024-03-05 15:00:00"},
    {"midnight", "2024-04-01 00:00:00"},
    {"elevenses", "2024-04-01 11:00:00"},
    {"teatime", "2024-04-01 16:00:00"},
    {"now", "2024-04-01 10:30:00"},
    {"now-90", "2024-04-01 10:28:30"},
    {"now+2hours", "2024-04-01 12:30:00"},
    {"now-1week", "2024-03-25 09:30:00"},
    {"90m", "2024-04-01 09:00:00"},
    {"12h", "2024-03-31 22:30:00"},
    {"7d", "2024-03-25 09:30:00"},
    {"2w", "2024-03-18 09:30:00"},
    {"2 days ago", "2024-03-30 09:30:00"},
    {"@1709644029", "2024-03-05 14:07:09"},
    {"uts1709644029", "2024-03-05 14:07:09"},
    {"2024-03-31T02:30", "2024-03-31 03:30:00"},
    {"1970-01-01", "1970-01-01 01:00:00"},
};

START_TEST(each_form_of_a_time_is_read)
{
    int64_t epoch = 0;
    ck_assert_msg(time_spec_parse(times[_i][0], NOW, &epoch, NULL), "%s", times[_i][0]);
    ck_assert_str_eq(TIME_TEXT(epoch), times[_i][1]);
}
END_TEST

static const char *const non_times[] = {
    "",           "2023-02-29", "2024-13-01", "24:00",        "13:00pm",     "14:60",
    "1709644029", "12",         "2024-03",    "3 months ago", "05.03.2024",  "03/05/",
    "now+",       "@-1",        "noon noon",  "@4294967295",  "9999999999d", "now+4270w"};

START_TEST(what_is_no_time_or_is_ambiguous_is_refused)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!time_spec_parse(non_times[_i], NOW, &(int64_t){0}, &error), "%s", non_times[_i]);
    ck_assert_ptr_nonnull(strstr(error->message, non_times[_i]));
}
END_TEST

static const struct {
    const char *text;
    int64_t seconds; /* -1 where it is refused */
} spans[] = {{"0", 0},     {"30", 30}, {"90s", 90},  {"5M", 300},      {"2 hours", 7200},
             {"1w", WEEK}, {"-5", -1}, {"1.5h", -1}, {"5 months", -1}, {"", -1}};

START_TEST(a_span_is_a_count_and_a_unit)
{
    int64_t seconds = -1;
    ck_assert(span_parse(spans[_i].text, &seconds, NULL) == (spans[_i].seconds >= 0));
    ck_assert_int_eq(seconds, spans[_i].seconds);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_berlin, NULL);
    ADD_TABLE(tests, each_form_of_a_time_is_read, times);
    ADD_TABLE(tests, what_is_no_time_or_is_ambiguous_is_refused, non_times);
    ADD_TABLE(tests, a_span_is_a_count_and_a_unit, spans);
}
