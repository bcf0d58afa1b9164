#include "logs/read/pattern.h"

/* The words before an id, and the step that they imply. */
static const struct {
    const char *text;
    int32_t step;
} id_words[] = {
    {"StepId=", STEP_NONE},
    {"JobId=", STEP_NONE},
    {"JobID=", STEP_NONE},
    {"job ", STEP_NONE},
    {"Job ", STEP_NONE},
    {"job_id ", STEP_NONE},
    {"step ", STEP_NONE},
    {"Step ", STEP_NONE},
    {"STEP ", STEP_NONE},
    {"JOB ", STEP_BATCH},
    {"EXTERN STEP FOR ", STEP_EXTERN},
    {"INTERACTIVE STEP FOR ", STEP_INTERACTIVE},
};

static bool take_id(Slice *text, Message *message)
{
    int32_t step = STEP_NONE;
#pragma GCC unroll 16
    for (size_t i = 0; i < G_N_ELEMENTS(id_words); i++) {
        if (slice_take(text, id_words[i].text)) {
            step = id_words[i].step;
            break;
        }
    }
    uint64_t job = 0;
    uint64_t ignored = 0;
    if (!slice_take_number(text, &job))
        return false;
    /* Arrays and heterogeneous jobs give the raw id in parentheses: `10_2(12)`, `10+2.0 (12.0)`. */
    bool is_member =
        (slice_take(text, "_") || slice_take(text, "+")) && slice_take_number(text, &ignored);
    if (is_member && slice_take_past(text, "(")) {
        slice_take(text, "StepId=");
        slice_take_number(text, &job);
    }
    if (slice_take(text, ".") && step_id_take(text, &step) && slice_take(text, "+"))
        slice_take_number(text, &ignored);
    if (is_member)
        slice_take(text, ")");
    if (slice_take(text, " SLUID="))
        slice_skip(text, MIN(text->len, strlen("sEKNKTV3WPV500")));
    if (step != STEP_NONE || job != message->job)
        message->step = step;
    message->job = (uint32_t)job;
    return job <= UINT32_MAX;
}

/* `/s` and thirteen digits of Crockford's base 32. */
static bool take_sluid(Slice *text, uint64_t *key)
{
    static const char digits[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    enum { SLUID_DIGITS = 13 };
    while (slice_take_past(text, "/s")) {
        size_t len = 0;
        const char *digit = NULL;
        for (*key = 0; len < text->len && text->at[len] && (digit = strchr(digits, text->at[len]));
             len++)
            *key = *key << 5 | (uint64_t)(digit - digits);
        if (len == SLUID_DIGITS) {
            slice_skip(text, len);
            return true;
        }
    }
    return false;
}

/* `.../job_12/step_0/...` in both versions of cgroups, and from 26.05 `.../SLUID/step_0/...`. */
static bool take_cgroup(Slice *text, Message *message)
{
    uint64_t job = 0;
    if (slice_find(*text, "/job_")
            ? !slice_take_past(text, "/job_") || !slice_take_number(text, &job) || job > UINT32_MAX
            : !take_sluid(text, &message->key))
        return false;
    message->job = (uint32_t)job;
    return !slice_take(text, "/step_") || step_id_take(text, &message->step);
}

static bool take_field(char kind, Slice *text, Message *message, size_t *numbers)
{
    uint64_t number = 0;
    switch (kind) {
    case 'i':
        return take_id(text, message);
    case 'c':
        return take_cgroup(text, message);
    case 'h':
        message->host = slice_take_until(&(Slice){text->at, text->len}, ' ');
        slice_skip(text, message->host.len);
        return message->host.len > 0;
    default:
        slice_take_spaces(text);
        if (!slice_take_number(text, &number))
            return false;
        message->numbers[(*numbers)++] = (uint32_t)MIN(number, UINT32_MAX);
        return true;
    }
}

bool pattern_match(const char *pattern, Slice text, Message *message)
{
    Message found = *message;
    size_t numbers = 0;
    for (; *pattern; pattern++) {
        if (*pattern == '%') {
            if (!take_field(*++pattern, &text, &found, &numbers))
                return false;
        } else if (*pattern == '~') {
            const char *at = memmem(text.at, text.len, pattern + 1, strcspn(pattern + 1, "%~$"));
            if (!at)
                return false;
            slice_skip(&text, (size_t)(at - text.at));
        } else if (*pattern == '$') {
            if (slice_trim(text).len)
                return false;
        } else if (text.len && text.at[0] == *pattern) {
            slice_skip(&text, 1);
        } else {
            return false;
        }
    }
    *message = found;
    return true;
}
