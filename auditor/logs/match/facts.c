/* Answers the verdict's questions from what was gathered. */
#include "logs/match/coverage.h"

#include "util/compare.h"

enum {
    /* Between a row and a line about it. The next run of a requeued job waits two minutes. */
    EARLY_NOTE_S = MINUTE,
    LATE_NOTE_S = 2 * MINUTE,
    QUEUE_S = HOUR,
};

typedef struct {
    const Job *job;
    int32_t step;
    int64_t start, end; /* 0 and NO_LIMIT where they are not known */
} Question;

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

static bool overlaps(const Note *note, int64_t start, int64_t end)
{
    return note->time == TIME_UNDATED || (note->last >= start && note->time <= end);
}

static guint first_note_of(const GPtrArray *notes, int32_t step)
{
    guint low = 0;
    for (guint high = notes ? notes->len : 0; low < high;) {
        guint middle = low + (high - low) / 2;
        if (((const Note *)notes->pdata[middle])->step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_job_notes(const Logs *logs, const Question *question, bool of_step,
                          GPtrArray *found)
{
    const Job *job = question->job;
    int32_t step = of_step ? question->step : STEP_NONE;
    const uint32_t ids[] = {job->id_is_parent ? 0 : job->id, job->parent};
    for (size_t which = 0; which < G_N_ELEMENTS(ids); which++) {
        const GPtrArray *notes = g_hash_table_lookup(logs->job_notes, GUINT_TO_POINTER(ids[which]));
        for (guint i = first_note_of(notes, step); notes && i < notes->len; i++) {
            Note *note = notes->pdata[i];
            if (note->step != step)
                break;
            bool is_ours = which ? is_from_task_output(note) && is_about_task(note, job)
                                 : !is_from_task_output(note);
            if (is_ours &&
                overlaps(note, question->start - EARLY_NOTE_S, question->end + LATE_NOTE_S))
                g_ptr_array_add(found, note);
        }
    }
}

/* What happened there after the node had finished the step has no bearing on it. */
static void add_node_notes(const Logs *logs, const Question *question, const char *name,
                           int64_t done, GPtrArray *found)
{
    const GPtrArray *notes = g_hash_table_lookup(logs->node_notes, name);
    int64_t end = done > TIME_UNDATED ? done : question->end;
    for (guint i = 0; notes && question->start && i < notes->len; i++) {
        Note *note = notes->pdata[i];
        int64_t boot = note->time - note->numbers[0];
        bool bears = note->kind == NOTE_BOOTED
                         ? boot > question->start && boot <= end
                         : note->time != TIME_UNDATED && overlaps(note, question->start, end + 1);
        if (bears)
            g_ptr_array_add(found, note);
    }
}

static void judge_on_node(const Logs *logs, const Question *question, StepOnNode *on_node,
                          int64_t horizon)
{
    const NodeLog *node =
        &logs->nodes[MIN(step_index_find_node(logs->step_index, on_node->node), logs->node_count)];
    on_node->file = node->file ? node->file : on_node->file;
    on_node->release = node->started ? node->started->numbers : NULL;
    if (node->gaps && question->start)
        coverage_judge(node, on_node, question->start, question->end, horizon);
    else
        on_node->fate = on_node->done ? FATE_FINISHED : FATE_UNKNOWN;
}

static LogFacts gather_facts(const Logs *logs, const Question *question, GArray *on_nodes,
                             int64_t horizon)
{
    LogFacts log_facts = {
        .checked = logs->audit->logs_read, .on_nodes = on_nodes, .notes = g_ptr_array_new()};
    int64_t last_done = 0;
    add_job_notes(logs, question, true, log_facts.notes);
    if (question->step != STEP_NONE)
        add_job_notes(logs, question, false, log_facts.notes);
    for (guint i = 0; i < on_nodes->len; i++) {
        StepOnNode *on_node = &g_array_index(on_nodes, StepOnNode, i);
        judge_on_node(logs, question, on_node, horizon);
        add_node_notes(logs, question, on_node->node, on_node->done, log_facts.notes);
        last_done = MAX(last_done, on_node->done);
    }
    /* Records wait in slurmctld's queue before they are dropped. */
    add_node_notes(logs, question, "", last_done ? last_done + QUEUE_S : 0, log_facts.notes);
    return log_facts;
}

static GArray *copy_on_nodes(const Unmatched *unmatched)
{
    GArray *on_nodes = g_array_new(FALSE, FALSE, sizeof(StepOnNode));
    return unmatched && unmatched->on_nodes
               ? g_array_append_vals(on_nodes, unmatched->on_nodes->data, unmatched->on_nodes->len)
               : on_nodes;
}

LogFacts logs_facts_of_step(const Logs *logs, const Job *job, uint32_t index)
{
    const StepIndex *step_index = logs->step_index;
    const IndexedStep *step = indexed_step(step_index, index);
    const NodeSet *set = indexed_nodes(step_index, step);
    Question question = {job, step->id, job->undated ? 0 : step->start,
                         job->undated ? NO_LIMIT : store_step_end(step_index, step)};
    /* Where a listing has no nodes, lines still match by id. */
    GArray *on_nodes = copy_on_nodes(
        set->count || job->id_is_parent ? NULL : store_find_unmatched(logs, job->id, step->id));
    for (uint32_t rank = 0; rank < set->count; rank++) {
        const LoggedStep *logged = store_find_logged(logs, set->nodes[rank], index);
        StepOnNode on_node = {.node = step_index->node_names->pdata[set->nodes[rank]],
                              .launch = logged ? logged->launch : 0,
                              .done = logged ? logged->done : 0};
        g_array_append_val(on_nodes, on_node);
    }
    if (job->id_is_parent)
        question.start = 0;
    int64_t horizon = job->end > step->start ? MIN(question.end, job->end) : question.end;
    LogFacts log_facts = gather_facts(logs, &question, on_nodes, horizon);
    log_facts.all_nodes = set->count > 0;
    return log_facts;
}

LogFacts logs_facts_of_unmatched(const Logs *logs, const Job *job, const Unmatched *unmatched)
{
    int64_t end = MAX(job->end ? job->end : MIN(job->as_of, NO_LIMIT), unmatched->launch);
    Question question = {job, unmatched->step,
                         unmatched->launch ? unmatched->launch : unmatched->done,
                         unmatched->done ? unmatched->done : end};
    return gather_facts(logs, &question, copy_on_nodes(unmatched), question.end);
}

GArray *logs_noted_arrays(const Logs *logs)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < logs->notes->len; i++) {
        const Note *note = logs->notes->pdata[i];
        if (note->job && is_from_task_output(note))
            g_array_append_val(ids, note->job);
    }
    return ids;
}
