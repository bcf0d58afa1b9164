#include "slurm/step_id.h"

const char *step_label(int32_t id, char text[STEP_LABEL_SIZE])
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_steps); i++) {
        if (named_steps[i].id == id)
            return named_steps[i].label;
    }
    if (id != STEP_NONE)
        g_snprintf(text, STEP_LABEL_SIZE, "%d", id);
    return text;
}

int step_id_compare(int32_t a, int32_t b)
{
    a = a == STEP_BATCH ? STEP_INTERACTIVE - 1 : a;
    b = b == STEP_BATCH ? STEP_INTERACTIVE - 1 : b;
    return COMPARE(a, b);
}
