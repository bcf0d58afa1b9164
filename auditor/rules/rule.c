#include "rules/rule.h"

Judgement fault(const StepView *view, Certainty certainty, const char *reason, ...)
{
    if (!view->look->reasons)
        return (Judgement){.certainty = certainty};
    va_list arguments;
    va_start(arguments, reason);
    g_autofree char *text = g_strdup_vprintf(reason, arguments);
    va_end(arguments);
    return (Judgement){.certainty = certainty,
                       .reason = g_string_chunk_insert(view->look->reasons, text)};
}

bool has_fault(const StepView *view, const Rule *rule)
{
    return can_judge(view, rule) && rule->judge(view).certainty >= SUSPECTED;
}

bool ask(const StepView *view, Question *question, Metric metric)
{
    JobLook *look = view->look;
    bool answer = question(&view->at, metric);
    if (look->assumptions)
        look->assumed = assumptions_add(look->assumptions, look->assumed, question, metric, answer);
    return answer;
}

bool ask_of_job(const StepView *view, JobQuestion *question)
{
    JobLook *look = view->look;
    size_t i = 0;
    while (look->questions[i] && look->questions[i] != question)
        i++;
    if (look->questions[i] != question)
        look->answers[i] = question(view->job, view->site);
    look->questions[i] = question;
    return look->answers[i];
}

bool was_resized_at_will(const StepView *view)
{
    if (view->job->state != STATE_RESIZING)
        return false;
    look_again(view);
    g_autoptr(GPtrArray) failed = job_failed_nodes(view->job);
    return !failed->len && !logged_note(view, ABOUT_JOB, NOTE_NODE_FAILED) &&
           !logged_note(view, ABOUT_NODES, NOTE_NODE_FAILED);
}

const Note *logged_harm(const StepView *view, NoteKind kind, bool (*shows_harm)(const Step *step))
{
    const Note *note = logged_note(view, ABOUT_JOB, kind);
    if (!note || view->step->id != STEP_BATCH)
        return note && shows_harm(view->step) ? note : NULL;
    for (size_t i = 0; i < view->job->step_count; i++) {
        if (view->job->steps[i].id >= 0 && shows_harm(&view->job->steps[i]))
            return NULL;
    }
    return note;
}
