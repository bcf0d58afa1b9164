/* Reads the lines of one log file that fall in a period, and as little else as it can. */
#pragma once
#include "logs/read/line.h"
#include "model/log_facts.h"
#include "util/reader.h"

typedef struct LogScan LogScan;

/* Borrows line and text. time is TIME_UNDATED for a line without a date. */
typedef void LineSink(LogScan *scan, const LogLine *line, int64_t time, Slice text);

struct LogScan {
    GTimeZone *zone;
    int64_t from, to;
    int64_t pivot; /* for stamps without a year */
    Writer writer;
    LineSink *sink; /* also gets the lines outside the period that happen to be read */
    void *context;

    /* Results. */
    bool trimmed;             /* part of the file was passed over */
    bool has_lines, has_text; /* that could be parsed, and that could not */
};

/* A file that is not text is an error, as is one that cannot be read to its end. */
bool log_scan(LogScan *scan, Reader *reader, GError **error);

static inline bool log_scan_includes(const LogScan *scan, int64_t time)
{
    return (time >= scan->from && time <= scan->to) || time == TIME_UNDATED;
}
