#include "rules/zeros.h"

#include "rules/sampling.h"
#include "rules/start.h"

/* A row with nothing in it, for a reason that sampling has no part in, gets no other excuse. */
static Cause excuse_in_rows(const StepView *view, Metric metric)
{
    const Step *step = view->step;
    if (metric == METRIC_DISK && has_value(step->usage[METRIC_DISK_WRITE]))
        return NOT_GATHERED;
    Cause unsampled = metric == METRIC_ENERGY ? sampling_too_short(view) : sampling_excuse(view);
    if (!view->blank)
        return unsampled;
    if (was_resized_at_will(view))
        return RESIZED;
    if (view->elapsed < MESSAGE_S)
        return step->exit_code ? NEVER_RAN : unsampled;
    bool lost_cpu =
        step->usage[METRIC_CPU] == 0 && step->id != STEP_EXTERN && !view->site->sampling_off;
    return step->exit_code == EXIT_NO_REPORT || lost_cpu ? CAUSE_NONE : unsampled;
}

Metrics zeros_unexcused(const StepView *view)
{
    Metrics lacked = 0;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (metric_info[metric].role == RATED && lacks(view, metric) &&
            !excuse_in_rows(view, metric))
            lacked |= BIT(metric);
    }
    return lacked;
}

static bool step_as_short_has_memory(const StepInCluster *at, Metric metric G_GNUC_UNUSED)
{
    int64_t span = (int64_t)at->step->end - at->step->start;
    return at->baseline->shortest_with_rss &&
           at->baseline->shortest_with_rss <= span + FIRST_SAMPLE_LAG_S;
}

/* An `#SBATCH --acctg-freq=0` line leaves no other trace. */
static bool has_no_sample(const Job *job, const Site *site G_GNUC_UNUSED)
{
    return !(job_measured(job) & (BIT(METRIC_MEMORY) | BIT(METRIC_DISK)));
}

static bool has_lost_step(const Job *job, const Site *site G_GNUC_UNUSED)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].id != STEP_EXTERN && !step_measured(&job->steps[i]))
            return true;
    }
    return false;
}

static bool nodes_sampled_later_jobs(const StepInCluster *at, Metric metric G_GNUC_UNUSED)
{
    for (uint32_t rank = 0; rank < at->nodes->count; rank++) {
        if (node_at(at, rank)->last_sampled <= at->step->start)
            return false;
    }
    return at->nodes->count > 0;
}

/* The gatherers of several nodes do not all fail for one job and work for the next. */
static Judgement sampling_was_off(const StepView *view)
{
    if (logged_note(view, ABOUT_STEP, NOTE_SAMPLING_OFF))
        return expected(SAMPLING_DISABLED);
    return view->job->node_count > 1 && ask_of_job(view, has_no_sample) &&
                   !ask_of_job(view, has_lost_step) &&
                   ask(view, nodes_sampled_later_jobs, METRIC_MEMORY)
               ? inferred(SAMPLING_DISABLED)
               : nothing_found();
}

static bool may_not_have_been_sampled(const StepView *view)
{
    return !view->blank &&
           (((view->fields & BIT(METRIC_DISK)) && ask_of_job(view, has_no_sample)) ||
            ask(view, may_be_below_interval, METRIC_MEMORY));
}

Judgement zeros_excuse(const StepView *view, Metric metric, Question *is_gathered)
{
    Cause excuse = excuse_in_rows(view, metric);
    bool is_guess = excuse == SHORT_STEP && view->elapsed >= long_step_s(view->site);
    bool missed_a_sample = excuse == SHORT_STEP && view->blank && view->step->id != STEP_EXTERN &&
                           view->sure_s >= view->site->sample_s + FIRST_SAMPLE_LAG_S &&
                           ask(view, step_as_short_has_memory, METRIC_MEMORY);
    if (excuse && !missed_a_sample)
        return is_guess ? inferred(excuse) : expected(excuse);
    Judgement never_ran = start_never_came(view);
    if (never_ran.certainty)
        return never_ran;
    /* A row that is blank where the gatherer gives no CPU time was not lost: it is only short. */
    bool lost = view->blank &&
                (!(view->fields & BIT(METRIC_CPU)) || ask(view, cluster_gathers, METRIC_CPU));
    if (!lost && view->span < long_step_s(view->site))
        return inferred(SHORT_STEP);
    if (!ask(view, is_gathered, metric))
        return plugin_of(view->site, metric) == PLUGIN_OFF ? expected(NOT_GATHERED)
                                                           : inferred(NOT_GATHERED);
    if (!lost && ask(view, is_below_learned_interval, metric))
        return inferred(SHORT_STEP);
    return metric != METRIC_ENERGY && !lost ? sampling_was_off(view) : nothing_found();
}

Judgement zeros_fault(const StepView *view, Finding finding, Certainty certainty)
{
    if (start_is_in_doubt(view) || (finding != ZERO_CPU && may_not_have_been_sampled(view)))
        certainty = MIN(certainty, LIKELY);
    if (view->step->exit_code == EXIT_NO_REPORT)
        return fault(view, certainty, "slurmctld closed it without a report from any node");
    return fault(view, certainty, "it ran %s and %s, unlike other steps", SPAN_TEXT(view->elapsed),
                 finding_info[finding].meaning);
}
