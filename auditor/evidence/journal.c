#include "evidence/journal.h"

#include "util/wallclock.h"

#include <jansson.h>
#include <time.h>

static const char *field(const json_t *entry, const char *name)
{
    const char *value = json_string_value(json_object_get(entry, name));
    return value ? value : "-";
}

static void append_message(GString *storage, const json_t *message)
{
    if (json_is_string(message))
        g_string_append(storage, json_string_value(message));
    /* A message that is not UTF-8 comes as an array of bytes. */
    for (size_t i = 0; i < json_array_size(message); i++)
        g_string_append_c(storage, (char)json_integer_value(json_array_get(message, i)));
}

bool journal_to_syslog(Slice text, GString *storage)
{
    /* Parsing is slow, and most of a journal is about other programs. */
    if (!slice_find(text, "slurm") && !slice_find(text, "kernel"))
        return false;
    json_auto_t *entry = json_loadb(text.at, text.len, JSON_ALLOW_NUL, NULL);
    uint64_t microseconds = 0;
    uint64_t pid = 0;
    if (!slice_to_number(slice_of(field(entry, "__REALTIME_TIMESTAMP")), &microseconds))
        return false;
    slice_to_number(slice_of(field(entry, "_PID")), &pid);
    struct tm parts;
    char stamp[TIME_TEXT_SIZE];
    if (!gmtime_r(&(time_t){(time_t)(microseconds / G_USEC_PER_SEC)}, &parts) ||
        !strftime(stamp, sizeof stamp, "%FT%TZ", &parts))
        return false;
    g_string_printf(storage, "%s %s %s[%u]: ", stamp, field(entry, "_HOSTNAME"),
                    field(entry, "SYSLOG_IDENTIFIER"), (unsigned)pid);
    append_message(storage, json_object_get(entry, "MESSAGE"));
    return true;
}
