/* Reads one group of files, and joins what it finds to the rows. Safe from several threads. */
#pragma once
#include "evidence/store.h"

void harvest_group(Evidence *evidence, const LogGroup *group);
/* The groups that are worth reading. */
GPtrArray *harvest_choose_groups(const Evidence *evidence);
