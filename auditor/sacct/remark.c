#include "sacct/remark.h"

enum { MAX_SEARCHED = 1000 };

/* Slurm puts the program's name and the level first, after a stamp if it prints one. */
#define SLURM_ERROR "^\\W{0,2}(\\[[^]]*\\] )?(\\S+: )*(error|fatal): "
/* From the shell, ssh or timeout. */
#define STOPPED                                                                                    \
    "(^|: line \\d+: +\\d+ )(Killed|Terminated|Aborted|Segmentation fault|Bus error)( {2}| "       \
    "\\(|$)|"                                                                                      \
    "^(sacct|-?\\w*sh|ssh|timeout|client_loop|packet_write_wait): .*"                              \
    "(not found|denied|refused|timed out|[Bb]roken pipe|reset by|sending signal|write error)|"     \
    "closed by remote host|^Timeout, server"
#define JOB_ID "^\\W{0,3}\\d+([_+][\\d+]*)?"
#define STEP_ID JOB_ID "\\.((\\d+|[bei][a-z]*)\\+?|\\+|$)"
#define NEXT_CELL "\"?([|;,\\t]| {2})"
#define STATE "(COMPLETED|CANCELLED|FAILED|TIMEOUT|RUNNING|NODE_FAIL|OUT_OF_ME|PREEMPTED|REQUEUED)"
#define ROW                                                                                        \
    STEP_ID "$|(" STEP_ID "|" JOB_ID ")" NEXT_CELL ".*\\d|"                                        \
            "^(?!.*sacct)(?=.*\\d)(?=.*[|;,\\t ]" STATE ").*(\\d:\\d|\\d\\.(batch|extern)|\\|)"

typedef struct {
    Remark remark;
    bool only_below;
    const char *pattern;
} Sign;

static const Sign signs[] = {
    {REMARK_ERROR, false, SLURM_ERROR},
    {REMARK_ERROR, true, STOPPED},
    {REMARK_ROW, false, ROW},
    {REMARK_ROW, true, JOB_ID "$|" STEP_ID "[|;,\\t ]|" JOB_ID "[|;\\t]"},
};

Remark remark_of_line(Slice line, bool is_below_header)
{
    static GRegex *compiled[G_N_ELEMENTS(signs)];
    line = slice_trim(line);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (!compiled[i])
            compiled[i] = g_regex_new(signs[i].pattern, G_REGEX_RAW, 0, NULL);
        if ((is_below_header || !signs[i].only_below) &&
            g_regex_match_full(compiled[i], line.at, (gssize)MIN(line.len, MAX_SEARCHED), 0, 0,
                               NULL, NULL))
            return signs[i].remark;
    }
    return REMARK_HARMLESS;
}
