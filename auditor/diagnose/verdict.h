/* Weighs what a step's row shows against what the logs say. */
#pragma once
#include "model/audit.h"
#include "model/log_facts.h"
#include "model/step_index.h"

typedef struct {
    const Job *job;
    const Step *step;
    IndexedStep *facts; /* as the rules left them; amended with what the logs add or excuse */
    const Site *site;
    const LogFacts *log_facts;
    const GPtrArray *sensor_nodes; /* those whose energy sensor was out of order; may be NULL */
} Case;

/* The texts of the verdict are kept in audit. */
Verdict verdict_reach(const Case *c, Audit *audit);
