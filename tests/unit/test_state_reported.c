#include "nights.h"

#include <sys/stat.h>

static guint rows_reported(Severity severity, Findings findings, int64_t end)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    Row *row = sample_row(audit, 7, "n1", end);
    row->verdict.severity = severity;
    row->verdict.findings = findings;
    play(audit, NULL);
    ck_assert_uint_eq(audit->rows->len + audit->tally.repeated, 1);
    return audit->rows->len;
}

START_TEST(a_step_returns_only_when_it_gets_worse)
{
    ck_assert_uint_eq(rows_reported(SEVERITY_WARNING, BIT(ZERO_RSS), NOON), 1);
    ck_assert_uint_eq(rows_reported(SEVERITY_WARNING, BIT(ZERO_RSS), NOON), 0);
    ck_assert_uint_eq(rows_reported(SEVERITY_ERROR, BIT(ZERO_RSS), NOON), 1);
    ck_assert_uint_eq(rows_reported(SEVERITY_WARNING, BIT(ZERO_DISK), NOON), 1);
    ck_assert_uint_eq(rows_reported(SEVERITY_ERROR, BIT(ZERO_RSS) | BIT(ZERO_DISK), NOON), 0);
    /* The same id, requeued. */
    ck_assert_uint_eq(rows_reported(SEVERITY_ERROR, BIT(ZERO_RSS), NOON - HOUR), 1);
}
END_TEST

static guint incidents_reported(Cause cause, int64_t first, int64_t last)
{
    g_autoptr(Audit) audit = sample_audit(NOON + DAY);
    audit->window.since = NOON - WEEK;
    sample_incident(audit, cause, first, last);
    play(audit, NULL);
    return audit->incidents->len;
}

START_TEST(a_node_incident_returns_only_when_it_happens_again)
{
    ck_assert_uint_eq(incidents_reported(SLURMD_FATAL, NOON, NOON), 1);
    ck_assert_uint_eq(incidents_reported(SLURMD_FATAL, NOON, NOON), 0);
    ck_assert_uint_eq(incidents_reported(SLURMD_FATAL, NOON, NOON + HOUR), 1);
    ck_assert_uint_eq(incidents_reported(SLURMD_FATAL, NOON - DAY, NOON - DAY), 1);
    ck_assert_uint_eq(incidents_reported(CLOCK_SKEW, NOON, NOON + 60), 1);
    ck_assert_uint_eq(incidents_reported(CLOCK_SKEW, NOON + 30, NOON + HOUR), 0);
    ck_assert_uint_eq(incidents_reported(CLOCK_SKEW, NOON + DAY, NOON + DAY), 1);
}
END_TEST

START_TEST(the_state_stops_growing_and_keeps_what_is_still_seen)
{
    off_t sizes[100];
    for (uint32_t night = 0; night < G_N_ELEMENTS(sizes); night++) {
        g_autoptr(Audit) audit = sample_audit(NOON + night * DAY);
        sample_row(audit, 1, "n1", NOON);
        sample_row(audit, 1000 + night, "n1", audit->now);
        play(audit, NULL);
        ck_assert_uint_eq(audit->rows->len, night ? 1 : 2);
        struct stat status;
        ck_assert_int_eq(stat("state", &status), 0);
        ck_assert_uint_eq(status.st_mode & 0777, 0600);
        sizes[night] = status.st_size;
    }
    ck_assert_int_eq(sizes[99], sizes[50]);
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    tcase_add_test(tests, a_step_returns_only_when_it_gets_worse);
    tcase_add_test(tests, a_node_incident_returns_only_when_it_happens_again);
    tcase_add_test(tests, the_state_stops_growing_and_keeps_what_is_still_seen);
}
