/* What one group of files says of one host, on that host's clock. */
#pragma once
#include "logs/read/request.h"
#include "logs/read/scan.h"

typedef struct {
    uint32_t job; /* 0 for a `done with` that names no step */
    int32_t step; /* for such a line, the process id */
    uint32_t time;
    bool is_done, by_stepmgr;
} Event;

typedef struct {
    char *name;
    const char *file;
    GArray *events;
    GPtrArray *notes;
    Note *last_note[NOTE_KIND_COUNT];
    GArray *timeline;
    GHashTable *timed_out_jobs;
    GHashTable *step_of_pid; /* up to 22.05, slurmstepd's lines in syslog name no step */
    int64_t first, last;     /* of the lines by slurmd and slurmstepd */
    bool zoned;              /* its stamps state their zone */
    bool shows_stepd, via_syslog;
    bool damaged;
    int open_extracts; /* begun and not ended */
    bool extracted;
} HostLog;

HostLog *host_log_new(Slice name);
void host_log_add_line(HostLog *host_log, const LogRequest *request, const LogScan *scan,
                       JobOutput output, const LogLine *line, int64_t time, Slice text);
void host_log_free(HostLog *host_log);
