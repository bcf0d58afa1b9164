#include "util/sort.h"

void sort_distinct(GArray *numbers)
{
    g_array_sort(numbers, compare_uint64);
    uint64_t *all = (uint64_t *)(void *)numbers->data;
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++) {
        if (!kept || all[kept - 1] != all[i])
            all[kept++] = all[i];
    }
    g_array_set_size(numbers, kept);
}

guint lower_bound(const void *elements, guint count, size_t size, const void *key,
                  GCompareFunc compare)
{
    guint low = 0;
    for (guint high = count; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare((const char *)elements + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
