/* A step that was killed for memory, where Slurm's state for it does not say so. */
#include "rules/rule.h"

static bool shows_kill(const Step *step)
{
    return step_was_killed(step) || step->state == STATE_OUT_OF_MEMORY;
}

static const Note *find_kill(const StepView *view)
{
    const Note *named = logged_note(view, ABOUT_STEP, NOTE_OOM);
    if (named || (named = logged_harm(view, NOTE_OOM, shows_kill)))
        return named;
    if (view->job->state != STATE_COMPLETED && view->job->state != STATE_FAILED)
        return NULL;
    /* The kernel does not always say whose process it killed. */
    const Note *kill =
        step_was_killed(view->step) ? logged_note(view, ABOUT_NODES, NOTE_OOM) : NULL;
    /* In a job that succeeded, `Killed` is as likely its program's own word or doing. */
    if (!kill || kill->last + KILL_TO_END_S < view->step->end)
        kill = view->job->state == STATE_FAILED ? logged_harm(view, NOTE_KILLED, shows_kill) : NULL;
    bool slurm_sent_it = logged_note(view, ABOUT_STEP, NOTE_CANCELLED) ||
                         logged_note(view, ABOUT_JOB, NOTE_CANCELLED);
    return slurm_sent_it ? NULL : kill;
}

static Judgement judge(const StepView *view)
{
    const Step *step = view->step;
    const Note *kill = find_kill(view);
    bool is_unrecorded = kill && step->end && step->id != STEP_EXTERN &&
                         step->state != STATE_OUT_OF_MEMORY && step->state != STATE_UNKNOWN;
    Judgement judgement =
        is_unrecorded ? fault(view, SUSPECTED, "it was killed for memory") : nothing_found();
    judgement.cited = kill;
    return judgement;
}

const Rule unrecorded_oom = {.causes = BIT(OOM_KILL), .judge = judge};
