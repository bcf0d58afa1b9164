/* Slurm's lists of trackable resources, such as `1=5230,2=1048576,1002=4`. */
#pragma once
#include "model/job.h"

enum {
    TRES_CPU = 1,
    TRES_MEMORY = 2,
    TRES_DISK = 6
};

/* The value of a one-digit id; ABSENT where the list lacks it. */
Amount tres_find(Slice list, int id);

/* ABSENT for the numbers that stand for "no value" in a 64-bit column. */
static inline Amount amount_of_row(uint64_t stored)
{
    return stored >= UINT64_MAX - 1 ? ABSENT : stored;
}
