/* The command line. One table feeds the parser, --help, the manual page and the completions. */
#pragma once
#include "db/login.h"
#include "report/output.h"

typedef enum {
    COMMAND_AUDIT,
    COMMAND_EXPLAIN,
    COMMAND_EXTRACT,
    COMMAND_DOCTOR,
    COMMAND_COUNT
} Command;

/* Texts point into argv, and are NULL when not given. Lists end with NULL. */
typedef struct {
    Command command;
    char *since, *until, *settle;
    char **clusters, **jobs, **users, **accounts, **partitions, **nodes;
    LoginOptions login;
    char *connections, *db_timeout;
    char *sacct, *sacct_fields, *sacct_delimiter;
    char *slurm_conf, *sample_interval, *kill_wait, *overtime, *max_watts;
    char **logs;
    char *log_command, *log_timeout, *log_zone, *node;
    OutputOptions output;
    char *state, *ignore;
    bool all, anonymize;
    bool help, version, print_sql, print_sacct, print_manual, print_completion;
} Options;

typedef enum { OPTION_HEADING, OPTION_FLAG, OPTION_TEXT, OPTION_LIST } OptionKind;

typedef struct {
    const char *name;
    char letter;
    OptionKind kind;
    size_t offset;
    const char *argument, *help;
} OptionInfo;

typedef struct {
    const char *name, *arguments, *help;
} CommandInfo;

extern const OptionInfo option_info[]; /* ends with a row that has no name */
extern const CommandInfo command_info[COMMAND_COUNT];

bool options_parse(Options *options, int argc, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
