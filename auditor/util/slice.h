/* A view of bytes that someone else owns, and the cursor moves that parsers make on it.
 * These are inline because they run several times for each log line and database field. */
#pragma once
#include "util/sort.h"

#include <stdbool.h>
#include <string.h>

#define BIT(number) (1U << (number))

typedef struct {
    const char *at;
    size_t len;
} Slice;

static inline Slice slice_of(const char *text)
{
    return (Slice){text, text ? strlen(text) : 0};
}

static inline char *slice_dup(Slice text)
{
    return g_strndup(text.len ? text.at : "", text.len);
}

static inline void slice_skip(Slice *text, size_t count)
{
    text->at += count;
    text->len -= count;
}

static inline bool slice_equal(Slice a, Slice b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.at, b.at, a.len) == 0);
}

static inline bool slice_is(Slice text, const char *word)
{
    return slice_equal(text, slice_of(word));
}

static inline bool slice_is_nocase(Slice text, const char *word)
{
    return text.len == strlen(word) && g_ascii_strncasecmp(text.at, word, text.len) == 0;
}

__attribute__((always_inline)) static inline bool slice_starts(Slice text, const char *prefix)
{
    size_t len = strlen(prefix);
    return !len ||
           (text.len >= len && text.at[0] == prefix[0] && memcmp(text.at, prefix, len) == 0);
}

static inline const char *slice_find(Slice text, const char *part)
{
    return text.len ? memmem(text.at, text.len, part, strlen(part)) : NULL;
}

/* Each slice_take function moves past what it accepts, and leaves text alone when it fails. */
__attribute__((always_inline)) static inline bool slice_take(Slice *text, const char *prefix)
{
    if (!slice_starts(*text, prefix))
        return false;
    slice_skip(text, strlen(prefix));
    return true;
}

/* Moves to just after the first occurrence of part. */
static inline bool slice_take_past(Slice *text, const char *part)
{
    const char *found = slice_find(*text, part);
    if (found)
        slice_skip(text, (size_t)(found - text->at) + strlen(part));
    return found != NULL;
}

/* Decimal digits. A number past 64 bits is taken as UINT64_MAX. */
__attribute__((always_inline)) static inline bool slice_take_number(Slice *text, uint64_t *number)
{
    uint64_t value = 0;
    size_t count = 0;
    for (unsigned digit; count < text->len && (digit = (unsigned)(text->at[count] - '0')) <= 9;
         count++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            value = UINT64_MAX;
    }
    if (count)
        *number = value;
    slice_skip(text, count);
    return count > 0;
}

static inline bool slice_to_number(Slice text, uint64_t *number)
{
    return slice_take_number(&text, number) && text.len == 0;
}

/* Returns what precedes the separator and moves past it; without one, all that is left. */
static inline Slice slice_take_until(Slice *text, char separator)
{
    const char *found = text->len ? memchr(text->at, separator, text->len) : NULL;
    Slice head = {text->at, found ? (size_t)(found - text->at) : text->len};
    if (text->len)
        slice_skip(text, head.len + (found != NULL));
    return head;
}

static inline void slice_take_spaces(Slice *text)
{
    while (text->len && (text->at[0] == ' ' || text->at[0] == '\t'))
        slice_skip(text, 1);
}

static inline Slice slice_trim(Slice text)
{
    slice_take_spaces(&text);
    while (text.len && g_ascii_isspace(text.at[text.len - 1]))
        text.len--;
    return text;
}
