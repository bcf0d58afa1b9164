#include "suite.h"
#include "util/text.h"

static const char *const printables[][2] = {
    {NULL, ""},
    {"größe", "größe"},
    {"a\tb\r\nc", "a b  c"},
    {"\033[2J\x7f", "?[2J?"},
    {"\xc2\x9bx", "?x"},
    {"\xe2\x80\x8bx", "?x"},
    {"\xffx", "\xef\xbf\xbdx"},
};

START_TEST(controls_and_bad_bytes_get_a_stand_in)
{
    g_autofree char *text = text_printable(printables[_i][0]);
    ck_assert_str_eq(text, printables[_i][1]);
}
END_TEST

START_TEST(counts_and_spans_read_as_people_say_them)
{
    char text[SHORT_TEXT_SIZE];
    ck_assert_str_eq(text_count(1, "step", text), "1 step");
    ck_assert_str_eq(text_count(123456, "step", text), "123,456 steps");
    ck_assert_str_eq(text_count(UINT64_MAX, "", text), "18,446,744,073,709,551,615");
    ck_assert_str_eq(text_span(599, text), "599 s");
    ck_assert_str_eq(text_span(-600, text), "-10 min");
    ck_assert_str_eq(text_span(9000, text), "2.5 h");
    ck_assert_str_eq(text_span(172800, text), "2.0 days");
}
END_TEST

START_TEST(text_is_wrapped_between_words)
{
    g_autoptr(GString) out = g_string_new("first\n- ");
    text_append_wrapped(out, "one two three unbreakable-word end", 2, 10);
    ck_assert_str_eq(out->str, "first\n- one two\n  three\n  unbreakable-word\n  end\n");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, controls_and_bad_bytes_get_a_stand_in, printables);
    tcase_add_test(tests, counts_and_spans_read_as_people_say_them);
    tcase_add_test(tests, text_is_wrapped_between_words);
}
