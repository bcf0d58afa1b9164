/* What is to be audited, in the units that the stages use. */
#pragma once
#include "db/database.h"
#include "engine/selection.h"
#include "logs/read/request.h"
#include "sacct/listing.h"
#include "slurm/slurm_conf.h"

typedef struct {
    int64_t now;
    Window window;
    GHashTable *resumes; /* cluster name -> Resume, borrowed; NULL unless one of a series */
    Selection selection;
    SlurmConf *conf;
    bool conf_is_named;  /* by the user */
    SlurmConf *defaults; /* for the clusters that conf does not describe */
    DatabaseOptions database;
    ListingOptions listing; /* instead, if it has a path */
    LogRequest logs;
} Plan;
