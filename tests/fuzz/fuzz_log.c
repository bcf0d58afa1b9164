/* Any bytes as one log line, and as a whole log: journal JSON, headings, torn lines, messages. */
#include "logs/read/messages.h"
#include "logs/read/scan.h"
#include "target.h"

#include <sys/mman.h>

static void check_inside(Slice part, Slice whole)
{
    g_assert(!part.len || (part.at >= whole.at && part.at + part.len <= whole.at + whole.len));
}

static void take_line(LogScan *scan G_GNUC_UNUSED, const LogLine *line, int64_t time, Slice text)
{
    Message message;
    g_assert(time >= 0 && time <= UINT32_MAX);
    check_inside(line->message, text);
    check_inside(line->host, text);
    if (message_recognise(line, &message))
        check_inside(message.host, text);
}

static void scan_as(Writer writer, const uint8_t *data, size_t size)
{
    static GTimeZone *zone;
    zone = zone ? zone : zone_open("Europe/Berlin", NULL);
    int fd = memfd_create("log", 0);
    ssize_t written = pwrite(fd, data, size, 0);
    g_assert(written == (ssize_t)size);
    g_autoptr(Reader) reader = reader_open_fd(fd, "log", NULL);
    LogScan scan = {
        .zone = zone, .to = FUZZ_NOW, .pivot = FUZZ_NOW, .writer = writer, .sink = take_line};
    if (reader)
        log_scan(&scan, reader, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Here a read past the line's end is also past the allocation, where ASan sees it. */
    Slice text = {(const char *)data, size};
    for (Writer writer = BY_NODE; writer <= BY_JOB; writer <<= 1) {
        LogLine line;
        log_line_parse(text, writer, &line);
        take_line(NULL, &line, 0, text);
    }
    scan_as(size % 2 ? BY_NODE : BY_JOB, data, size);
    return 0;
}
