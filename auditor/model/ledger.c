#include "model/ledger.h"

#include "util/hostlist.h"

Ledger *ledger_new(GHashTable *capacities)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .jobs = g_array_new(FALSE, FALSE, sizeof(JobFacts)),
        .steps = g_array_new(FALSE, FALSE, sizeof(StepFacts)),
        .node_names = g_ptr_array_new_with_free_func(g_free),
        .sets = g_ptr_array_new_with_free_func(g_free),
        .node_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .set_by_list = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .capacities = capacities,
        .last_list = "",
    };
    g_ptr_array_add(ledger->sets, g_new0(NodeSet, 1));
    return ledger;
}

uint32_t ledger_find_node(const Ledger *ledger, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(ledger->node_by_name, name)) - 1;
}

static uint32_t intern_node(Ledger *ledger, const char *name)
{
    uint32_t node = ledger_find_node(ledger, name);
    if (node != NO_NODE)
        return node;
    char *copy = g_strdup(name);
    g_ptr_array_add(ledger->node_names, copy);
    g_hash_table_insert(ledger->node_by_name, copy, GUINT_TO_POINTER(ledger->node_names->len));
    return ledger->node_names->len - 1;
}

static uint32_t add_set(Ledger *ledger, const char *list)
{
    /* "None assigned", "(null)", "(unknown)", and a list that sacct cut short with a plus. */
    g_autoptr(GPtrArray) names = strpbrk(list, " (+") ? NULL : hostlist_expand(list, NULL);
    if (!names || !names->len)
        return 0;
    NodeSet *set = g_malloc0(sizeof *set + names->len * sizeof *set->nodes);
    bool all_known = ledger->capacities != NULL;
    for (; set->count < names->len; set->count++) {
        const char *name = names->pdata[set->count];
        set->nodes[set->count] = intern_node(ledger, name);
        const Capacity *node = all_known ? g_hash_table_lookup(ledger->capacities, name) : NULL;
        all_known = node != NULL;
        set->capacity = !node ? (Capacity){0}
                              : (Capacity){set->capacity.cpus + node->cpus,
                                           MAX(set->capacity.memory, node->memory)};
    }
    g_ptr_array_add(ledger->sets, set);
    return ledger->sets->len - 1;
}

uint32_t ledger_intern_nodes(Ledger *ledger, const char *list)
{
    if (!list)
        return 0;
    if (strcmp(list, ledger->last_list) == 0)
        return ledger->last_set;
    gpointer key = NULL;
    gpointer set = NULL;
    if (!g_hash_table_lookup_extended(ledger->set_by_list, list, &key, &set)) {
        key = g_strdup(list);
        set = GUINT_TO_POINTER(add_set(ledger, list));
        g_hash_table_insert(ledger->set_by_list, key, set);
    }
    ledger->last_list = key;
    ledger->last_set = GPOINTER_TO_UINT(set);
    return ledger->last_set;
}

uint32_t ledger_add_job(Ledger *ledger, const Job *job, JobRole role)
{
    JobFacts facts = {.key = job->key,
                      .id = job->id_is_parent ? 0 : job->id,
                      .start = (uint32_t)job->start,
                      .end = (uint32_t)job->end,
                      .first_step = ledger->steps->len,
                      .fetch_id = job->id,
                      .cluster = (uint16_t)job->cluster,
                      .role = (uint8_t)role,
                      .undated = job->undated};
    g_array_append_val(ledger->jobs, facts);
    return ledger->jobs->len - 1;
}

uint32_t ledger_steps_end(const Ledger *ledger, uint32_t job)
{
    return job + 1 < ledger->jobs->len ? ledger_job(ledger, job + 1)->first_step
                                       : ledger->steps->len;
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;
    g_array_unref(ledger->jobs);
    g_array_unref(ledger->steps);
    g_hash_table_unref(ledger->node_by_name);
    g_hash_table_unref(ledger->set_by_list);
    g_ptr_array_unref(ledger->node_names);
    g_ptr_array_unref(ledger->sets);
    g_free(ledger);
}
