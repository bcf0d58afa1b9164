#include "diagnose/incidents.h"
#include "sample.h"

static const struct {
    const char *why, *node;
    Cause cause;
    int64_t later;
    guint incidents;
} seconds[] = {
    {"same cause and node", "n1", ENERGY_SENSOR, INCIDENT_GAP_S, 1},
    {"after a calm", "n1", ENERGY_SENSOR, INCIDENT_GAP_S + 1, 2},
    {"another node", "n2", ENERGY_SENSOR, 0, 2},
    {"another cause", "n1", STEPD_DIED, 0, 2},
};

START_TEST(steps_share_an_incident_by_cause_node_and_period)
{
    g_autoptr(Audit) audit = sample_audit(NOON + DAY);
    sample_row(audit, 1, "n1", NOON);
    sample_row(audit, 2, seconds[_i].node, NOON + seconds[_i].later)->verdict.cause =
        seconds[_i].cause;
    incidents_group(audit);
    ck_assert_msg(audit->incidents->len == seconds[_i].incidents, "%s", seconds[_i].why);
}
END_TEST

START_TEST(incidents_are_numbered_worst_first)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    sample_incident(audit, SLURMD_FATAL, NOON, NOON);
    sample_row(audit, 1, "n1", NOON)->verdict.severity = SEVERITY_WARNING;
    sample_row(audit, 2, "n2", NOON);
    sample_row(audit, 3, "n3", NOON)->step.cpus = 64;
    sample_row(audit, 4, "n4", NOON)->verdict.severity = SEVERITY_INFO;
    incidents_group(audit);
    static const unsigned numbers[] = {3, 2, 1, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        ck_assert_uint_eq(audit_row(audit, i)->incident, numbers[i]);
    ck_assert_int_eq(audit_incident(audit, 3)->cause, SLURMD_FATAL);
}
END_TEST

START_TEST(overlapping_steps_of_a_job_are_not_added_up)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    const Job *job = sample_row(audit, 1, "n1", NOON)->job;
    sample_row(audit, 1, "n1", NOON)->job = job;
    incidents_group(audit);
    ck_assert_double_eq(audit_incident(audit, 0)->cpu_s, 4 * 600);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, steps_share_an_incident_by_cause_node_and_period, seconds);
    tcase_add_test(tests, incidents_are_numbered_worst_first);
    tcase_add_test(tests, overlapping_steps_of_a_job_are_not_added_up);
}
