#include "render.h"

START_TEST(an_incomplete_run_is_no_success_for_prometheus)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    audit->last_success = 1234;
    audit->clusters->pdata[0] = "a\"b\\";
    g_ptr_array_add(audit->failures, g_strdup("cut"));
    g_autofree char *text = render(&prometheus_format, audit);
    assert_holds(text, "\nslurm_audit_last_success_timestamp_seconds 1234\n");
    assert_holds(text, "\nslurm_audit_complete 0\n");
    assert_holds(text, "\nslurm_audit_incidents{cluster=\"a\\\"b\\\\\"} 0\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_incomplete_run_is_no_success_for_prometheus);
}
