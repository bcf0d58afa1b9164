/* What the logs show about the steps of a ledger. */
#pragma once
#include "model/audit.h"
#include "model/ledger.h"
#include "model/testimony.h"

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

typedef struct evidence Evidence;

/* Reads the logs. Adds to audit its failures and notices, and the nodes' state and incidents. */
Evidence *evidence_gather(const LogRequest *request, const Ledger *ledger, Audit *audit,
                          GError **error);

/* Sets suspect[i] for each job of the ledger that the logs give reason to look at. */
void evidence_mark_suspects(const Evidence *evidence, bool *suspect);
/* The parents of array tasks that left telling output under that name. */
GArray *evidence_noted_arrays(const Evidence *evidence);
/* Of Stray, sorted by job and step. */
const GPtrArray *evidence_strays(const Evidence *evidence);
/* Of TimelineLine, in order. */
const GArray *evidence_timeline(const Evidence *evidence);

/* index is the step's place in the ledger. */
Testimony evidence_testify(const Evidence *evidence, const Job *job, uint32_t index);
Testimony evidence_testify_stray(const Evidence *evidence, const Job *job, const Stray *stray);
/* Whether another job of the ledger ran on one of the step's nodes at the same time. */
bool evidence_is_shared(const Evidence *evidence, uint32_t index);
/* When the logs show that the ledger's open job of that index ended; else 0. */
int64_t evidence_job_over(const Evidence *evidence, uint32_t job);

void evidence_free(Evidence *evidence); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)
