#include "render.h"

START_TEST(the_table_aligns_wide_characters_and_cuts_long_text)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    g_autofree char *long_name = g_strnfill(100, 'n');
    sample_row(audit, 7, "计算", NOON);
    sample_row(audit, 8, long_name, NOON);
    g_autofree char *table = render(&table_format, audit);
    g_autofree char *padded = g_strdup_printf(" 计算%38sclean", "");
    assert_holds(table, padded);
    assert_holds(table, "nnn+  clean");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_table_aligns_wide_characters_and_cuts_long_text);
}
