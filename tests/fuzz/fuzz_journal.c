/* Any bytes as an entry of `journalctl -o json`, and as the message of a well-formed one. */
#include "logs/read/journal.h"
#include "logs/read/line.h"
#include "target.h"

#include <jansson.h>

static void check_any_entry(Slice entry)
{
    g_autoptr(GString) text = g_string_new(NULL);
    LogLine line;
    if (journal_to_syslog(entry, text))
        log_line_parse((Slice){text->str, text->len}, BY_NODE, &line);
    else
        g_assert(text->len == 0);
}

/* The reader only searches for each field, so a message must not pass for one that follows it. */
static void check_message(const char *message)
{
    json_auto_t *entry = json_pack("{ss ss ss ss ss}", "MESSAGE", message, "__REALTIME_TIMESTAMP",
                                   "1700000000000000", "_HOSTNAME", "n1", "SYSLOG_IDENTIFIER",
                                   "slurmd", "_PID", "7");
    if (!entry)
        return;
    g_autofree char *json = json_dumps(entry, JSON_COMPACT | JSON_PRESERVE_ORDER);
    g_autofree char *expected = g_strconcat("2023-11-14T22:13:20Z n1 slurmd[7]: ", message, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    bool read = journal_to_syslog(slice_of(json), text);
    g_assert(read);
    g_assert_cmpstr(text->str, ==, expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice bytes = {(const char *)data, size};
    check_any_entry(bytes);
    g_autofree char *message = slice_dup(bytes);
    check_message(message);
    return 0;
}
