/* Collects what the logs say about one step. */
#include "logs/match/coverage.h"

typedef struct {
    const Job *job;
    int32_t step;
    int64_t start, end; /* 0 and NO_LIMIT where they are not known */
} WantedStep;

static bool is_about_task(const Note *note, const Job *job)
{
    const char *task = job->ref ? strchr(job->ref, '_') : NULL;
    return task && g_ascii_strtoull(task + 1, NULL, 10) + 1 == note->numbers[0];
}

/* The output of an array task is named for its parent. */
static bool is_from_task_output(const Note *note)
{
    return note->time == TIME_UNDATED && note->step == STEP_NONE && note->numbers[0];
}

static bool is_of_cluster(const Note *note, const Job *job)
{
    return note->cluster == ANY_CLUSTER || note->cluster == job->cluster;
}

static bool overlaps(const Note *note, int64_t start, int64_t end)
{
    return note->time == TIME_UNDATED || (note->last >= start && note->time <= end);
}

static int step_compare(const void *note, const void *step)
{
    return COMPARE((*(const Note *const *)note)->step, *(const int32_t *)step);
}

static void add_job_notes(const Logs *logs, const WantedStep *wanted, bool of_step,
                          GPtrArray *found)
{
    const Job *job = wanted->job;
    int32_t step = of_step ? wanted->step : STEP_NONE;
    const uint32_t ids[] = {job->id_is_parent ? 0 : job->id, job->parent};
    for (size_t which = 0; which < G_N_ELEMENTS(ids); which++) {
        const GPtrArray *notes = g_hash_table_lookup(logs->job_notes, GUINT_TO_POINTER(ids[which]));
        for (guint i =
                 notes ? lower_bound(notes->pdata, notes->len, sizeof(Note *), &step, step_compare)
                       : 0;
             notes && i < notes->len; i++) {
            Note *note = notes->pdata[i];
            if (note->step != step)
                break;
            bool is_ours = which ? is_from_task_output(note) && is_about_task(note, job)
                                 : !is_from_task_output(note);
            if (is_ours && is_of_cluster(note, job) &&
                overlaps(note, wanted->start - EARLY_NOTE_S, wanted->end + LATE_NOTE_S))
                g_ptr_array_add(found, note);
        }
    }
}

/* What happened there after the node had finished the step has no bearing on it. */
static void add_node_notes(const Logs *logs, const WantedStep *wanted, const char *name,
                           int64_t done, GPtrArray *found)
{
    const GPtrArray *notes = g_hash_table_lookup(logs->node_notes, name);
    int64_t end = done > TIME_UNDATED ? done : wanted->end;
    for (guint i = 0; notes && wanted->start && i < notes->len; i++) {
        Note *note = notes->pdata[i];
        int64_t boot = note->time - note->numbers[0];
        bool bears = note->kind == NOTE_BOOTED
                         ? boot > wanted->start && boot <= end
                         : note->time != TIME_UNDATED && overlaps(note, wanted->start, end + 1);
        if (bears && is_of_cluster(note, wanted->job))
            g_ptr_array_add(found, note);
    }
}

static void judge_on_node(const Logs *logs, const WantedStep *wanted, StepOnNode *on_node,
                          int64_t horizon)
{
    const NodeLog *node = logs_node(logs, on_node->number);
    on_node->file = node->file ? node->file : on_node->file;
    on_node->release = node->started ? node->started->numbers : NULL;
    if (node->gaps && wanted->start)
        coverage_judge(node, on_node, wanted->start, wanted->end, horizon);
    else
        on_node->fate = on_node->done ? FATE_FINISHED : FATE_UNKNOWN;
}

static LogFacts gather_facts(const Logs *logs, const WantedStep *wanted, GArray *on_nodes,
                             int64_t horizon)
{
    LogFacts facts = {
        .checked = logs_were_read(logs), .on_nodes = on_nodes, .notes = g_ptr_array_new()};
    int64_t last_done = 0;
    add_job_notes(logs, wanted, true, facts.notes);
    if (wanted->step != STEP_NONE)
        add_job_notes(logs, wanted, false, facts.notes);
    for (guint i = 0; i < on_nodes->len; i++) {
        StepOnNode *on_node = &g_array_index(on_nodes, StepOnNode, i);
        judge_on_node(logs, wanted, on_node, horizon);
        add_node_notes(logs, wanted, on_node->node, on_node->done, facts.notes);
        last_done = MAX(last_done, on_node->done);
    }
    /* Records wait in slurmctld's queue before they are dropped. */
    add_node_notes(logs, wanted, "", last_done ? last_done + QUEUE_S : 0, facts.notes);
    return facts;
}

