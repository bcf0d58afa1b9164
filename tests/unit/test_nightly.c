#include "sample.h"

#include "state/nightly.h"
#include "state/state_file.h"

#include <sys/stat.h>

static Nightly *open_series(const char *selection)
{
    Nightly *nightly = nightly_open("state", NULL, NOON + 1000L * DAY, NULL);
    ck_assert_ptr_nonnull(nightly);
    if (selection)
        nightly_select(nightly, selection);
    return nightly;
}

static void play(Audit *audit, const char *selection)
{
    g_autoptr(Nightly) nightly = open_series(selection);
    nightly_filter(nightly, audit);
    ck_assert(nightly_commit(nightly, audit, NULL));
}

static void play_healthy(int64_t until, const char *selection)
{
    g_autoptr(Audit) audit = sample_audit(until);
    audit->narrowed = selection != NULL;
    play(audit, selection);
}

static int64_t resume_time(const char *selection)
{
    g_autoptr(Nightly) nightly = open_series(selection);
    return nightly_resume_time(nightly);
}

/* Each follows a run that reached NOON. The next resumes a day before `reached`. */
static const struct {
    const char *why;
    Window window;
    int64_t last_end;
    bool narrowed, failed, empty;
    int64_t reached;
} runs[] = {
    {"the next night", {NOON - DAY, NOON + DAY, NOON + DAY}, .reached = NOON + DAY},
    {"deferred jobs", {NOON, NO_LIMIT, NOON + 60}, .reached = NOON + 60},
    {"slurmdbd went down", {NOON, NOON + DAY, NOON + DAY}, NOON + 5, .reached = NOON + 5},
    {"a hole", {NOON + 1, NOON + DAY, NOON + DAY}, .reached = NOON},
    {"an old window", {NOON - WEEK, NOON - DAY, NOON + DAY}, .reached = NOON},
    {"a selection", {NOON, NOON + DAY, NOON + DAY}, .narrowed = true, .reached = NOON},
    {"an unread log", {NOON, NOON + DAY, NOON + DAY}, .failed = true, .reached = NOON},
    {"no steps", {NOON, NOON + DAY, NOON + DAY}, .empty = true, .reached = NOON},
};

START_TEST(the_state_advances_only_over_what_was_read)
{
    play_healthy(NOON, NULL);
    g_autoptr(Audit) audit = sample_audit(NOON + DAY);
    audit->window = runs[_i].window;
    audit->narrowed = runs[_i].narrowed;
    audit->tally.last_end = runs[_i].last_end;
    audit->tally.fresh_steps = !runs[_i].empty;
    if (runs[_i].failed)
        g_ptr_array_add(audit->failures, g_strdup("cut"));
    play(audit, NULL);
    ck_assert_msg(resume_time(NULL) == runs[_i].reached - DAY, "%s", runs[_i].why);
    ck_assert_int_eq(audit->last_success, NOON);
}
END_TEST

START_TEST(a_first_night_that_failed_is_read_again)
{
    ck_assert_int_eq(resume_time(NULL), 0);
    g_autoptr(Audit) audit = sample_audit(NOON);
    g_ptr_array_add(audit->failures, g_strdup("cut"));
    play(audit, NULL);
    ck_assert_int_eq(resume_time(NULL), NOON - DAY);
}
END_TEST

START_TEST(each_selection_resumes_its_own_series)
{
    play_healthy(NOON, "-M a");
    play_healthy(NOON + DAY, "-M b");
    ck_assert_int_eq(resume_time("-M a"), NOON - DAY);
    ck_assert_int_eq(resume_time("-M b"), NOON);
    ck_assert_int_eq(resume_time(NULL), 0);
}
END_TEST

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

enum { ENERGY = 1 << METRIC_ENERGY };

/* The night after one on which n1 had energy figures and a log. */
static const struct {
    NodeStatus node;
    bool blamed;
    const char *text;
} nights[] = {
    {{.log_last = NOON, .measured = ENERGY, .unmeasured = ENERGY}, false, NULL},
    {{.log_last = NOON}, false, NULL},
    {{.log_last = NOON, .unmeasured = ENERGY}, false, "energy is no longer measured"},
    {{.log_last = NOON, .unmeasured = ENERGY}, true, NULL},
    {{.measured = ENERGY}, false, "log has vanished"},
    {{.log_last = NOON, .last_launch = NOON + DAY}, false, "log has vanished or stopped"},
};

