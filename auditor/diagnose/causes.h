/* Names the most specific cause that the evidence supports. */
#pragma once
#include "model/assessment.h"
#include "slurm/site.h"

typedef struct {
    const Job *job;
    const Step *step;
    const Site *site;
    const Assessment *found;
    const LogFacts *logs;
    const GPtrArray *sensor_nodes; /* those whose energy sensor was out of order; may be NULL */
} JudgedStep;

typedef struct {
    Cause cause;
    GPtrArray *suspects; /* node names */
    GString *evidence;
    const Remedy *remedy; /* may be NULL */
    const char *file;     /* set when the evidence comes from a log */
} Diagnosis;

Diagnosis diagnose(const JudgedStep *judged);
void diagnosis_clear(Diagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)
