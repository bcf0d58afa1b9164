/* A whole audit of jobs that are held in memory, and of the logs in the test's folder. */
#pragma once
#include "engine/engine.h"
#include "rows.h"
#include "scratch.h"

#define STEPS(...)                                                                                 \
    .steps = (Step[]){__VA_ARGS__}, .step_count = sizeof((Step[]){__VA_ARGS__}) / sizeof(Step)

static struct {
    const Job *jobs; /* one with id 0 ends them */
    unsigned again;  /* a bit for each that was fetched for a second look */
} memory;

static bool memory_scan(Source *source G_GNUC_UNUSED, const Scope *scope, JobSink *sink,
                        void *context, GError **error G_GNUC_UNUSED)
{
    for (const Job *job = memory.jobs; job->id; job++) {
        bool is_asked_for = false;
        for (guint i = 0; scope->kind == SCOPE_IDS && i < scope->ids->len; i++)
            is_asked_for |= g_array_index(scope->ids, uint32_t, i) == job->id;
        memory.again |= (unsigned)is_asked_for << (job - memory.jobs);
        if (is_asked_for || scope->kind == SCOPE_WINDOW)
            sink(context, job);
    }
    return true;
}

static void memory_free(Source *source)
{
    g_free(source);
}

/* The linker takes this instead of the library's, so the engine runs as it does for a listing. */
Source *listing_open(const ListingOptions *options, GError **error G_GNUC_UNUSED)
{
    Source *source = g_new(Source, 1);
    *source = (Source){.scan = memory_scan,
                       .free = memory_free,
                       .name = g_strdup(options->path),
                       .clusters = g_ptr_array_new(),
                       .fields = FIELD_ALL & ~FIELD_RAW_ROWS,
                       .notices = g_ptr_array_new(),
                       .failures = g_ptr_array_new()};
    g_ptr_array_add(source->clusters, "lab");
    return source;
}

typedef struct {
    Plan plan;
    Run run;
} Audited;

/* logs holds the slurmd logs of n1 and n2, or NULL for each. */
static inline void audit_jobs(Audited *audited, const Job *jobs, const char *const logs[2],
                              RowsWanted wanted)
{
    static char *paths[] = {"logs", NULL};
    if (logs[0])
        scratch_write("logs/n1/slurmd.log", logs[0]);
    if (logs[1])
        scratch_write("logs/n2/slurmd.log", logs[1]);
    memory.jobs = jobs;
    memory.again = 0;
    Plan *plan = &audited->plan;
    *plan = (Plan){.now = END + DAY,
                   .window = {0, NO_LIMIT, END + DAY},
                   .confs = g_ptr_array_new(),
                   .defaults = slurm_conf_new(),
                   .listing = {.path = "memory"},
                   .logs = {.paths = logs[0] || logs[1] ? paths : NULL,
                            .zone = g_time_zone_new_utc(),
                            .now = END + DAY}};
    plan->defaults->site = (Site)SITE();
    g_ptr_array_add(plan->confs, plan->defaults);
    ck_assert(selection_parse(&plan->selection, &(SelectionOptions){0}, NULL));
    ck_assert(run_audit(&audited->run, plan, wanted, NULL));
}

static inline void audited_clear(Audited *audited)
{
    run_clear(&audited->run);
    selection_clear(&audited->plan.selection);
    g_time_zone_unref(audited->plan.logs.zone);
    g_ptr_array_unref(audited->plan.confs);
    slurm_conf_free(audited->plan.defaults);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Audited, audited_clear)

/* Lines of a slurmd log, on the day of START. */
#define LINE(time, text) "[2023-11-14T" time ".000] " text "\n"
#define LAUNCH(time, id) LINE(time, "launch task StepId=" id " request from UID:1")
#define FINISH(time, id) LINE(time, "[" id "] done with step")
