/* Slurm's ids and states, the catalog and the step index. */
#include "scene.h"

static const struct {
    uint32_t stored;
    const char *name;
    State state;
} states[] = {
    {3, "COMPLETED", STATE_COMPLETED},           {4, "CANCELLED by 5", STATE_CANCELLED},
    {7 | 1 << 15, "node_fail", STATE_NODE_FAIL}, {11, "OUT_OF_ME+", STATE_OUT_OF_MEMORY},
    {1024, "REQUEUED", STATE_REQUEUED},          {8192, "RESIZING", STATE_RESIZING},
    {524288, "REVOKED", STATE_REVOKED},          {12, "OUT_OF_ME", STATE_UNKNOWN},
};

START_TEST(a_state_is_read_from_a_row_or_a_listing)
{
    ck_assert_int_eq(state_of_row(states[_i].stored), states[_i].state);
    ck_assert_int_eq(state_of_name(slice_of(states[_i].name)), states[_i].state);
}
END_TEST

static const struct {
    const char *text, *label; /* NULL if it is no id */
} step_ids[] = {
    {"17", "17"},
    {"interactive", "interactive"},
    {"4294967294", "batch"},
    {"4294967295", "extern"},
    {"4294967291", "batch"},
    {"4294967296", NULL},
    {"TBD", NULL},
};

START_TEST(a_step_id_is_read_as_any_release_spells_it)
{
    Slice text = slice_of(step_ids[_i].text);
    int32_t id = 0;
    ck_assert_pstr_eq(step_id_take(&text, &id) ? STEP_LABEL(id) : NULL, step_ids[_i].label);
}
END_TEST

static const struct {
    Step step;
    int64_t elapsed;
} spans[] = {
    {STEP(.suspended_s = 100), 500},
    {STEP(.suspended_s = START), 600},
    {STEP(OPEN), 0},
    {STEP(.start = END + 1), 0},
};

START_TEST(elapsed_time_leaves_out_suspension)
{
    ck_assert_int_eq(step_elapsed(&spans[_i].step), spans[_i].elapsed);
}
END_TEST

START_TEST(every_finding_is_found_by_name_and_has_advice)
{
    for (Finding finding = 0; finding < FINDING_COUNT; finding++) {
        ck_assert_int_eq(finding_of_name(slice_of(finding_info[finding].name)), finding);
        ck_assert_int_eq(findings_chief(BIT(finding)), finding);
        ck_assert_str_ne(finding_info[finding].advice, "");
    }
    ck_assert_int_eq(finding_of_name(slice_of("zero")), FINDING_COUNT);
}
END_TEST

START_TEST(every_cause_is_found_by_name_and_a_fault_has_advice)
{
    for (Cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++) {
        ck_assert_int_eq(cause_of_name(slice_of(cause_info[cause].name)), cause);
        ck_assert_int_eq(*cause_info[cause].advice != 0,
                         cause >= STEPD_DIED && cause != CAUSE_UNKNOWN);
    }
    ck_assert_int_eq(cause_of_name(slice_of("")), CAUSE_COUNT);
}
END_TEST

static const struct {
    const char *list;
    uint32_t count;
    Capacity capacity;
} node_sets[] = {
    {"n[1-2]", 2, {12, 2000}}, {"n[1-3]", 3, {0}}, {"n3,n1", 2, {0}}, {"None assigned", 0, {0}},
    {"(null)", 0, {0}},        {"n1,n+", 0, {0}},  {"n[2-", 0, {0}},  {NULL, 0, {0}},
};

START_TEST(nodes_have_a_capacity_only_when_all_are_known)
{
    g_autoptr(GHashTable) capacities = g_hash_table_new(g_str_hash, g_str_equal);
    Capacity small = {4, 2000};
    Capacity large = {8, 1000};
    g_hash_table_insert(capacities, "n1", &small);
    g_hash_table_insert(capacities, "n2", &large);
    g_autoptr(StepIndex) step_index = step_index_new(capacities);
    IndexedStep step = {.nodes = step_index_intern_nodes(step_index, node_sets[_i].list)};
    const NodeSet *set = indexed_nodes(step_index, &step);
    ck_assert_uint_eq(set->count, node_sets[_i].count);
    ck_assert_uint_eq(set->capacity.cpus, node_sets[_i].capacity.cpus);
    ck_assert_uint_eq(set->capacity.memory, node_sets[_i].capacity.memory);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_state_is_read_from_a_row_or_a_listing, states);
    ADD_TABLE(tests, a_step_id_is_read_as_any_release_spells_it, step_ids);
    ADD_TABLE(tests, elapsed_time_leaves_out_suspension, spans);
    tcase_add_test(tests, every_finding_is_found_by_name_and_has_advice);
    tcase_add_test(tests, every_cause_is_found_by_name_and_a_fault_has_advice);
    ADD_TABLE(tests, nodes_have_a_capacity_only_when_all_are_known, node_sets);
}
