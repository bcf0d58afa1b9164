#include "sample.h"

#include "diagnose/incidents.h"
#include "report/columns.h"
#include "report/format.h"

#include <csv.h>
#include <jansson.h>

static char *render(const Format *format, Audit *audit)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    incidents_group(audit);
    format->write(out, audit, &(Dialect){',', false});
    fclose(out);
    return text;
}

static void assert_cell(const Row *row, const char *name, const char *expected)
{
    g_auto(Cell) cell = {0};
    const char *text = column_text(report_column(name), row, &cell).at;
    ck_assert_msg(g_str_equal(text, expected), "%s is '%s', not '%s'", name, text, expected);
}

static void collect_field(void *field, size_t size, void *fields)
{
    g_ptr_array_add(fields, slice_dup((Slice){field, size}));
}

static GPtrArray *csv_fields(const char *text)
{
    GPtrArray *fields = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    ck_assert_uint_eq(csv_parse(&parser, text, strlen(text), collect_field, NULL, fields),
                      strlen(text));
    ck_assert_int_eq(csv_fini(&parser, collect_field, NULL, fields), 0);
    csv_free(&parser);
    return fields;
}

static char *csv_of_name(const char *name)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    sample_row(audit, 7, "n1", NOON)->step.name = name;
    g_autofree char *csv = render(&csv_format, audit);
    g_autoptr(GPtrArray) fields = csv_fields(csv);
    ck_assert_uint_eq(fields->len, 2 * column_count);
    return g_strdup(fields->pdata[column_count + (size_t)(report_column("step_name") - columns)]);
}

static const struct {
    const char *name, *cell;
} names[] = {
    {"plain", "plain"},
    {"a,\"b\"", "a,\"b\""},
    {"Größe 计算", "Größe 计算"},
    {"caf\xe9", "caf\uFFFD"},
    {"two\nlines\x1b[2J", "two lines?[2J"},
    {"=1+1", "'=1+1"},
    {"+1", "'+1"},
    {"-bash", "'-bash"},
    {"@SUM(A1)", "'@SUM(A1)"},
    {"\t=1", "' =1"},
    {"＝1", "'＝1"},
    {"a;=1;b", "a;'=1;b"},
    {"a=1,-2", "a=1,-2"},
};

START_TEST(a_name_stays_text_in_the_csv)
{
    g_autofree char *cell = csv_of_name(names[_i].name);
    ck_assert_str_eq(cell, names[_i].cell);
}
END_TEST

START_TEST(no_bytes_make_a_formula_or_an_escape)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    static const char alphabet[] = "=+-@\"',; \t\r\n\x1b\xc2\x9b\xef\xbc\x9d\xff"
                                   "a";
    for (int round = 0; round < 3000; round++) {
        char name[8] = {0};
        for (size_t i = 0; i + 1 < sizeof name; i++)
            name[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet)];
        g_autofree char *cell = csv_of_name(name);
        ck_assert(g_utf8_validate(cell, -1, NULL));
        ck_assert_msg(!g_regex_match_simple("(^|;) *[-=+@]|\\p{Cc}", cell, 0, 0), "%s", cell);
    }
}
END_TEST

START_TEST(blank_means_not_recorded_and_zero_means_zero)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    Row *row = sample_row(audit, 7, "n1", NOON);
    row->step.energy = 0;
    row->step.cpu_us = 1;
    row->step.end += 62;
    assert_cell(row, "max_rss_bytes", "");
    assert_cell(row, "energy_joules", "0");
    assert_cell(row, "cpu_s", "1");
    assert_cell(row, "late_s", "62");
    assert_cell(row, "alloc_cpu_s", "2648");
    assert_cell(row, "job_ref", "7");
    assert_cell(row, "estimated_missing_joules", "");
    g_autofree char *csv = render(&csv_format, audit);
    assert_holds(csv, ",2023-11-14 11:50:00,2023-11-14 12:01:02,2023-11-14 12:00:00,662,62,,0,");
}
END_TEST

START_TEST(an_open_step_has_no_end_or_length)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    Row *row = sample_row(audit, 7, "n1", NOON);
    row->step.end = 0;
    static const char *const blank[] = {"step_end", "elapsed_s", "late_s", "alloc_cpu_s"};
    for (size_t i = 0; i < G_N_ELEMENTS(blank); i++)
        assert_cell(row, blank[i], "");
}
END_TEST

START_TEST(an_undated_step_has_lengths_but_no_times)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    Row *row = sample_row(audit, 7, NULL, NOON);
    row->job = &(Job){.id = 7, .start = UNDATED_START, .end = UNDATED_START + 10, .undated = true};
    row->step.start = UNDATED_START;
    row->step.end = UNDATED_START + 70;
    assert_cell(row, "step_start", "");
    assert_cell(row, "job_end", "");
    assert_cell(row, "elapsed_s", "70");
    assert_cell(row, "late_s", "60");
    g_autofree char *summary = render(&summary_format, audit);
    assert_lacks(summary, "1970");
}
END_TEST

START_TEST(json_has_numbers_nulls_and_figures_past_63_bits)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    sample_row(audit, 7, "n1", NOON)->step.energy = UINT64_MAX - 5000;
    g_autofree char *line = render(&jsonl_format, audit);
    json_auto_t *object = json_loads(line, 0, NULL);
    ck_assert_uint_eq(json_object_size(object), column_count);
    ck_assert_int_eq(json_integer_value(json_object_get(object, "job_id")), 7);
    ck_assert_str_eq(json_string_value(json_object_get(object, "step")), "0");
    ck_assert(json_is_null(json_object_get(object, "max_rss_bytes")));
    ck_assert(json_number_value(json_object_get(object, "energy_joules")) > 1.8e19);
}
END_TEST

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

