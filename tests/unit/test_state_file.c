#include "nights.h"

#include "state/state_file.h"

START_TEST(a_full_table_loses_its_oldest)
{
    g_autoptr(StateFile) state = state_open("state", NULL);
    static const char *const keys[] = {"a", "b", "c", "d"};
    static const int64_t seen[] = {9, 1, 5, 5};
    static const int64_t kept[] = {9, 0, 0, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        state_see(state, "steps", keys[i], seen[i]);
    state_expire(state, "steps", NULL, NULL, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        ck_assert_int_eq(entry_time(state_find(state, "steps", keys[i]), "seen"), kept[i]);
}
END_TEST

#define STATE_WITH(steps)                                                                          \
    "{\"slurm_audit_state\":1,\"series\":{},\"incidents\":{},\"nodes\":{},\"steps\":" steps "}"

static const struct {
    const char *text, *message;
} bad_states[] = {
    {"", "is damaged"},
    {"cluster,job_id\n", "is damaged"},
    {"{}", "has no version"},
    {"{\"slurm_audit_state\":3}", "has version 3"},
    {"{\"slurm_audit_state\":2,\"steps\":[]}", "is damaged"},
    {"{\"slurm_audit_state\":2,\"series\":{\"all\":{\"reached\":\"soon\"}}}", "is damaged"},
    {"{\"slurm_audit_state\":2,\"steps\":{\"a\":{\"runs\":[{\"first\":-1}]}}}", "is damaged"},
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

START_TEST(tables_fields_and_names_of_a_later_release_are_kept)
{
    file_put("state", "{\"slurm_audit_state\":2,\"later\":{\"a\":{\"cost\":1.5}},\"steps\":"
                      "{\"lab 7.0\":{\"age\":9,\"runs\":[{\"first\":1699962600,"
                      "\"last\":1699962600,\"findings\":[\"zero_qubits\"]}]}}}");
    g_autoptr(Audit) audit = sample_audit(NOON);
    sample_row(audit, 7, "n1", NOON);
    play(audit, NULL);
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents("state", &text, NULL, NULL));
    assert_holds(text, "\"later\":{\"a\":{\"cost\":1.5}}");
    assert_holds(text, "\"age\":9");
    assert_holds(text, "[\"zero_qubits\",\"zero_energy\"]");
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    tcase_add_test(tests, a_full_table_loses_its_oldest);
    ADD_TABLE(tests, a_damaged_state_is_refused, bad_states);
    tcase_add_test(tests, a_state_that_cannot_be_had_is_refused);
    tcase_add_test(tests, tables_fields_and_names_of_a_later_release_are_kept);
}
