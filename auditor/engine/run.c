#include "engine/run.h"

#include "diagnose/verdict.h"
#include "model/thresholds.h"
#include "rules/sensors.h"

static const SlurmConf *conf_of(const Run *run, const char *cluster)
{
    const Plan *plan = run->plan;
    /* A file that the user named for the only cluster there is describes it, whatever its name. */
    bool describes = !plan->conf->cluster ||
                     g_ascii_strcasecmp(plan->conf->cluster, cluster) == 0 ||
                     (run->source->clusters->len == 1 && plan->conf_is_named);
    return describes ? plan->conf : plan->defaults;
}

Baseline *run_baseline(Run *run, uint32_t cluster)
{
    while (run->baselines->len <= cluster) {
        const char *name =
            audit_keep(run->audit, run->source->clusters->pdata[run->baselines->len]);
        const SlurmConf *conf = conf_of(run, name);
        step_index_add_cluster(run->index, conf->capacities);
        g_ptr_array_add(run->baselines, baseline_new(&conf->site, run->source->fields, run->index));
        g_ptr_array_add(run->clusters, (char *)name);
    }
    return run->baselines->pdata[cluster];
}

JobRole run_role(const Run *run, const Job *job)
{
    const Window *window = &run->plan->window;
    bool in_window = job->end ? job->end >= window->since && job->end < window->until
                              : job->start && job->start < window->until;
    if ((!in_window && !job->undated) ||
        !selection_has_job(&run->plan->selection, run->source->clusters->pdata[job->cluster], job))
        return JOB_CONTEXT;
    /* An end well ahead of this clock, as in a listing from another zone, is not a fresh one. */
    bool is_fresh = job->end > window->settled && job->end <= run->plan->now + CLOCK_SLACK_S;
    return is_fresh ? JOB_DEFERRED : JOB_AUDITED;
}

bool job_stands_alone(const Job *job)
{
    for (size_t i = 0; !job->end && i < job->step_count; i++) {
        if (!job->steps[i].end)
            return false;
    }
    return !job->end;
}

bool run_first_look_stands(const Run *run, const IndexedStep *step)
{
    StepInCluster at =
        step_in_cluster(run->baselines->pdata[indexed_job(run->index, step->job)->cluster], step);
    return !step->faulty && assumptions_hold(run->assumptions, &at);
}

/* How long the step's tasks ran: not while it was only waiting to be closed. */
static int64_t working_seconds(const Job *job, const Step *step, const LogFacts *logs)
{
    int64_t end = step->end && job->end ? MIN(step->end, job->end) : MAX(step->end, job->end);
    if (logs->last_done > step->start && !step->end)
        end = end ? MIN(end, logs->last_done) : logs->last_done;
    return MAX(end - step->start, 0);
}

Row run_judge(Run *run, JobLook *look, const Step *step, const IndexedStep *indexed,
              const LogFacts *logs, const Absence *absence)
{
    Assessment found = rules_second_look(look, step, indexed, logs, absence);
    StepInCluster at = step_in_cluster(look->baseline, indexed);
    g_autoptr(GPtrArray) sensor_nodes = found.faults ? g_ptr_array_new() : NULL;
    for (uint32_t rank = 0; found.faults && rank < at.nodes->count; rank++) {
        if (sensor_was_out(&at, rank))
            g_ptr_array_add(sensor_nodes, (char *)node_name(run->index, at.nodes->nodes[rank]));
    }
    JudgedStep judged = {look->job, step, &look->baseline->site, &found, logs, sensor_nodes};
    Row row = {.cluster = run->clusters->pdata[look->job->cluster],
               .step = *step,
               .verdict = verdict_reach(&judged, run->audit->strings)};
    bool has_length = step->start && (step->end || !absence);
    row.missing_joules = cost_missing_joules(
        &row, found.faults && has_length ? baseline_draw(look->baseline, at.nodes) : 0,
        absence ? step_elapsed(step) : working_seconds(look->job, step, logs));
    return row;
}
