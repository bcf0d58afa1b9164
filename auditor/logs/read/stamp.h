/* The time stamps of Slurm's logs, syslog, the journal and dmesg. */
#pragma once
#include "util/wallclock.h"

typedef enum {
    STAMP_NONE,
    STAMP_UNDATED, /* CPU time or uptime */
    STAMP_YEARLESS,
    STAMP_WALL,
    STAMP_EPOCH,
} StampKind;

typedef struct {
    StampKind kind;
    int64_t seconds; /* for a yearless stamp, since midnight */
    unsigned month, day;
} Stamp;

/* `2024-03-05T14:07:09` or `Mar  5 14:07:09`, with any fraction, and any offset or year. */
bool stamp_take(Slice *text, Stamp *stamp);

/* Turns the stamps of one file into epoch times. */
typedef struct {
    WallClock clock;
    int64_t pivot;    /* a yearless stamp is taken in the year that is nearest to this */
    int64_t previous; /* settles the hour that autumn repeats */
    unsigned month, day;
    int64_t midnight; /* of that month and day */
} Calendar;

/* The pivot for a period. In a long one, it is the last months that must be read rightly. */
static inline int64_t calendar_pivot(int64_t from, int64_t to)
{
    return MAX(from + (to - from) / 2, to - 150L * DAY);
}

Calendar calendar_new(GTimeZone *zone, int64_t pivot);
/* TIME_UNDATED for a stamp without a date. */
int64_t calendar_time(Calendar *calendar, const Stamp *stamp);
