#include "verdict/ranks.h"

#include "util/hostlist.h"

GArray *ranks_missing(const GPtrArray *notes, const Note *timeout)
{
    /* A rank's descendants are the ranks that follow it. */
    uint32_t waiter = timeout->numbers[0];
    uint32_t descendants = MIN(timeout->numbers[2], HOSTLIST_MAX_HOSTS);
    g_autofree bool *heard = g_new0(bool, descendants + 1);
    for (guint i = 0; i < notes->len; i++) {
        const Note *range = notes->pdata[i];
        if (range->kind != NOTE_RANK_RANGE || range->node != timeout->node)
            continue;
        for (uint64_t rank = MAX(range->numbers[0], waiter);
             rank <= MIN(range->numbers[1], (uint64_t)waiter + descendants); rank++)
            heard[rank - waiter] = true;
    }
    GArray *missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t below = 1; below <= descendants; below++) {
        if (!heard[below])
            g_array_append_val(missing, (uint32_t){waiter + below});
    }
    return missing->len == timeout->numbers[1] ? missing : g_array_set_size(missing, 0);
}
