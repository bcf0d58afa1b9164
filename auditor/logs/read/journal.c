#include "logs/read/journal.h"

#include "util/wallclock.h"

#include <jansson.h>
#include <time.h>

/* An entry is one flat object of some thirty fields, and building it whole would take ten times as
 * long as the rest of an audit. A quoted name cannot occur inside a string, whose quotes are
 * escaped, so each value is simply looked for. */
static Slice find_value(Slice run, const char *quoted_name)
{
    while (slice_take_past(&run, quoted_name)) {
        slice_take_spaces(&run);
        if (slice_take(&run, ":"))
            return slice_trim(run);
    }
    return (Slice){run.at, 0};
}

/* For the fields whose values need no escapes. */
static Slice find_word(Slice run, const char *quoted_name)
{
    Slice value = find_value(run, quoted_name);
    return slice_take(&value, "\"") ? slice_take_until(&value, '"') : slice_of("-");
}

static void append_word(GString *out, Slice word, const char *after)
{
    g_string_append(g_string_append_len(out, word.at, (gssize)word.len), after);
}

static void append_message(GString *out, Slice run)
{
    Slice value = find_value(run, "\"MESSAGE\"");
    Slice rest = value;
    if (slice_take(&rest, "\"")) {
        Slice text = slice_take_until(&rest, '"');
        if (!memchr(text.at, '\\', text.len)) {
            append_word(out, text, "");
            return;
        }
    }
    json_auto_t *message = json_loadb(
        value.at, value.len, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
    if (json_is_string(message))
        g_string_append(out, json_string_value(message));
    /* A message that is not UTF-8 comes as an array of bytes. */
    for (size_t i = 0; i < json_array_size(message); i++)
        g_string_append_c(out, (char)json_integer_value(json_array_get(message, i)));
}

bool journal_to_syslog(Slice text, GString *storage)
{
    uint64_t microseconds = 0;
    struct tm parts;
    char stamp[TIME_TEXT_SIZE];
    if (!slice_to_number(find_word(text, "\"__REALTIME_TIMESTAMP\""), &microseconds) ||
        !gmtime_r(&(time_t){(time_t)(microseconds / G_USEC_PER_SEC)}, &parts) ||
        !strftime(stamp, sizeof stamp, "%FT%TZ ", &parts))
        return false;
    g_string_assign(storage, stamp);
    append_word(storage, find_word(text, "\"_HOSTNAME\""), " ");
    append_word(storage, find_word(text, "\"SYSLOG_IDENTIFIER\""), "[");
    append_word(storage, find_word(text, "\"_PID\""), "]: ");
    append_message(storage, text);
    return true;
}
