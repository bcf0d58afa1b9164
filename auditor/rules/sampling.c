#include "rules/sampling.h"

#include "util/slice.h"

int64_t sampling_requested(const char *submit_line)
{
    Slice rest = slice_of(submit_line);
    /* getopt accepts any unambiguous beginning of the option's name. */
    if (!slice_take_past(&rest, " --acct"))
        return -1;
    slice_skip(&rest, MIN(strcspn(rest.at, "= ") + 1, rest.len));
    for (Slice list = slice_take_until(&rest, ' '); list.len;) {
        Slice item = slice_take_until(&list, ',');
        uint64_t seconds = 0;
        slice_take(&item, "task=");
        if (slice_to_number(item, &seconds))
            return (int64_t)MIN(seconds, INT32_MAX);
    }
    return -1;
}
