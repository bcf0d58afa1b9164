/* Which logs to read, and for what. */
#pragma once
#include "model/job.h"

typedef struct {
    char **paths;             /* may be NULL */
    const char *default_path; /* SlurmdLogFile, used where nothing else is given; may be NULL */
    const char *command;      /* may be NULL */
    unsigned timeout_s;
    GTimeZone *zone;
    GHashTable *aliases; /* host name -> node name */
    Window window;
    int64_t now;
    bool narrowed;         /* by a selection */
    const GArray *job_ids; /* NULL unless only these jobs are of interest */
    bool wants_timeline;   /* of those jobs */
} LogRequest;
