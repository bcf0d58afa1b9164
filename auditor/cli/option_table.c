#include "cli/options.h"

#define HEADING(title)                                                                             \
    {                                                                                              \
        title, 0, OPTION_HEADING, 0, NULL, NULL                                                    \
    }
#define FLAG(name, letter, member, help)                                                           \
    {                                                                                              \
        name, letter, OPTION_FLAG, offsetof(Options, member), NULL, help                           \
    }
#define TEXT(name, letter, member, argument, help)                                                 \
    {                                                                                              \
        name, letter, OPTION_TEXT, offsetof(Options, member), argument, help                       \
    }
#define LIST(name, letter, member, argument, help)                                                 \
    {                                                                                              \
        name, letter, OPTION_LIST, offsetof(Options, member), argument, help                       \
    }

const CommandInfo command_info[COMMAND_COUNT] = {
    [COMMAND_AUDIT] = {"", "[OPTIONS]", "report the steps whose accounting is wrong"},
    [COMMAND_EXPLAIN] = {"explain", "JOB[.STEP] [OPTIONS]",
                         "one job's rows, log lines and verdict"},
    [COMMAND_EXTRACT] = {"extract", "[OPTIONS]",
                         "on a node: print the log lines that an audit needs"},
    [COMMAND_DOCTOR] = {"doctor", "[OPTIONS]", "check the set-up, and say how to mend it"},
};

const OptionInfo option_info[] = {
    HEADING("Window"),
    TEXT("since", 'S', since, "TIME",
         "jobs that ended from TIME on (default: 24 hours before --until)"),
    TEXT("until", 'E', until, "TIME",
         "and before TIME; open jobs are judged as of then (default: now)"),
    TEXT("settle", 0, settle, "SPAN", "defer jobs that ended less than SPAN ago (default: 5m)"),
    HEADING("Selection"),
    LIST("clusters", 'M', clusters, "LIST", "only these clusters (default: all)"),
    LIST("jobs", 'j', jobs, "LIST", "only these jobs, at any time: 123, 123.0, 100_7, 200+1"),
    LIST("user", 'u', users, "LIST", "only these users, by name or uid"),
    LIST("accounts", 'A', accounts, "LIST", "only these accounts"),
    LIST("partition", 'r', partitions, "LIST", "only these partitions"),
    LIST("nodelist", 'N', nodes, "HOSTLIST", "only jobs that ran on one of these nodes"),
    HEADING("Database (default: [audit] in ~/.my.cnf, else slurmdbd.conf)"),
    TEXT("db-socket", 0, login.socket, "FILE", "the server's socket"),
    TEXT("db-host", 0, login.host, "HOST", "the server's host"),
    TEXT("db-port", 0, login.port, "PORT", "the server's TCP port"),
    TEXT("db-user", 0, login.user, "USER", "the account; it needs only SELECT"),
    TEXT("db-name", 0, login.name, "NAME", "the database (default: slurm_acct_db)"),
    TEXT("defaults-file", 0, login.defaults_file, "FILE",
         "read [client] and [audit] from this option file"),
    TEXT("slurmdbd-conf", 0, login.slurmdbd_conf, "FILE", "log in as this slurmdbd.conf says"),
    TEXT("db-connections", 0, connections, "COUNT", "read on this many connections (default: 2)"),
    TEXT("db-timeout", 0, db_timeout, "SPAN", "give up on a statement after SPAN (default: 2m)"),
    FLAG("print-sql", 0, print_sql, "show the statements that would run, and stop"),
    HEADING("Listing (instead of the database)"),
    TEXT("sacct", 0, sacct, "FILE", "audit this output of sacct; - is standard input"),
    TEXT("sacct-fields", 0, sacct_fields, "LIST", "its columns, if it has no header"),
    TEXT("sacct-delimiter", 0, sacct_delimiter, "TEXT", "its separator, if it has no header"),
    FLAG("print-sacct", 0, print_sacct,
         "show the sacct command that enables every check, and stop"),
    HEADING("Site"),
    TEXT("slurm-conf", 0, slurm_conf, "FILE",
         "the site's settings (default: where Slurm keeps them)"),
    TEXT("sample-interval", 0, sample_interval, "SPAN",
         "JobAcctGatherFrequency; steps under twice this may be empty"),
    TEXT("kill-wait", 0, kill_wait, "SPAN",
         "KillWait; steps may end this, plus 10 s, after their job"),
    TEXT("overtime", 0, overtime, "SPAN",
         "jobs may stay open this long past their limit (default: 15m)"),
    TEXT("max-watts", 0, max_watts, "WATTS", "the most that one node can draw (default: 30000)"),
    HEADING("Logs (default: SlurmdLogFile, where it can be read)"),
    LIST("logs", 0, logs, "PATH", "a file, a folder, a pattern with %n or %h, or -; repeatable"),
    TEXT("log-command", 0, log_command, "CMD",
         "read what CMD prints; it is given $AUDIT_NODES, $AUDIT_NODES_FILE, $AUDIT_SINCE and "
         "$AUDIT_UNTIL"),
    TEXT("log-timeout", 0, log_timeout, "SPAN", "stop CMD after SPAN (default: 10m)"),
    TEXT("log-tz", 0, log_zone, "ZONE", "the zone of stamps that state none (default: worked out)"),
    TEXT("node", 0, node, "NAME", "for extract: this node's name (default: its host name)"),
    HEADING("Output"),
    LIST("output", 'o', output.paths, "FILE",
         "write a .csv, .jsonl, .html, .txt or .prom file; repeatable"),
    TEXT("format", 0, output.format, "NAME", "csv, jsonl, html, txt, prom or table"),
    FLAG("all", 0, all, "also list the steps whose zeros and late ends are expected"),
    TEXT("delimiter", 0, output.delimiter, "CHAR", "the CSV's separator, or tab"),
    FLAG("excel", 0, output.excel, "write the CSV with a byte order mark and CRLF"),
    FLAG("quiet", 'q', output.quiet, "print no summary when there is nothing to say"),
    FLAG("anonymize", 0, anonymize, "for explain: replace users, names, paths and addresses"),
    HEADING("Cron"),
    TEXT("state", 0, state, "FILE",
         "resume where the last run ended, and report each finding once"),
    TEXT("ignore", 0, ignore, "FILE", "leave out the findings that this file acknowledges"),
    HEADING("About"),
    FLAG("help", 'h', help, "show this help"),
    FLAG("version", 'V', version, "show the version"),
    FLAG("print-manual", 0, print_manual, "print the manual page"),
    FLAG("print-completion", 0, print_completion, "print the completions for bash"),
    {0},
};
