#include "model/step_index.h"
#include "suite.h"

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
    g_autoptr(StepIndex) step_index = step_index_new();
    step_index_add_cluster(step_index, capacities);
    IndexedStep step =
        step_index_describe(step_index, &(Job){0}, &(Step){.nodes = node_sets[_i].list});
    const NodeSet *set = indexed_nodes(step_index, &step);
    ck_assert_uint_eq(set->count, node_sets[_i].count);
    ck_assert_uint_eq(set->capacity.cpus, node_sets[_i].capacity.cpus);
    ck_assert_uint_eq(set->capacity.memory, node_sets[_i].capacity.memory);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, nodes_have_a_capacity_only_when_all_are_known, node_sets);
}
