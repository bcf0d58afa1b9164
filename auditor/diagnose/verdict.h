/* Turns what the rules found into a row's verdict: severity, cause, nodes and advice. */
#pragma once
#include "diagnose/causes.h"
#include "model/audit.h"

/* The texts of the verdict are kept in texts. */
Verdict verdict_reach(const JudgedStep *judged, GStringChunk *texts);
