#include "suite.h"
#include "util/template.h"

START_TEST(what_fills_a_slot_is_not_searched_for_slots)
{
    g_autofree char *text = template_fill("{{a}}-{{b}}{{a}}", "a", "{{b}}", "b", "x", NULL);
    ck_assert_str_eq(text, "{{b}}-x{{b}}");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_fills_a_slot_is_not_searched_for_slots);
}
