#include "diagnose/ranks.h"

#include "slurm/hostlist.h"

GArray *ranks_missing(const GPtrArray *notes, const Note *timeout)
{
    /* A rank's descendants are the ranks that follow it. */
    uint32_t waiter = timeout->numbers[0];
    uint32_t descendants = MIN(timeout->numbers[2], HOSTLIST_MAX_HOSTS);
    /* How many of the ranges begin at each descendant, less those that have just ended. */
    g_autofree int *change = g_new0(int, descendants + 2);
    for (guint i = 0; i < notes->len; i++) {
        const Note *range = notes->pdata[i];
        int64_t first = MAX((int64_t)range->numbers[0] - waiter, 1);
        int64_t last = MIN((int64_t)range->numbers[1] - waiter, descendants);
        if (range->kind == NOTE_RANK_RANGE && range->node == timeout->node && first <= last) {
            change[first]++;
            change[last + 1]--;
        }
    }
    GArray *missing = ARRAY_OF(uint32_t);
    int reports = 0;
    for (uint32_t below = 1; below <= descendants; below++) {
        reports += change[below];
        if (!reports)
            g_array_append_val(missing, (uint32_t){waiter + below});
    }
    return missing->len == timeout->numbers[1] ? missing : g_array_set_size(missing, 0);
}

void ranks_describe(const GArray *ranks, GString *text)
{
    const uint32_t *rank = (const uint32_t *)(const void *)ranks->data;
    for (guint first = 0, last = 0; first < ranks->len; first = ++last) {
        while (last + 1 < ranks->len && rank[last + 1] == rank[last] + 1)
            last++;
        g_string_append_printf(text, "%s%u", first ? "," : "; no report from ranks ", rank[first]);
        if (last > first)
            g_string_append_printf(text, "-%u", rank[last]);
    }
}
