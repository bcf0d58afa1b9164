/* The rules that need what was learned from the other rows. */
#pragma once
#include "rules/profile.h"

/* Weighs every step of the ledger. profiles holds a settled Profile for each cluster. */
void weigh_ledger(GPtrArray *profiles, Ledger *ledger);
/* Weighs a step that was screened again after weigh_ledger. */
void weigh_step(Profile *profile, const Ledger *ledger, StepFacts *step);
