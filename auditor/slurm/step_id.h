/* The ids of steps, as rows, logs and people spell them. */
#pragma once
#include "util/slice.h"

/* Slurm's numbers from 20.11; sources translate the older ones. */
enum { STEP_EXTERN = -4, STEP_BATCH = -5, STEP_INTERACTIVE = -6, STEP_NONE = INT32_MIN };

static const struct {
    int32_t id;
    const char *label;
} named_steps[] = {
    {STEP_BATCH, "batch"}, {STEP_EXTERN, "extern"}, {STEP_INTERACTIVE, "interactive"}};

enum { STEP_LABEL_SIZE = 16 };
/* `0`, `batch`, `extern`, `interactive`, or "" for STEP_NONE. Lives as long as the block. */
#define STEP_LABEL(id) step_label((id), (char[STEP_LABEL_SIZE]){0})
const char *step_label(int32_t id, char text[STEP_LABEL_SIZE]);
/* batch, interactive, extern, then by number, as sacct lists them. */
int step_id_compare(int32_t a, int32_t b);

static inline int32_t step_id_of_row(int32_t stored)
{
    /* Up to 20.02. Later releases use neither number. */
    return stored == -2 ? STEP_BATCH : stored == -1 ? STEP_EXTERN : stored;
}

/* A label, or a number as any release's logs spell it. Inline, as most log lines have one. */
__attribute__((always_inline)) static inline bool step_id_take(Slice *text, int32_t *id)
{
    uint64_t number = 0;
    if (slice_take_number(text, &number)) {
        *id = step_id_of_row((int32_t)(uint32_t)number);
        return number <= UINT32_MAX;
    }
#pragma GCC unroll 3
    for (size_t i = 0; i < G_N_ELEMENTS(named_steps); i++) {
        if (slice_take(text, named_steps[i].label)) {
            *id = named_steps[i].id;
            return true;
        }
    }
    return false;
}
