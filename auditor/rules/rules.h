/* Judges a step by every rule. */
#pragma once
#include "rules/look.h"

/* Fills in the second part of row. */
void rules_first_look(JobLook *look, const Step *step, IndexedStep *row);
/* absence is NULL for a step that has a row. */
Assessment rules_second_look(JobLook *look, const Step *step, const IndexedStep *row,
                             const LogFacts *logs, const Absence *absence);
/* The findings that a source with these fields cannot show. */
Findings rules_ruled_out(Fields fields);
