/* What earlier runs reported, so that each finding is reported once. */
#pragma once
#include "model/audit.h"
#include "state/state_file.h"

/* Takes out and counts what says nothing new. Then remembers all that audit held, as seen at
 * that time: a finding that is still in the window must not expire. */
void reported_filter(StateFile *state, Audit *audit, int64_t seen);
/* The cluster, nodes and cause of a node incident. */
char *reported_incident_key(const Incident *incident);
