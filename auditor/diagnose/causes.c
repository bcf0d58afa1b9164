#include "diagnose/causes.h"

#include "diagnose/amend.h"
#include "diagnose/ranks.h"
#include "util/text.h"
#include "util/wallclock.h"

#define UNRECORDED (BIT(NEVER_ENDED) | BIT(MISSING_STEP) | BIT(RUNAWAY_JOB))
#define UNREPORTED                                                                                 \
    (UNRECORDED | BIT(PARTIAL_USAGE) | BIT(ENDS_AFTER_JOB) | BIT(ZERO_RSS) | BIT(ZERO_CPU))
#define OF_ENERGY (BIT(ZERO_ENERGY) | BIT(LOW_ENERGY) | BIT(IMPOSSIBLE_VALUE))
#define OF_GATHERER (BIT(ZERO_RSS) | BIT(ZERO_DISK) | BIT(ZERO_CPU) | BIT(IMPOSSIBLE_VALUE))

static bool cite(Diagnosis *d, const Note *note)
{
    if (!note)
        return false;
    g_string_assign(d->evidence, note->text);
    d->file = note->file;
    if (note->node)
        g_ptr_array_add(d->suspects, (char *)note->node);
    return true;
}

/* Returns the trace of the first, or NULL. */
static const StepOnNode *suspect_by_fate(const Case *c, unsigned fates, Diagnosis *d)
{
    const StepOnNode *first = NULL;
    for (unsigned rank = 0; rank < c->log_facts->on_nodes->len; rank++) {
        const StepOnNode *on_node = step_on_node(c, rank);
        if (!(fates & 1U << on_node->fate))
            continue;
        g_ptr_array_add(d->suspects, (char *)on_node->node);
        first = first ? first : on_node;
    }
    return first;
}

static bool by_unkillable(const Case *c G_GNUC_UNUSED, const Reading *r, Diagnosis *d)
{
    return cite(d, r->of_step[NOTE_UNKILLABLE]);
}

static bool by_thread_limit(const Case *c, const Reading *r, Diagnosis *d)
{
    return cite(d, find_thread_limit(c, r)) || cite(d, r->of_nodes[NOTE_THREAD_LIMIT]);
}

static bool by_oom(const Case *c, const Reading *r, Diagnosis *d)
{
    return cite(d, find_oom(c, r));
}

static bool by_failed_launch(const Case *c G_GNUC_UNUSED, const Reading *r, Diagnosis *d)
{
    return cite(d, r->of_step[NOTE_LAUNCH_FAILED]) || cite(d, r->of_nodes[NOTE_LAUNCH_FAILED]);
}

static bool by_slurmd_fatal(const Case *c G_GNUC_UNUSED, const Reading *r, Diagnosis *d)
{
    return cite(d, r->of_nodes[NOTE_SLURMD_FATAL]);
}

static bool by_clock(const Case *c G_GNUC_UNUSED, const Reading *r, Diagnosis *d)
{
    return cite(d, r->of_step[NOTE_CLOCK_REJECTED]) || cite(d, r->of_nodes[NOTE_CLOCK_REJECTED]);
}

static bool by_node_failure(const Case *c, const Reading *r, Diagnosis *d)
{
    const Note *named =
        r->of_job[NOTE_NODE_FAILED] ? r->of_job[NOTE_NODE_FAILED] : r->of_nodes[NOTE_NODE_FAILED];
    if (named && named->node)
        return cite(d, named);
    if (r->of_nodes[NOTE_BOOTED])
        return cite(d, r->of_nodes[NOTE_BOOTED]);
    if ((!named && c->job->state != STATE_NODE_FAIL) || !step_lasted_to_job_end(c->step, c->job))
        return false;
    const StepOnNode *stopped = suspect_by_fate(c, 1U << FATE_SILENT | 1U << FATE_UNFINISHED, d);
    if (!stopped) {
        if (r->count[FATE_FINISHED])
            suspect_by_fate(c, 1U << FATE_UNKNOWN, d);
        if (!cite(d, named))
            g_string_assign(d->evidence, "the job ended as NODE_FAIL");
        return true;
    }
    g_string_printf(d->evidence, "the job lost a node, and %s never logged the step's end",
                    stopped->node);
    d->file = stopped->file;
    return true;
}

