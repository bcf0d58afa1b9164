#include "logs/read/journal.h"
#include "suite.h"

#define ENTRY(fields) "{\"__REALTIME_TIMESTAMP\" : \"1709647629000001\"," fields "}"
static const char *const runs[][2] = {
    {"{\"MESSAGE\":\"x\"}", ""},
    {ENTRY("\"MESSAGE\":null"), "2024-03-05T14:07:09Z - -[-]: "},
    {ENTRY("\"MESSAGE\":[104,255],\"_PID\":\"7\""), "2024-03-05T14:07:09Z - -[7]: h\xff"},
    {ENTRY("\"A\":\"_HOSTNAME\",\"MESSAGE\":\"\\\"_HOSTNAME\\\":\\\"n2\",\"_HOSTNAME\":\"n1\""),
     "2024-03-05T14:07:09Z n1 -[-]: \"_HOSTNAME\":\"n2"},
};

START_TEST(a_journal_entry_reads_as_syslog)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ck_assert(journal_to_syslog(slice_of(runs[_i][0]), text) == (*runs[_i][1] != '\0'));
    ck_assert_str_eq(text->str, runs[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_journal_entry_reads_as_syslog, runs);
}
