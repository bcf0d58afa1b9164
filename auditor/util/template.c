#include "util/template.h"

#include "util/slice.h"

char *template_fill(const char *template, ...)
{
    GString *out = g_string_new(NULL);
    Slice rest = slice_of(template);
    for (const char *slot = slice_find(rest, "{{"); slot; slot = slice_find(rest, "{{")) {
        g_string_append_len(out, rest.at, slot - rest.at);
        slice_take_past(&rest, "{{");
        Slice wanted = slice_take_until(&rest, '}');
        slice_take(&rest, "}");

        va_list pairs;
        va_start(pairs, template);
        for (const char *name = va_arg(pairs, char *); name; name = va_arg(pairs, char *)) {
            const char *text = va_arg(pairs, char *);
            if (slice_is(wanted, name))
                g_string_append(out, text);
        }
        va_end(pairs);
    }
    return g_string_free(g_string_append(out, rest.at), FALSE);
}
