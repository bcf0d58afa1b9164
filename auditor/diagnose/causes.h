/* Names the most specific cause that the evidence supports. */
#pragma once
#include "diagnose/reading.h"

typedef struct {
    Cause cause;
    GPtrArray *suspects; /* node names */
    GString *evidence;
    const char *file; /* set when the evidence comes from a log */
} Diagnosis;

Diagnosis diagnose(const Case *c, const Reading *reading);
void diagnosis_clear(Diagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)