static bool by_silence(const Case *c, const Reading *r, Diagnosis *d)
{
    if (cite(d, r->of_step[NOTE_STEPD_FATAL]))
        return true;
    const StepOnNode *silent = suspect_by_fate(c, 1U << FATE_SILENT, d);
    if (!silent)
        return false;
    g_string_printf(d->evidence, "%s launched the step", silent->node);
    if (silent->launch > TIME_UNDATED)
        g_string_append_printf(d->evidence, " at %s", TIME_TEXT(silent->launch));
    g_string_append(d->evidence, " and never logged its end, though its log goes on");
    if (r->nodes > 1)
        g_string_append_printf(d->evidence, "; %u of %u nodes finished", r->count[FATE_FINISHED],
                               r->nodes);
    d->file = silent->file;
    return true;
}

/* The log of an idle node ends with the step that it never finished. */
static bool by_last_launch(const Case *c, const Reading *r, Diagnosis *d)
{
    bool others_finished = r->count[FATE_FINISHED] + r->count[FATE_UNFINISHED] == r->nodes;
    /* In a job that may still be running, some nodes' tasks may only have ended sooner. */
    bool is_over = c->job->end || c->log_facts->job_over;
    bool shows_loss = c->step->exit_code == EXIT_NO_REPORT ||
                      (c->facts->faults & BIT(PARTIAL_USAGE)) ||
                      (is_over && r->count[FATE_FINISHED]);
    const StepOnNode *last =
        others_finished && shows_loss ? suspect_by_fate(c, 1U << FATE_UNFINISHED, d) : NULL;
    if (last)
        g_string_printf(d->evidence,
                        "%s launched the step, and its log stops before the step's end",
                        last->node);
    return last != NULL;
}

static bool by_absence(const Case *c, const Reading *r G_GNUC_UNUSED, Diagnosis *d)
{
    const StepOnNode *absent = suspect_by_fate(c, 1U << FATE_ABSENT, d);
    if (!absent)
        return false;
    g_string_printf(d->evidence, "%s never logged the step's launch", absent->node);
    d->file = absent->file;
    return true;
}

static bool by_rank_timeout(const Case *c, const Reading *r, Diagnosis *d)
{
    const Note *timeout = r->of_step[NOTE_RANK_TIMEOUT];
    if (!timeout)
        return false;
    g_autoptr(GArray) missing = ranks_missing(c->log_facts->notes, timeout);
    for (guint i = 0; i < missing->len; i++) {
        uint32_t rank = g_array_index(missing, uint32_t, i);
        if (c->log_facts->all_nodes && rank < r->nodes)
            g_ptr_array_add(d->suspects, (char *)step_on_node(c, rank)->node);
    }
    g_string_assign(d->evidence, timeout->text);
    ranks_describe(missing, d->evidence);
    d->file = timeout->file;
    return true;
}

static bool by_slowness(const Case *c, const Reading *r, Diagnosis *d)
{
    bool outlasted_job = c->job->end && r->last_done > c->job->end + c->site->late_grace_s;
    /* With these, it is the row's times that are at fault. */
    const Findings unreliable = BIT(MISSING_STEP) | BIT(RUNAWAY_JOB) | BIT(BAD_TIMES);
    if (!r->all_finished || (c->facts->faults & unreliable) ||
        (!outlasted_job && !r->missed_the_close))
        return cite(d, r->of_step[NOTE_STALL]);
    /* A node that waited in vain finishes a minute after its peers: the slow one is later yet. */
    for (unsigned rank = 0; rank < r->nodes; rank++) {
        const StepOnNode *on_node = step_on_node(c, rank);
        if (on_node->done < r->last_done - 1)
            continue;
        g_ptr_array_add(d->suspects, (char *)on_node->node);
        if (d->suspects->len > 1)
            continue;
        g_string_printf(d->evidence, "%s finished the step at %s, %s after %s", on_node->node,
                        TIME_TEXT(on_node->done),
                        SPAN_TEXT(on_node->done - (outlasted_job ? c->job->end : c->step->end)),
                        outlasted_job ? "the job's end" : "its row was closed");
        d->file = on_node->file;
    }
    return true;
}