START_TEST(a_dead_sensor_is_one_line)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    for (uint32_t id = 0; id < 412; id++)
        sample_row(audit, id, "n07", NOON - id * MINUTE);
    g_autofree char *summary = render(&summary_format, audit);
    ck_assert(g_str_has_prefix(summary, "Slurm audit of lab: 412 errors"));
    assert_holds(summary, "n07: no energy since Tue 05:09, 412 steps; energy_sensor: check");
}
END_TEST

START_TEST(a_shared_line_does_not_give_one_nodes_text_to_all)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    for (int i = 0; i < 20; i++)
        sample_incident(audit, CLOCK_SKEW, NOON + i, NOON + i);
    audit_incident(audit, 19)->text = "other trouble";
    g_autofree char *summary = render(&summary_format, audit);
    assert_holds(summary, "#6+14  (warning) n1: a node's clock is off");
}
END_TEST

static guint line_count(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return g_strv_length(lines) - 1;
}

START_TEST(the_summary_names_every_cause_within_forty_lines)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    for (uint32_t id = 0; id < 3000; id++) {
        g_autofree char *node = g_strdup_printf("n%u", id * 2);
        Row *row = sample_row(audit, id, node, NOON);
        row->verdict.cause = STEPD_DIED + id % (CAUSE_COUNT - STEPD_DIED);
        if (_i)
            row->verdict.findings = BIT(id % FINDING_COUNT);
        audit_notice(audit, "notice\n%u", id % 50);
        g_ptr_array_add(audit->failures, g_strdup("failure"));
    }
    g_autofree char *summary = render(&summary_format, audit);
    ck_assert_uint_le(line_count(summary), 40);
    for (Cause cause = STEPD_DIED; cause < CAUSE_COUNT; cause++)
        assert_holds(summary, cause_info[cause].name);
    assert_holds(summary, _i ? " lesser incidents: " : "231 nodes");
}
END_TEST

static const struct {
    Tally tally;
    bool logs_read, failed;
    const char *subject;
} subjects[] = {
    {{.steps = 9, .fresh_steps = 9, .covered_steps = 9}, true, false, "no findings in 9 steps\n"},
    {{.steps = 9, .fresh_steps = 9}, false, false, "no findings in 9 steps; logs not checked\n"},
    {{.steps = 999, .fresh_steps = 9, .covered_steps = 998}, true, false, "; logs cover 99%\n"},
    {{.steps = 9, .fresh_steps = 9, .repeated = 1}, false, false, "no new findings"},
    {{.steps = 9, .fresh_steps = 9}, true, true, "INCOMPLETE, "},
    {{0}, true, false, "INCOMPLETE, no step matched"},
};

START_TEST(the_subject_claims_no_more_than_was_read)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    audit->tally = subjects[_i].tally;
    audit->logs_read = subjects[_i].logs_read;
    if (subjects[_i].failed)
        g_ptr_array_add(audit->failures, g_strdup("n1.log.gz is cut"));
    g_autofree char *summary = render(&summary_format, audit);
    strchr(summary, '\n')[1] = '\0';
    assert_holds(summary, subjects[_i].subject);
}
END_TEST

START_TEST(the_summary_counts_what_it_leaves_out_and_what_it_cost)
{
    g_autoptr(Audit) audit = sample_audit(NOON);
    audit->tally.expected[SHORT_STEP] = 1200;
    audit->tally.deferred_jobs = 1;
    audit->tally.ignored = 2;
    audit->tally.repeated = 3;
    Cost *cost = g_new(Cost, 1);
    *cost = (Cost){"lab", "bio", 2e3 * HOUR, 0, 9.0 * HOUR, 3.0 * HOUR, {2e3 * HOUR - 1}, 7.2e6};
    g_ptr_array_add(audit->costs, cost);
    g_autofree char *summary = render(&summary_format, audit);
    assert_holds(summary, "1,200 short_step");
    assert_holds(summary, "3 reported before, 2 ignored, 1 job deferred");
    assert_holds(summary, "9.0 of 2,000 CPU-hours (3.0 node-hours); an estimated 2.0 kWh");
    assert_holds(summary, "memory 99.9%, energy none seen");
}
END_TEST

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
    ADD_TABLE(tests, a_name_stays_text_in_the_csv, names);
    tcase_add_test(tests, no_bytes_make_a_formula_or_an_escape);
    tcase_add_test(tests, blank_means_not_recorded_and_zero_means_zero);
    tcase_add_test(tests, an_open_step_has_no_end_or_length);
    tcase_add_test(tests, an_undated_step_has_lengths_but_no_times);
    tcase_add_test(tests, json_has_numbers_nulls_and_figures_past_63_bits);
    tcase_add_test(tests, the_table_aligns_wide_characters_and_cuts_long_text);
    ADD_TABLE(tests, steps_share_an_incident_by_cause_node_and_period, seconds);
    tcase_add_test(tests, incidents_are_numbered_worst_first);
    tcase_add_test(tests, overlapping_steps_of_a_job_are_not_added_up);
    tcase_add_test(tests, a_dead_sensor_is_one_line);
    tcase_add_test(tests, a_shared_line_does_not_give_one_nodes_text_to_all);
    tcase_add_loop_test(tests, the_summary_names_every_cause_within_forty_lines, 0, 2);
    ADD_TABLE(tests, the_subject_claims_no_more_than_was_read, subjects);
    tcase_add_test(tests, the_summary_counts_what_it_leaves_out_and_what_it_cost);
    tcase_add_test(tests, an_incomplete_run_is_no_success_for_prometheus);
    ADD_TABLE(tests, no_format_passes_on_escapes_or_bad_bytes, formats);
}