static GArray *copy_on_nodes(const Unmatched *unmatched)
{
    GArray *on_nodes = ARRAY_OF(StepOnNode);
    return unmatched
               ? g_array_append_vals(on_nodes, unmatched->on_nodes->data, unmatched->on_nodes->len)
               : on_nodes;
}

static StepOnNode logged_on_node(const Logs *logs, uint32_t node, uint32_t step)
{
    const LoggedStep *logged = logs_find_logged(logs, node, step);
    return (StepOnNode){.node = node_name(logs->index, node),
                        .number = node,
                        .launch = logged ? logged->launch : 0,
                        .done = logged ? logged->done : 0};
}

/* The first node's extern step is the job's stepmgr, if it has one. */
static StepOnNode find_first_extern(const Logs *logs, const IndexedJob *job)
{
    const IndexedStep *step = logs_find_step(logs, job->id, STEP_EXTERN, job->start);
    if (!step || !job->end || job->undated || !indexed_nodes(logs->index, step)->count)
        return (StepOnNode){0};
    StepOnNode on_node = logged_on_node(logs, indexed_nodes(logs->index, step)->nodes[0],
                                        (uint32_t)(step - indexed_step(logs->index, 0)));
    judge_on_node(logs, &(WantedStep){.start = job->start, .end = job->end}, &on_node, job->end);
    return on_node;
}

LogFacts logs_facts_of_step(const Logs *logs, const Job *job, const Step *row, uint32_t number)
{
    const IndexedStep *step = indexed_step(logs->index, number);
    const NodeSet *set = indexed_nodes(logs->index, step);
    WantedStep wanted = {job, step->id, job->undated ? 0 : step->start,
                         job->undated ? NO_LIMIT : indexed_step_end(logs->index, step)};
    /* Where a listing has no nodes, lines still match by id. */
    GArray *on_nodes = copy_on_nodes(
        set->count || job->id_is_parent ? NULL : logs_find_unmatched(logs, job->id, step->id));
    for (uint32_t rank = 0; rank < set->count; rank++) {
        StepOnNode on_node = logged_on_node(logs, set->nodes[rank], number);
        g_array_append_val(on_nodes, on_node);
    }
    if (job->id_is_parent)
        wanted.start = 0;
    int64_t horizon = job->end > step->start ? MIN(wanted.end, job->end) : wanted.end;
    LogFacts facts = gather_facts(logs, &wanted, on_nodes, horizon);
    facts.all_nodes = set->count > 0;
    facts.by_stepmgr = logs->stepmgr_jobs[step->job];
    if (!row->end || row->end == job->end)
        facts.first_node = find_first_extern(logs, indexed_job(logs->index, step->job));
    log_facts_sum_up(&facts, job, row);
    return facts;
}

LogFacts logs_facts_of_unmatched(const Logs *logs, const Job *job, const Step *step,
                                 const Unmatched *unmatched)
{
    int64_t launch = unmatched ? unmatched->launch : 0;
    int64_t done = unmatched ? unmatched->done : 0;
    int64_t end = MAX(job->end ? job->end : MIN(job->as_of, NO_LIMIT), launch);
    WantedStep wanted = {job, step->id, launch ? launch : done, done ? done : end};
    LogFacts facts = gather_facts(logs, &wanted, copy_on_nodes(unmatched), wanted.end);
    log_facts_sum_up(&facts, job, step);
    return facts;
}

GArray *logs_noted_arrays(const Logs *logs)
{
    GArray *ids = ARRAY_OF(uint32_t);
    for (guint i = 0; i < logs->notes->len; i++) {
        const Note *note = logs->notes->pdata[i];
        if (note->job && is_from_task_output(note))
            g_array_append_val(ids, note->job);
    }
    return ids;
}
