/* For the comparison functions that sorting needs. */
#pragma once
#include <stdint.h>

/* Returns from the caller unless a and b are equal. */
#define RETURN_UNLESS_EQUAL(a, b)                                                                  \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            return (a) < (b) ? -1 : 1;                                                             \
    } while (0)

static inline int compare_uint32(const void *a, const void *b)
{
    RETURN_UNLESS_EQUAL(*(const uint32_t *)a, *(const uint32_t *)b);
    return 0;
}

static inline int compare_uint64(const void *a, const void *b)
{
    RETURN_UNLESS_EQUAL(*(const uint64_t *)a, *(const uint64_t *)b);
    return 0;
}
