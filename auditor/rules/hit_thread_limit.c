/* A step that failed because no more threads or processes could be made. */
#include "rules/rule.h"

static bool has_failed(const Step *step)
{
    return step->exit_code != 0;
}

static Judgement judge(const StepView *view)
{
    const Note *refusal = logged_note(view, ABOUT_STEP, NOTE_SLURM_THREAD_LIMIT);
    refusal = refusal ? refusal : logged_note(view, ABOUT_STEP, NOTE_THREAD_LIMIT);
    refusal = refusal ? refusal : logged_harm(view, NOTE_THREAD_LIMIT, has_failed);
    bool was_hit =
        refusal && view->step->end && view->step->id != STEP_EXTERN && has_failed(view->step);
    Judgement judgement =
        was_hit ? fault(view, SUSPECTED, "it could start no more threads") : nothing_found();
    judgement.cited = refusal;
    return judgement;
}

const Rule hit_thread_limit = {.causes = BIT(THREAD_LIMIT), .judge = judge};
