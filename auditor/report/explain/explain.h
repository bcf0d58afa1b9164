/* One job's rows, log lines and verdicts, told for a person. */
#pragma once
#include "model/audit.h"

typedef struct {
    const Audit *audit;     /* with a row for each step, healthy or not */
    const GArray *timeline; /* of TimelineLine */
    const Job *sibling;     /* a healthy job like it; may be NULL */
    GArray *sibling_steps;
    bool anonymize;
} JobStory;

char *explain(const JobStory *story);
