/* Which job and step a row is, where sacct cut its id short or a spreadsheet took it for a number.
 * Each function looks at the current row. */
#pragma once
#include "sacct/builder.h"

/* Whether it is a step's, going by the row alone. */
bool id_is_step(const ListedRow *row);
/* Whether it is a step of the job being assembled, cluster aside. */
bool id_continues_job(const JobBuilder *builder);
/* Its number within the job being assembled. */
int32_t id_of_step(JobBuilder *builder, const Times *times);
