/* The rules that need only the job's own rows. */
#pragma once
#include "model/step_index.h"

/* Fills facts[i], but for its `job`, for each step of job. */
void screen_job(const Job *job, const Site *site, StepIndex *step_index, IndexedStep *facts);
/* The findings that a source with these fields cannot show. */
Findings screen_ruled_out(Fields fields);
/* Whether job is open long after its time limit. */
bool job_is_overdue(const Job *job, const Site *site);
