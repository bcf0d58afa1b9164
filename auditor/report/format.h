/* A report format: one descriptor in one file, and a row in output.c. */
#pragma once
#include "model/audit.h"

#include <stdio.h>

typedef struct {
    char delimiter;
    bool excel;
} Dialect;

typedef struct {
    const char *name; /* for --format, and as a file's extension */
    /* The incidents are already grouped. Errors are left in out, for the caller to find. */
    void (*write)(FILE *out, const Audit *audit, const Dialect *dialect);
    bool public; /* it names no user, so anyone may read it */
} Format;

extern const Format csv_format, jsonl_format, page_format, prometheus_format, summary_format,
    table_format;
