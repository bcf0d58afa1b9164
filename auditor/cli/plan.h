/* What the options ask for, checked and in the units that the stages use. */
#pragma once
#include "db/database.h"
#include "engine/selection.h"
#include "logs/match/logs.h"
#include "slurm/slurm_conf.h"

typedef struct {
    const Options *options;
    int64_t now;
    Window window;
    Selection selection;
    SlurmConf *conf;
    Site other_site; /* for the clusters that conf does not describe */
    DatabaseOptions database;
    LogRequest logs;
} Plan;

/* plan must be zeroed, and needs plan_clear even when this fails. */
bool plan_make(Plan *plan, const Options *options, GError **error);
/* Begins the window at since, unless the user gave one. */
void plan_resume(Plan *plan, int64_t since);
Source *plan_open_source(const Plan *plan, GError **error);
const Site *plan_site(const Plan *plan, const char *cluster, bool is_only_cluster);
void plan_clear(Plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)
