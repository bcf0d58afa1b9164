/* What the logs show about the steps of a step index. */
#pragma once
#include "model/audit.h"
#include "model/log_facts.h"
#include "model/step_index.h"

typedef struct {
    char **paths;             /* may be NULL */
    const char *default_path; /* SlurmdLogFile, used where nothing else is given; may be NULL */
    const char *command;      /* may be NULL */
    unsigned timeout_s;
    GTimeZone *zone;
    GHashTable *aliases; /* host name -> node name */
    Window window;
    const GArray *job_ids; /* NULL unless only these jobs are of interest */
    bool wants_timeline;   /* of those jobs */
} LogRequest;

typedef struct logs Logs;

/* Reads the logs. Adds to audit its failures and notices, and the nodes' state and incidents. */
Logs *logs_read(const LogRequest *request, const StepIndex *step_index, Audit *audit,
                GError **error);

/* Sets suspect[i] for each job of the step index that the logs give reason to look at. */
void logs_mark_suspects(const Logs *logs, bool *suspect);
/* The parents of array tasks that left telling output under that name. */
GArray *logs_noted_arrays(const Logs *logs);
/* Of Unmatched, sorted by job and step. */
const GPtrArray *logs_unmatched(const Logs *logs);
/* Of TimelineLine, in order. */
const GArray *logs_timeline(const Logs *logs);

/* index is the step's place in the step index. */
LogFacts logs_facts_of_step(const Logs *logs, const Job *job, uint32_t index);
LogFacts logs_facts_of_unmatched(const Logs *logs, const Job *job, const Unmatched *unmatched);
/* Whether another job of the step index ran on one of the step's nodes at the same time. */
bool logs_is_shared(const Logs *logs, uint32_t index);
/* When the logs show that the step index's open job of that index ended; else 0. */
int64_t logs_job_over(const Logs *logs, uint32_t job);

void logs_free(Logs *logs); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Logs, logs_free)
