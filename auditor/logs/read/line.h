/* Takes a log line apart: what clush, grep and syslog put before it, its stamp and its step. */
#pragma once
#include "logs/read/stamp.h"
#include "model/job.h"

typedef enum {
    BY_NODE = 1 << 0, /* slurmd or slurmstepd */
    BY_HEAD = 1 << 1, /* slurmctld or slurmdbd */
    BY_KERNEL = 1 << 2,
    BY_JOB = 1 << 3, /* a job's own output */
    BY_OTHER = 1 << 4,
} Writer;

typedef struct {
    Stamp stamp;
    Writer writer;
    bool by_stepd, by_stepmgr, via_syslog;
    Slice label; /* the host name or path that clush, pdsh or grep put first */
    Slice host;  /* syslog's */
    uint32_t pid;
    uint32_t job; /* 0 without a step prefix */
    int32_t step;
    Slice message;
} LogLine;

/* writer is who wrote the line unless it says otherwise. False if it has no stamp. */
bool log_line_parse(Slice text, Writer writer, LogLine *line);
/* Sets the message, and the step if there is a prefix, from what follows the stamp. */
void log_line_set_body(LogLine *line, Slice body);
/* The writer that a log's file name implies. */
Writer writer_of_path(Slice path);
