/* One look at one job.
 *
 * The first look has the survey's columns, the rows read so far and no logs. It notes what the
 * rules asked about the cluster and the logs. A job gets a second look, with everything, if a step
 * seemed faulty or if the true answer to one of those questions turns out to be another. */
#pragma once
#include "model/assessment.h"
#include "rules/assumptions.h"

enum { MAX_JOB_QUESTIONS = 8 };

#define ALWAYS_LOOK_AGAIN UINT64_MAX /* for JobLook.asked */

typedef bool JobQuestion(const Job *job, const Site *site);

/* The caller sets the first four. */
typedef struct {
    const Job *job;
    const Baseline *baseline;
    Assumptions *assumptions; /* for the first look */
    GStringChunk *reasons;    /* for the second */
    LogSigns asked;           /* result of the first: what in the logs would matter */
    uint32_t assumed;
    JobQuestion *questions[MAX_JOB_QUESTIONS];
    bool answers[MAX_JOB_QUESTIONS];
} JobLook;

/* What is known of a step that has no row. */
typedef struct {
    int64_t logged, done;           /* its first line, and its last `done with` or 0 */
    int64_t first_start, first_end; /* of the ended steps that the cluster still has */
} Absence;
