/* A step that ran, by the logs, and has no row. */
#include "rules/rule.h"

/* Whether a time of the missing row, about `time` and surely from `earliest` on, could be before
 * the horizon of a purge that spared a row with the time `spared`. slurmdbd's own horizon is a
 * whole hour; but where older rows are gone too, they may have been deleted by hand up to any time.
 */
static bool may_be_older(const Absence *absence, int64_t time, int64_t earliest, int64_t spared)
{
    int64_t horizon = spared - spared % PURGE_STEP_S;
    return MAX(earliest, time - PURGE_SLACK_S) < horizon ||
           (time < spared && absence->first_lost < horizon);
}

/* slurmdbd purges ended steps by their start up to 22.05, and by their end from 23.02. Either way,
 * a purge that took this step would have taken any that began and ended no later. */
static bool may_be_purged(const StepView *view)
{
    const Job *job = view->job;
    const Absence *absence = view->absence;
    StepTimes logged = absence->logged.end == TIME_UNDATED ? (StepTimes){0} : absence->logged;
    /* The rows of batch and extern steps start with their job, and last as long. */
    bool spans_job = view->step->id < 0;
    int64_t start = MAX(spans_job ? 0 : logged.start, absence->job_began);
    start = start ? start : MIN(logged.end, absence->read_from);
    int64_t end = logged.end ? logged.end : spans_job ? job->end : start;
    end = MAX(job->end ? MIN(end, job->end) : end, start);
    for (size_t i = 0; i < G_N_ELEMENTS(view->absence->oldest); i++) {
        const StepTimes *spared = &view->absence->oldest[i];
        if (!may_be_older(absence, start, job->start, spared->start) &&
            !may_be_older(absence, end, start, spared->end))
            return false;
    }
    return true;
}

static Judgement judge(const StepView *view)
{
    const Site *site = view->site;
    if (site->steps_unstored ||
        (site->max_step_records && view->step->id >= site->max_step_records) || may_be_purged(view))
        return nothing_found();
    /* With no sign of its start, it may have run for long enough to be purged. */
    return fault(view, view->absence->job_began ? PROVEN : SUSPECTED,
                 "it ran, by the logs, but has no row");
}

/* A listing may be filtered, so absence from it proves nothing. */
const Rule missing_step = {.needs = FIELD_RAW_ROWS,
                           .spoils = EVERY_METRIC,
                           .causes = NO_REPORT_CAUSES | BIT(RECORD_LOST),
                           .rowless = true,
                           .judge = judge};