static bool by_lost_record(const Case *c, const Reading *r, Diagnosis *d)
{
    if (cite(d, r->of_nodes[NOTE_RECORDS_DROPPED])) {
        g_ptr_array_set_size(d->suspects, 0);
        return true;
    }
    int64_t over = c->log_facts->job_over;
    /* Without a row, the step's nodes are only those whose logs show it. */
    bool ran_well = c->facts->faults & BIT(MISSING_STEP)
                        ? r->count[FATE_FINISHED] &&
                              r->count[FATE_FINISHED] + r->count[FATE_UNKNOWN] == r->nodes
                        : r->all_finished;
    if (!over && !ran_well)
        return false;
    int64_t when = over ? over : r->last_done;
    g_string_printf(d->evidence, "the logs show the %s ending normally", over ? "job" : "step");
    if (when)
        g_string_append_printf(d->evidence, " at %s", TIME_TEXT(when));
    d->file = "";
    for (unsigned rank = 0; rank < r->nodes && !*d->file; rank++)
        d->file = step_on_node(c, rank)->file ? step_on_node(c, rank)->file : "";
    return true;
}

static bool by_sensor(const Case *c, const Reading *r, Diagnosis *d)
{
    bool of_energy = (c->facts->faults & OF_ENERGY & ~BIT(IMPOSSIBLE_VALUE)) ||
                     (c->facts->flags & ROW_ENERGY_IMPOSSIBLE);
    if (!of_energy || (c->facts->flags & ROW_BLANK))
        return false;
    if (!cite(d, r->of_step[NOTE_ENERGY_FAILED]))
        cite(d, r->of_nodes[NOTE_ENERGY_FAILED]);
    for (guint i = 0; !d->file && c->sensor_nodes && i < c->sensor_nodes->len; i++)
        g_ptr_array_add(d->suspects, c->sensor_nodes->pdata[i]);
    return true;
}

static bool by_gatherer(const Case *c, const Reading *r, Diagnosis *d)
{
    return cite(d, r->of_step[NOTE_GATHER_FAILED]) || cite(d, r->of_nodes[NOTE_GATHER_FAILED]) ||
           !(c->facts->flags & ROW_BLANK);
}

/* Most specific first. Each is asked only about the findings that it could explain. */
static const struct {
    Cause cause;
    Findings explains;
    bool (*holds)(const Case *c, const Reading *reading, Diagnosis *diagnosis);
} explanations[] = {
    {UNKILLABLE_STEP, UNREPORTED, by_unkillable},
    {THREAD_LIMIT, UNREPORTED | BIT(HIT_THREAD_LIMIT), by_thread_limit},
    {OOM_KILL, BIT(UNRECORDED_OOM) | BIT(ZERO_RSS), by_oom},
    {LAUNCH_FAILURE, UNREPORTED, by_failed_launch},
    {SLURMD_FATAL, UNREPORTED, by_slurmd_fatal},
    {NODE_FAILURE, UNREPORTED | BIT(LOW_ENERGY), by_node_failure},
    {CLOCK_SKEW, UNREPORTED | BIT(BAD_TIMES), by_clock},
    {STEPD_DIED, UNREPORTED, by_silence},
    {STEPD_DIED, UNREPORTED, by_last_launch},
    {LAUNCH_FAILURE, UNREPORTED & ~UNRECORDED, by_absence},
    {SLOW_COMPLETION, UNREPORTED, by_rank_timeout},
    {SLOW_COMPLETION, UNREPORTED, by_slowness},
    {RECORD_LOST, UNRECORDED, by_lost_record},
    {ENERGY_SENSOR, OF_ENERGY, by_sensor},
    {GATHERER_FAULT, OF_GATHERER, by_gatherer},
};

Diagnosis diagnose(const Case *c, const Reading *reading)
{
    Diagnosis d = {CAUSE_UNKNOWN, g_ptr_array_new(), g_string_new(NULL), NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(explanations) && d.cause == CAUSE_UNKNOWN; i++) {
        if ((c->facts->faults & explanations[i].explains) && explanations[i].holds(c, reading, &d))
            d.cause = explanations[i].cause;
    }
    /* Those that finished are cleared, which leaves the ones whose logs are worth fetching. */
    if (d.cause == CAUSE_UNKNOWN && reading->count[FATE_FINISHED])
        suspect_by_fate(c, ~(1U << FATE_FINISHED), &d);
    return d;
}

void diagnosis_clear(Diagnosis *diagnosis)
{
    g_ptr_array_unref(diagnosis->suspects);
    g_string_free(diagnosis->evidence, TRUE);
}
