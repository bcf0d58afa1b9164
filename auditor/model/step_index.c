#include "model/step_index.h"

#include "slurm/hostlist.h"

StepIndex *step_index_new(GHashTable *capacities)
{
    StepIndex *step_index = g_new(StepIndex, 1);
    *step_index = (StepIndex){
        .jobs = g_array_new(FALSE, FALSE, sizeof(IndexedJob)),
        .steps = g_array_new(FALSE, FALSE, sizeof(IndexedStep)),
        .node_names = g_ptr_array_new_with_free_func(g_free),
        .sets = g_ptr_array_new_with_free_func(g_free),
        .node_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .set_by_list = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .capacities = capacities,
        .last_list = "",
    };
    g_ptr_array_add(step_index->sets, g_new0(NodeSet, 1));
    return step_index;
}

uint32_t step_index_find_node(const StepIndex *step_index, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(step_index->node_by_name, name)) - 1;
}

static uint32_t intern_node(StepIndex *step_index, const char *name)
{
    uint32_t node = step_index_find_node(step_index, name);
    if (node != NO_NODE)
        return node;
    char *copy = g_strdup(name);
    g_ptr_array_add(step_index->node_names, copy);
    g_hash_table_insert(step_index->node_by_name, copy,
                        GUINT_TO_POINTER(step_index->node_names->len));
    return step_index->node_names->len - 1;
}

static uint32_t add_set(StepIndex *step_index, const char *list)
{
    /* "None assigned", "(null)", "(unknown)", and a list that sacct cut short with a plus. */
    g_autoptr(GPtrArray) names = strpbrk(list, " (+") ? NULL : hostlist_expand(list, NULL);
    if (!names || !names->len)
        return 0;
    NodeSet *set = g_malloc0(sizeof *set + names->len * sizeof *set->nodes);
    bool all_known = step_index->capacities != NULL;
    for (; set->count < names->len; set->count++) {
        const char *name = names->pdata[set->count];
        set->nodes[set->count] = intern_node(step_index, name);
        const Capacity *node = all_known ? g_hash_table_lookup(step_index->capacities, name) : NULL;
        all_known = node != NULL;
        set->capacity = !node ? (Capacity){0}
                              : (Capacity){set->capacity.cpus + node->cpus,
                                           MAX(set->capacity.memory, node->memory)};
    }
    g_ptr_array_add(step_index->sets, set);
    return step_index->sets->len - 1;
}

uint32_t step_index_intern_nodes(StepIndex *step_index, const char *list)
{
    if (!list)
        return 0;
    if (strcmp(list, step_index->last_list) == 0)
        return step_index->last_set;
    gpointer key = NULL;
    gpointer set = NULL;
    if (!g_hash_table_lookup_extended(step_index->set_by_list, list, &key, &set)) {
        key = g_strdup(list);
        set = GUINT_TO_POINTER(add_set(step_index, list));
        g_hash_table_insert(step_index->set_by_list, key, set);
    }
    step_index->last_list = key;
    step_index->last_set = GPOINTER_TO_UINT(set);
    return step_index->last_set;
}

uint32_t step_index_add_job(StepIndex *step_index, const Job *job, JobRole role)
{
    IndexedJob facts = {.key = job->key,
                        .id = job->id_is_parent ? 0 : job->id,
                        .start = (uint32_t)job->start,
                        .end = (uint32_t)job->end,
                        .first_step = step_index->steps->len,
                        .fetch_id = job->id,
                        .cluster = (uint16_t)job->cluster,
                        .role = (uint8_t)role,
                        .undated = job->undated};
    g_array_append_val(step_index->jobs, facts);
    return step_index->jobs->len - 1;
}

uint32_t step_index_steps_end(const StepIndex *step_index, uint32_t job)
{
    return job + 1 < step_index->jobs->len ? indexed_job(step_index, job + 1)->first_step
                                           : step_index->steps->len;
}

void step_index_free(StepIndex *step_index)
{
    if (!step_index)
        return;
    g_array_unref(step_index->jobs);
    g_array_unref(step_index->steps);
    g_hash_table_unref(step_index->node_by_name);
    g_hash_table_unref(step_index->set_by_list);
    g_ptr_array_unref(step_index->node_names);
    g_ptr_array_unref(step_index->sets);
    g_free(step_index);
}
