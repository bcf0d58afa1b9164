/* Jobs from slurmdbd's MySQL or MariaDB database. */
#pragma once
#include "db/login.h"
#include "model/source.h"

typedef struct {
    LoginOptions login;
    char **clusters; /* NULL for all */
    unsigned connections, timeout_s;
    int64_t as_of; /* when open jobs are judged */
} DatabaseOptions;

Source *database_open(const DatabaseOptions *options, GError **error);
/* The statements that a scan of scope would run. */
char *database_sql(Source *source, const Scope *scope);
/* The server and the account; then a line for each cluster. */
char *database_describe(Source *source);
