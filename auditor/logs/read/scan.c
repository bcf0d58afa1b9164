#include "logs/read/scan.h"

#include "logs/read/journal.h"
#include "logs/read/mend.h"

enum {
    SMALL_FILE = 128 << 10, /* read whole */
    NEAR_ENOUGH = 16 << 10, /* to stop bisecting */
    PROBE_LINES = 20,
    DISORDER_S = 15 * MINUTE, /* between stamps of a file that still counts as in order */
    LATE_LINES = 20,          /* so many in a row show that the period is over */
};

typedef struct {
    LogScan *scan;
    Reader *reader;
    Calendar calendar;
    GString *storage;
    GString *heading; /* the host or file that `clush -b`, dshbak or tail named last */
    bool after_rule;
    size_t lines, late_lines;
    LogLine line;                            /* the last */
    char hour[sizeof "[YYYY-MM-DDTHH:" - 1]; /* of the last line, if it is in the default format */
    int64_t hour_start;
} Cursor;

static bool parse(Cursor *cursor, Slice *text, LogLine *line)
{
    Writer writer = cursor->scan->writer;
    if (slice_starts(*text, "{") && journal_to_syslog(*text, cursor->storage))
        *text = (Slice){cursor->storage->str, cursor->storage->len};
    bool parsed = log_line_parse(*text, writer, line);
    if (writer == BY_JOB) {
        *line = (LogLine){
            .writer = BY_JOB, .step = STEP_NONE, .message = parsed ? line->message : *text};
        return true;
    }
    return parsed;
}

static void read_heading(Cursor *cursor, Slice text)
{
    bool is_rule = slice_starts(text, "-----");
    if (!is_rule && (cursor->after_rule || slice_take(&text, "==> "))) {
        Slice name = slice_take_until(&text, ' ');
        g_string_append_len(g_string_truncate(cursor->heading, 0), name.at, (gssize)name.len);
    }
    cursor->after_rule = is_rule;
}

/* The time of the first dated line from offset on; 0 if there is none, or if lines are labelled,
 * as they then come from several files. */
static int64_t probe(Cursor *cursor, int64_t offset)
{
    reader_seek(cursor->reader, offset);
    Slice text;
    for (int i = 0; i < PROBE_LINES && reader_next(cursor->reader, &text, NULL) && text.at; i++) {
        LogLine line;
        if (slice_starts(text, "-----") || slice_starts(text, "==> "))
            break;
        if ((i || !offset) && parse(cursor, &text, &line) && line.stamp.kind > STAMP_UNDATED)
            return line.label.len ? 0 : calendar_time(&cursor->calendar, &line.stamp);
    }
    return 0;
}

/* Where the period begins, or -1 if the file proves not to be in order. */
static int64_t bisect(Cursor *cursor)
{
    int64_t low = 0;
    int64_t high = reader_size(cursor->reader) - NEAR_ENOUGH;
    int64_t earliest = probe(cursor, low);
    int64_t latest = earliest ? probe(cursor, high) : 0;
    if (!latest || latest + DISORDER_S < earliest)
        return -1;
    while (high - low > NEAR_ENOUGH && earliest < cursor->scan->from) {
        int64_t middle = latest < cursor->scan->from ? high : low + (high - low) / 2;
        int64_t time = probe(cursor, middle);
        if (time + DISORDER_S < earliest || time > latest + DISORDER_S)
            return -1;
        *(time < cursor->scan->from ? &low : &high) = middle;
        *(time < cursor->scan->from ? &earliest : &latest) = time;
    }
    return low;
}

/* Returns whether reading may stop at the end of the period. */
static bool skip_ahead(Cursor *cursor)
{
    if (cursor->scan->writer == BY_JOB || reader_size(cursor->reader) < SMALL_FILE)
        return reader_is_packed(cursor->reader);
    int64_t beginning = reader_tell(cursor->reader);
    int64_t offset = bisect(cursor);
    reader_seek(cursor->reader, MAX(offset, beginning));
    cursor->calendar.previous = 0;
    cursor->scan->trimmed = offset > 0;
    if (offset > 0)
        reader_next(cursor->reader, &(Slice){0}, NULL);
    return offset >= 0;
}