static Audit *night_of_node(int night, NodeStatus node, bool blamed)
{
    Audit *audit = sample_audit(NOON + night * DAY);
    node.cluster = "lab";
    node.name = "n1";
    g_array_append_val(audit->nodes, node);
    if (blamed)
        sample_row(audit, 7, "n[1-2]", NOON + night * DAY);
    play(audit, NULL);
    return audit;
}

START_TEST(what_vanishes_between_nights_is_an_incident_once)
{
    audit_free(night_of_node(0, (NodeStatus){.log_last = NOON, .measured = ENERGY}, false));
    g_autoptr(Audit) next = night_of_node(1, nights[_i].node, nights[_i].blamed);
    ck_assert_uint_eq(next->incidents->len, nights[_i].text != NULL);
    if (nights[_i].text)
        assert_holds(audit_incident(next, 0)->text, nights[_i].text);
    g_autoptr(Audit) third = night_of_node(2, nights[_i].node, nights[_i].blamed);
    ck_assert_uint_eq(third->incidents->len, 0);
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

START_TEST(a_full_table_loses_its_oldest)
{
    g_autoptr(StateFile) state = state_open("state", NULL);
    static const char *const keys[] = {"a", "b", "c", "d"};
    static const int64_t seen[] = {9, 1, 5, 5};
    static const int64_t kept[] = {9, 0, 0, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        state_put(state, TABLE_STEPS, keys[i], (StateEntry){.seen = seen[i]});
    state_expire(state, TABLE_STEPS, 0, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        ck_assert_int_eq(state_get(state, TABLE_STEPS, keys[i]).seen, kept[i]);
}
END_TEST

static void assert_refused(const char *state, const char *ignore, const char *message)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(nightly_open(state, ignore, NOON, &error));
    assert_holds(error->message, message);
}

#define STATE_WITH(steps)                                                                          \
    "{\"slurm_audit_state\":1,\"series\":{},\"incidents\":{},\"nodes\":{},\"steps\":" steps "}"

static const struct {
    const char *text, *message;
} bad_states[] = {
    {"", "is damaged"},
    {"cluster,job_id\n", "is damaged"},
    {"{}", "has no version"},
    {"{\"slurm_audit_state\":2}", "has version 2"},
    {STATE_WITH("[]"), "is damaged"},
    {STATE_WITH("{\"a\":[1,2,3]}"), "is damaged"},
    {STATE_WITH("{\"a\":[1,2,3,-4]}"), "is damaged"},
    {STATE_WITH("{}") "x", "is damaged"},
};

START_TEST(a_damaged_state_is_refused)
{
    file_put("state", bad_states[_i].text);
    assert_refused("state", NULL, bad_states[_i].message);
}
END_TEST

START_TEST(a_state_that_cannot_be_had_is_refused)
{
    assert_refused(".", NULL, "plain file");
    assert_refused("absent/state", NULL, "No such file");
    play_healthy(NOON, NULL);
    ck_assert_int_eq(symlink("state", "link"), 0);
    Nightly *first = open_series(NULL);
    assert_refused("state", NULL, "locked by another audit");
    assert_refused("link", NULL, "locked by another audit");
    nightly_free(first);
}
END_TEST

/* The row is job 7 of ann, with zero_energy and zero_disk from energy_sensor on n[1-2]. */
static const struct {
    const char *text;
    bool ignored;
} rules[] = {
    {"", false},
    {"node=n[1-9] # being repaired", true},
    {"node=n1", false},
    {"node=n1\nnode=n2", true},
    {"nodes = n1, n2", true},
    {"finding=zero_energy", false},
    {"finding=zero_energy,ZERO_DISK", true},
    {"finding=zero_energy\nfinding=zero_disk node=n[1,2]", true},
    {"Cause=energy_sensor\tuser='ann' reason=known, see #12", true},
    {"cause=energy_sensor user=bob", false},
    {"cluster=lab job=6,7", true},
    {"account=bio", false},
    {"user=ann until=2023-11-14", true},
    {"user=ann until=2023-11-13", false},
    {"user=ann until=2023-11-14T11:00", false},
    {"\uFEFF# Größe\r\n\r\n  user=ann\u00A0cause=energy_sensor#why\r\n", true},
    {"# user=ann", false},
};

START_TEST(a_row_is_ignored_when_all_of_it_is_acknowledged)
{
    file_put("ignore", rules[_i].text);
    g_autoptr(GError) error = NULL;
    g_autoptr(Nightly) nightly = nightly_open(NULL, "ignore", NOON, &error);
    ck_assert_msg(nightly, "%s", error ? error->message : "");
    g_autoptr(Audit) audit = sample_audit(NOON);
    sample_row(audit, 7, "n[1-2]", NOON)->verdict.findings |= BIT(ZERO_DISK);
    nightly_filter(nightly, audit);
    ck_assert_msg(audit->rows->len == !rules[_i].ignored, "%s", rules[_i].text);
    ck_assert_uint_eq(audit->tally.ignored, rules[_i].ignored);
    ck_assert(nightly_commit(nightly, audit, NULL));
}
END_TEST

static const struct {
    const char *text, *message;
} bad_rules[] = {
    {"\nn07", "ignore:2: expected node="},
    {"node=n1 sensor is dead", "before 'sensor is dead'"},
    {"finding=zero_enrgy", "there is no finding 'zero_enrgy'"},
    {"cause=zero_rss", "there is no cause"},
    {"node=", "has no value"},
    {"node=n[1-", "n[1-"},
    {"node=n1, user=ann", "runs into the next"},
    {"user=ann until=7d", "needs a date"},
    {"user=ann until=01/02/2030", "needs a date"},
    {"user=ann until=2030-02-30", "2030-02-30"},
    {"until=2030-01-01 # why", "would hide everything"},
};

START_TEST(a_bad_rule_is_refused_with_its_line)
{
    file_put("ignore", bad_rules[_i].text);
    assert_refused(NULL, "ignore", bad_rules[_i].message);
}
END_TEST

START_TEST(what_was_ignored_is_reported_once_its_rule_expires)
{
    file_put("ignore", "node=n1 until=2023-11-14 # ticket 12");
    for (guint day = 0; day < 2; day++) {
        g_autoptr(Nightly) nightly = nightly_open("state", "ignore", NOON + day * DAY, NULL);
        g_autoptr(Audit) audit = sample_audit(NOON + day * DAY);
        sample_row(audit, 7, "n1", NOON);
        sample_incident(audit, SLURMD_FATAL, NOON, NOON);
        nightly_filter(nightly, audit);
        ck_assert(nightly_commit(nightly, audit, NULL));
        ck_assert_uint_eq(audit->rows->len, day);
        ck_assert_uint_eq(audit->incidents->len, day);
        ck_assert_uint_eq(audit->notices->len, day);
        if (day)
            assert_holds((char *)audit->notices->pdata[0], "no longer applies: ticket 12");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
    ADD_TABLE(tests, the_state_advances_only_over_what_was_read, runs);
    tcase_add_test(tests, a_first_night_that_failed_is_read_again);
    tcase_add_test(tests, each_selection_resumes_its_own_series);
    tcase_add_test(tests, a_step_returns_only_when_it_gets_worse);
    tcase_add_test(tests, a_node_incident_returns_only_when_it_happens_again);
    ADD_TABLE(tests, what_vanishes_between_nights_is_an_incident_once, nights);
    tcase_add_test(tests, the_state_stops_growing_and_keeps_what_is_still_seen);
    tcase_add_test(tests, a_full_table_loses_its_oldest);
    ADD_TABLE(tests, a_damaged_state_is_refused, bad_states);
    tcase_add_test(tests, a_state_that_cannot_be_had_is_refused);
    ADD_TABLE(tests, a_row_is_ignored_when_all_of_it_is_acknowledged, rules);
    ADD_TABLE(tests, a_bad_rule_is_refused_with_its_line, bad_rules);
    tcase_add_test(tests, what_was_ignored_is_reported_once_its_rule_expires);
}
