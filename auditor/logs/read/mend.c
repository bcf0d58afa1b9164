#include "logs/read/mend.h"

#include "logs/read/stamp.h"

Slice line_tidy(Slice text, GString *storage)
{
    if (!memchr(text.at, '\033', text.len) && !memchr(text.at, '\xa0', text.len))
        return text;
    g_string_truncate(storage, 0);
    while (text.len) {
        if (slice_take(&text, "\033[")) {
            while (text.len && !g_ascii_isalpha(text.at[0]))
                slice_skip(&text, 1);
            slice_skip(&text, text.len > 0);
        } else if (slice_take(&text, "\xc2\xa0")) {
            g_string_append_c(storage, ' ');
        } else {
            g_string_append_c(storage, text.at[0]);
            slice_skip(&text, 1);
        }
    }
    return (Slice){storage->str, storage->len};
}

bool line_mend(Slice torn, Slice tail, GString *inner, GString *outer)
{
    /* What clush or grep puts first is before both. */
    Slice rest = torn;
    Slice label = slice_take_until(&rest, '[');
    if (tail.len < label.len || memcmp(tail.at, label.at, label.len) != 0)
        return false;
    slice_skip(&tail, label.len);
    while (slice_take_past(&rest, "[")) {
        if (!stamp_take(&(Slice){rest.at, rest.len}, &(Stamp){0}))
            continue;
        g_string_append_len(inner, label.at, (gssize)label.len);
        g_string_append_len(inner, rest.at - 1, (gssize)rest.len + 1);
        g_string_append_len(outer, torn.at, rest.at - 1 - torn.at);
        g_string_append_len(outer, tail.at, (gssize)tail.len);
        return true;
    }
    return false;
}
