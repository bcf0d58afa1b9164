/* Writes an audit in the formats and to the places that were asked for. */
#pragma once
#include "model/audit.h"

typedef struct {
    char **paths;          /* NULL-terminated; NULL for standard output */
    const char *format;    /* may be NULL */
    const char *delimiter; /* may be NULL */
    bool excel;
    bool quiet;
} OutputOptions;

/* Finds what would stop output_write before any work is done. Touches no report. */
bool output_check(const OutputOptions *options, GError **error);
/* Groups the incidents, then writes every report or none, then the summary on standard error. */
bool output_write(const OutputOptions *options, Audit *audit, GError **error);
