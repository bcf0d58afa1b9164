/* Any text as a time and as a span: a time that is accepted prints, and reads back the same. */
#include "slurm/time_spec.h"
#include "target.h"
#include "util/wallclock.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_setenv("TZ", "UTC", FALSE);
    g_autofree char *text = slice_dup((Slice){(const char *)data, size});
    int64_t seconds = 0;
    if (span_parse(text, &seconds, NULL))
        g_assert(seconds >= 0);
    int64_t epoch = 0;
    if (!time_spec_parse(text, FUZZ_NOW, &epoch, NULL))
        return 0;
    int64_t again = 0;
    g_autofree char *printed = g_strdup(TIME_TEXT(epoch));
    bool parsed = time_spec_parse(printed, FUZZ_NOW, &again, NULL);
    g_assert(parsed);
    g_assert_cmpstr(printed, ==, TIME_TEXT(again));
    return 0;
}
