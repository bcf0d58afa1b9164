#include "logs/read/mend.h"
#include "suite.h"

#define AT "[2024-03-05T14:07:09.123] "

START_TEST(a_line_torn_at_any_byte_is_mended)
{
    const char *whole = AT "[12.0] done with job";
    for (size_t cut = 1; cut < strlen(whole); cut++) {
        g_autofree char *torn = g_strdup_printf("n1: %.*s" AT "other", (int)cut, whole);
        g_autofree char *tail = g_strconcat("n1: ", whole + cut, NULL);
        g_autoptr(GString) inner = g_string_new(NULL);
        g_autoptr(GString) outer = g_string_new(NULL);
        ck_assert(line_mend(slice_of(torn), slice_of(tail), inner, outer));
        ck_assert_str_eq(inner->str, "n1: " AT "other");
        ck_assert_str_eq(outer->str, "n1: " AT "[12.0] done with job");
    }
}
END_TEST

START_TEST(colours_and_no_break_spaces_are_dropped)
{
    g_autoptr(GString) storage = g_string_new(NULL);
    ck_assert(slice_is(line_tidy(slice_of("\033[01;31mdone\033[m\xc2\xa0with à\033["), storage),
                       "done with à"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_line_torn_at_any_byte_is_mended);
    tcase_add_test(tests, colours_and_no_break_spaces_are_dropped);
}
