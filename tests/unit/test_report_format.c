#include "render.h"

static const Format *const formats[] = {&csv_format,     &jsonl_format, &page_format,
                                        &summary_format, &table_format, &prometheus_format};

START_TEST(no_format_passes_on_escapes_or_bad_bytes)
{
    const char *hostile = "\x1b]0;x\a\xc2\x9b\xff\r</script><b>";
    g_autoptr(Audit) audit = sample_audit(NOON);
    audit->source = audit->clusters->pdata[0] = (char *)hostile;
    audit_notice(audit, "%s", hostile);
    sample_incident(audit, SLURMD_FATAL, NOON, NOON);
    audit_incident(audit, 0)->text = hostile;
    Row *row = sample_row(audit, 7, hostile, NOON);
    row->cluster = row->verdict.evidence = row->step.name = hostile;
    g_autofree char *text = render(formats[_i], audit);
    ck_assert(g_utf8_validate(text, -1, NULL));
    ck_assert(!g_regex_match_simple("(?!\\n)\\p{Cc}", text, 0, 0));
    if (formats[_i] == &page_format)
        assert_lacks(text, "</script><b>");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, no_format_passes_on_escapes_or_bad_bytes, formats);
}
