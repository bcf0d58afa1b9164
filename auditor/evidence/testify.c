/* Answers the verdict's questions from what was gathered. */
#include "evidence/coverage.h"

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

static void add_job_notes(const Evidence *evidence, const Question *question, bool of_step,
                          GPtrArray *found)
{
    const Job *job = question->job;
    int32_t step = of_step ? question->step : STEP_NONE;
    const uint32_t ids[] = {job->id_is_parent ? 0 : job->id, job->parent};
    for (size_t which = 0; which < G_N_ELEMENTS(ids); which++) {
        const GPtrArray *notes =
            g_hash_table_lookup(evidence->job_notes, GUINT_TO_POINTER(ids[which]));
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
static void add_node_notes(const Evidence *evidence, const Question *question, const char *name,
                           int64_t done, GPtrArray *found)
{
    const GPtrArray *notes = g_hash_table_lookup(evidence->node_notes, name);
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

static void judge_trace(const Evidence *evidence, const Question *question, Trace *trace,
                        int64_t horizon)
{
    const NodeLog *node =
        &evidence
             ->nodes[MIN(ledger_find_node(evidence->ledger, trace->node), evidence->node_count)];
    trace->file = node->file ? node->file : trace->file;
    trace->release = node->started ? node->started->numbers : NULL;
    if (node->gaps && question->start)
        coverage_judge(node, trace, question->start, question->end, horizon);
    else
        trace->fate = trace->done ? FATE_FINISHED : FATE_UNKNOWN;
}

static Testimony testify(const Evidence *evidence, const Question *question, GArray *traces,
                         int64_t horizon)
{
    Testimony testimony = {
        .checked = evidence->audit->logs_read, .traces = traces, .notes = g_ptr_array_new()};
    int64_t last_done = 0;
    add_job_notes(evidence, question, true, testimony.notes);
    if (question->step != STEP_NONE)
        add_job_notes(evidence, question, false, testimony.notes);
    for (guint i = 0; i < traces->len; i++) {
        Trace *trace = &g_array_index(traces, Trace, i);
        judge_trace(evidence, question, trace, horizon);
        add_node_notes(evidence, question, trace->node, trace->done, testimony.notes);
        last_done = MAX(last_done, trace->done);
    }
    /* Records wait in slurmctld's queue before they are dropped. */
    add_node_notes(evidence, question, "", last_done ? last_done + QUEUE_S : 0, testimony.notes);
    return testimony;
}

static GArray *copy_traces(const Stray *stray)
{
    GArray *traces = g_array_new(FALSE, FALSE, sizeof(Trace));
    return stray && stray->traces
               ? g_array_append_vals(traces, stray->traces->data, stray->traces->len)
               : traces;
}

Testimony evidence_testify(const Evidence *evidence, const Job *job, uint32_t index)
{
    const Ledger *ledger = evidence->ledger;
    const StepFacts *step = ledger_step(ledger, index);
    const NodeSet *set = ledger_nodes(ledger, step);
    Question question = {job, step->id, job->undated ? 0 : step->start,
                         job->undated ? NO_LIMIT : store_step_end(ledger, step)};
    /* Where a listing has no nodes, lines still match by id. */
    GArray *traces = copy_traces(
        set->count || job->id_is_parent ? NULL : store_find_stray(evidence, job->id, step->id));
    for (uint32_t rank = 0; rank < set->count; rank++) {
        const Visit *visit = store_find_visit(evidence, set->nodes[rank], index);
        Trace trace = {.node = ledger->node_names->pdata[set->nodes[rank]],
                       .launch = visit ? visit->launch : 0,
                       .done = visit ? visit->done : 0};
        g_array_append_val(traces, trace);
    }
    if (job->id_is_parent)
        question.start = 0;
    int64_t horizon = job->end > step->start ? MIN(question.end, job->end) : question.end;
    Testimony testimony = testify(evidence, &question, traces, horizon);
    testimony.all_nodes = set->count > 0;
    return testimony;
}

Testimony evidence_testify_stray(const Evidence *evidence, const Job *job, const Stray *stray)
{
    int64_t end = MAX(job->end ? job->end : MIN(job->as_of, NO_LIMIT), stray->launch);
    Question question = {job, stray->step, stray->launch ? stray->launch : stray->done,
                         stray->done ? stray->done : end};
    return testify(evidence, &question, copy_traces(stray), question.end);
}

GArray *evidence_noted_arrays(const Evidence *evidence)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < evidence->notes->len; i++) {
        const Note *note = evidence->notes->pdata[i];
        if (note->job && is_from_task_output(note))
            g_array_append_val(ids, note->job);
    }
    return ids;
}
