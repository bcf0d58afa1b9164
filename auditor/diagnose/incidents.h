/* Groups the faulty steps by cause, place and period. */
#pragma once
#include "model/audit.h"

enum {
    INCIDENT_GAP_S = 12 * 3600 /* a longer calm ends an incident */
};

/* Adds to audit->incidents, sorts them worst first and numbers the rows. Call it once. */
void incidents_group(Audit *audit);
