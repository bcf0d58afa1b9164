/* A step that ran, by the logs, and has no row. */
#include "rules/rule.h"

/* Purging goes by a step's start up to 22.05 and by its end after; the second leaves long steps
 * that began well before any that is left ended. */
static bool was_purged(const Absence *absence)
{
    bool purged_by_end = absence->first_end - absence->first_start > CLOCK_SLACK_S;
    return absence->logged + MINUTE < absence->first_start ||
           (purged_by_end && absence->done && absence->done < absence->first_end);
}

static Judgement judge(const StepView *view)
{
    const Site *site = view->site;
    if (site->steps_unstored ||
        (site->max_step_records && view->step->id >= site->max_step_records) ||
        (view->absence->logged != TIME_UNDATED && was_purged(view->absence)))
        return nothing_found();
    return fault(view, PROVEN, "it ran, by the logs, but has no row");
}

/* A listing may be filtered, so absence from it proves nothing. */
const Rule missing_step = {.needs = FIELD_RAW_ROWS,
                           .spoils = EVERY_METRIC,
                           .causes = NO_REPORT_CAUSES | BIT(RECORD_LOST),
                           .rowless = true,
                           .judge = judge};
