#include "diagnose/rowtext.h"

#include "util/text.h"
#include "util/wallclock.h"

static void describe_impossible(const Case *c, GString *text)
{
    const Step *step = c->step;
    if (c->facts->flags & ROW_ENERGY_IMPOSSIBLE)
        g_string_append_printf(text, "%.3g J in %s is more than its nodes can draw",
                               (double)step->energy, SPAN_TEXT(step->end - step->start));
    else
        g_string_append(text, "its memory or CPU time is not what its nodes could give");
}

static const char *describe_bad_times(const Job *job, const Step *step)
{
    if (step->end && step->end < step->start)
        return "it ends before it starts";
    if (step->start < job->start)
        return "it starts before its job";
    if (job->state == STATE_CANCELLED)
        return "the job and all its steps were cancelled at one moment, as by a cold start of "
               "slurmctld";
    return "the job ends when it began, as sacctmgr show runawayjobs leaves it";
}

void row_describe(const Case *c, GString *text)
{
    const Step *step = c->step;
    Finding chief = findings_chief(c->facts->faults);
    if (chief == IMPOSSIBLE_VALUE)
        describe_impossible(c, text);
    else if (chief == BAD_TIMES)
        g_string_append(text, describe_bad_times(c->job, step));
    else if (chief == PARTIAL_USAGE && step->min_rss != ABSENT && step->ave_rss < step->min_rss)
        g_string_append_printf(text, "its memory total covers at most %.0f%% of its tasks",
                               100 * (double)step->ave_rss / (double)step->min_rss);
    else if (chief == LOW_ENERGY)
        g_string_append_printf(text, "it drew %u W a node, far less than other steps there",
                               c->facts->watts);
    else if (chief == ENDS_AFTER_JOB)
        g_string_append_printf(text, "it ended %s after its job",
                               SPAN_TEXT(step->end - c->job->end));
    else if (chief == RUNAWAY_JOB)
        g_string_append_printf(text, "the job is still open %s after its start; its limit is %s",
                               SPAN_TEXT(c->job->as_of - c->job->start),
                               SPAN_TEXT(c->job->limit_s));
    else if (step->exit_code == EXIT_NO_REPORT)
        g_string_append(text, "slurmctld closed it without a report from any node");
    else if (chief <= ZERO_DISK || chief == ZERO_CPU)
        g_string_append_printf(text, "it ran %s and %s, unlike other steps",
                               SPAN_TEXT(step_elapsed(step)), finding_info[chief].meaning);
    else
        g_string_append_printf(text, "it %s", finding_info[chief].meaning);
}
