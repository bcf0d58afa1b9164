/* What one group of files says of one host, on that host's clock, until it is joined to the rows.
 */
#pragma once
#include "logs/match/store.h"
#include "logs/read/scan.h"

typedef struct {
    uint32_t job; /* 0 for a `done with` that names no step */
    int32_t step; /* for such a line, the process id */
    uint32_t time;
    bool is_done;
} Event;

typedef struct {
    char *name;
    uint32_t node; /* NO_NODE if the step index does not know it */
    const char *file;
    GArray *events;
    GPtrArray *notes;
    Note *last_note[NOTE_KIND_COUNT];
    GArray *timeline;
    GHashTable *timed_out_jobs;
    GHashTable *step_of_pid; /* up to 22.05, slurmstepd's lines in syslog name no step */
    int64_t first, last;     /* of the lines by slurmd and slurmstepd */
    bool zoned;              /* its stamps state their zone */
    bool shows_stepd;
    bool damaged;
    int open_extracts; /* begun and not ended */
    bool extracted;
    int64_t offset;               /* of its zone from the one assumed */
    struct NodeSteps *node_steps; /* of its node, once it is placed */
    bool unplaced; /* it has steps of known nodes, but which is its own is not clear */
} HostLog;

/* The job whose output a file is, from its name `slurm-12.out` or `slurm-10_2.out`. */
typedef struct {
    uint32_t job, task_number; /* the second is the array task plus 1, or 0 */
} JobOutput;

HostLog *host_log_new(Slice name, uint32_t node);
void host_log_add_line(HostLog *host_log, const LogRequest *request, const LogScan *scan,
                       JobOutput output, const LogLine *line, int64_t time, Slice text);
void host_log_free(HostLog *host_log);
