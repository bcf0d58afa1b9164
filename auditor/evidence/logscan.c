#include "evidence/logscan.h"

#include "evidence/journal.h"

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
} Cursor;

/* Two processes that write at once can leave the start of one line before the whole of another. */
static bool parse_torn(Slice text, Writer writer, LogLine *line)
{
    const char *prefix = memrchr(text.at, '[', text.len);
    const char *stamp = prefix ? memrchr(text.at, '[', (size_t)(prefix - text.at)) : NULL;
    LogLine inner;
    if (!stamp || stamp == text.at ||
        !log_line_parse((Slice){stamp, text.len - (size_t)(stamp - text.at)}, writer, &inner) ||
        !inner.job || inner.stamp.kind <= STAMP_UNDATED)
        return false;
    inner.label = line->label;
    *line = inner;
    return true;
}

static bool ends_with_done(Slice text)
{
    const size_t tail = strlen("] done with step");
    return text.len > tail && (text.at[text.len - 1] == 'b' || text.at[text.len - 1] == 'p') &&
           slice_find((Slice){text.at + text.len - tail, tail}, "] done with ");
}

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
    if (!line->via_syslog && ends_with_done(line->message))
        parsed |= parse_torn(*text, writer, line);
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

bool log_scan(LogScan *scan, Reader *reader, GError **error)
{
    g_autoptr(GString) storage = g_string_new(NULL);
    g_autoptr(GString) heading = g_string_new(NULL);
    Cursor cursor = {scan, reader, calendar_new(scan->zone, scan->pivot), storage, heading, false};
    scan->trimmed = scan->has_text = scan->has_lines = false;
    bool may_stop = skip_ahead(&cursor);
    for (unsigned late = 0; late < LATE_LINES;) {
        Slice text;
        LogLine line;
        if (!reader_next(reader, &text, error))
            return false;
        if (!text.at)
            return true;
        scan->has_text |= text.len > 0;
        if (!parse(&cursor, &text, &line)) {
            read_heading(&cursor, text);
            continue;
        }
        if (!line.label.len)
            line.label = (Slice){heading->str, heading->len};
        int64_t time = calendar_time(&cursor.calendar, &line.stamp);
        late = time > scan->to && may_stop && !line.label.len ? late + 1 : 0;
        cursor.after_rule = false;
        scan->has_lines = true;
        scan->sink(scan, &line, time, text);
    }
    scan->trimmed = true;
    return true;
}