/* Most lines are in the default LogTimeFormat and in the same hour as the one before, and then only
 * `MM:SS.mmm] ` and the body are left to read into that line's LogLine. */
static bool parse_same_hour(const Cursor *cursor, Slice text, LogLine *line, int64_t *time)
{
    const size_t length = sizeof cursor->hour + strlen("MM:SS.mmm] ");
    const char *at = text.at + sizeof cursor->hour;
    if (text.len < length || !cursor->hour_start ||
        memcmp(text.at, cursor->hour, sizeof cursor->hour) != 0)
        return false;
    unsigned minute = two_digits(at);
    unsigned second = two_digits(at + strlen("MM:"));
    if (minute > 59 || second > 59 || memcmp(at + strlen("MM:SS.mmm"), "] ", 2) != 0)
        return false;
    *time = cursor->hour_start + minute * MINUTE + second;
    line->job = 0;
    line->step = STEP_NONE;
    line->by_stepd = false;
    log_line_set_body(line, (Slice){text.at + length, text.len - length});
    return true;
}

static bool parse_with_time(Cursor *cursor, Slice *text, LogLine *line, int64_t *time)
{
    cursor->hour_start = 0;
    if (!parse(cursor, text, line))
        return false;
    *time = calendar_time(&cursor->calendar, &line->stamp);
    /* The clock keeps no hour near a change of daylight saving. */
    bool is_plain = line->stamp.kind == STAMP_WALL && text->at[0] == '[' &&
                    line->writer == cursor->scan->writer &&
                    cursor->calendar.clock.hour == line->stamp.seconds / HOUR;
    cursor->hour_start = is_plain ? *time - line->stamp.seconds % HOUR : 0;
    if (is_plain)
        memcpy(cursor->hour, text->at, sizeof cursor->hour);
    cursor->after_rule = false;
    cursor->scan->has_lines = true;
    return true;
}

static inline bool deliver(Cursor *cursor, Slice text)
{
    LogLine *line = &cursor->line;
    int64_t time = 0;
    if (!parse_same_hour(cursor, text, line, &time) && !parse_with_time(cursor, &text, line, &time))
        return false;
    if (cursor->heading->len && !line->label.len)
        line->label = (Slice){cursor->heading->str, cursor->heading->len};
    cursor->late_lines = time > cursor->scan->to && !line->label.len ? cursor->late_lines + 1 : 0;
    cursor->lines++;
    cursor->scan->sink(cursor->scan, line, time, text);
    return true;
}

static void deliver_mended(Cursor *cursor, Slice torn, Slice tail)
{
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GString) outer = g_string_new(NULL);
    if (!line_mend(torn, tail, inner, outer))
        return;
    deliver(cursor, (Slice){inner->str, inner->len});
    deliver(cursor, (Slice){outer->str, outer->len});
}

bool log_scan(LogScan *scan, Reader *reader, GError **error)
{
    g_autoptr(GString) storage = g_string_new(NULL);
    g_autoptr(GString) heading = g_string_new(NULL);
    Cursor cursor = {.scan = scan,
                     .reader = reader,
                     .calendar = calendar_new(scan->zone, scan->pivot),
                     .storage = storage,
                     .heading = heading};
    scan->trimmed = scan->has_text = scan->has_lines = false;
    bool may_stop = skip_ahead(&cursor);
    g_autoptr(GString) tidied = may_stop ? NULL : g_string_new(NULL);
    for (Slice text = {0}; !may_stop || cursor.late_lines < LATE_LINES;) {
        Slice previous = text;
        if (!reader_next(reader, &text, error))
            return false;
        if (!text.at)
            return true;
        if (deliver(&cursor, tidied ? line_tidy(text, tidied) : text))
            continue;
        scan->has_text |= text.len > 0;
        read_heading(&cursor, text);
        if (previous.len && reader_keeps_previous(reader))
            deliver_mended(&cursor, previous, text);
    }
    scan->trimmed = true;
    /* A file that begins after the period gave nothing that its checksum would have to vouch for.
     */
    return cursor.lines == cursor.late_lines || reader_verify_rest(reader, error);
}
