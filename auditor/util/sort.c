#include "util/sort.h"

#include <stdint.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS
};

static void sort_by_digit(const uint64_t *from, uint64_t *to, guint count, unsigned shift)
{
    guint next[DIGITS + 1] = {0};
    for (guint i = 0; i < count; i++)
        next[(from[i] >> shift) % DIGITS + 1]++;
    for (guint digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (guint i = 0; i < count; i++)
        to[next[(from[i] >> shift) % DIGITS]++] = from[i];
}

void sort_distinct(GArray *numbers)
{
    uint64_t *all = (uint64_t *)(void *)numbers->data;
    uint64_t varying = 0;
    for (guint i = 0; i < numbers->len; i++)
        varying |= all[i] ^ all[0];
    g_autofree uint64_t *spare = g_new0(uint64_t, numbers->len);
    uint64_t *sorted = all;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        uint64_t *other = sorted == all ? spare : all;
        if ((varying >> shift) % DIGITS) {
            sort_by_digit(sorted, other, numbers->len, shift);
            sorted = other;
        }
    }
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++) {
        if (!kept || all[kept - 1] != sorted[i])
            all[kept++] = sorted[i];
    }
    g_array_set_size(numbers, kept);
}

guint array_lower_bound(const GArray *array, const void *key, GCompareFunc compare)
{
    size_t size = g_array_get_element_size((GArray *)array);
    guint low = 0;
    for (guint high = array->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare(array->data + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
