#include "report/explain/alias.h"

#include "util/text.h"

/* Group i of this expression holds something of kinds[i]; the last is any word. */
static const char *const kinds[] = {NULL, "path", "address", "address", "address",
                                    "id", "id",   "user",    "name",    NULL};
static const char private_parts[] =
    "(?:(?<![\\w.])|(?<=^\\.))((?:~|\\.\\.?)?/(?:[^:,'\"`)\\]]*/)?[^\\s:,'\"`)\\]]+)"
    "|([\\w.+-]+@[\\w.-]+|\\b\\d{1,3}(?:\\.\\d{1,3}){3}\\b)"
    "|((?<![\\w:])(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}\\b|(?<![\\w:])[0-9a-f]{0,4}::[0-9a-f:]+\\b)"
    "|\\bhost[:=] ?\\K([\\w.-]+)"
    "|\\b(?:[eu]?[ug]id|user|group)\\W{1,3}\\K(\\d+)"
    "|\\brequest from \\K(\\d+\\.\\d+)"
    "|\\b(?:user(?:_?name|/gid)?|account)[=:] ?\\K([a-z_][\\w.-]*)"
    "|(?:execve\\(\\): |\\b(?:task|comm|command|name)=\\(?|\\b(?:process|pid) \\d+ "
    "\\()\\K([^\\s/:,)]+)"
    "|([\\w-]+)";

struct aliases {
    GRegex *parts; /* NULL when off */
    GHashTable *by_name, *counts;
    GPtrArray *texts;
};

Aliases *aliases_new(bool on)
{
    Aliases *aliases = g_new(Aliases, 1);
    *aliases = (Aliases){on ? g_regex_new(private_parts, G_REGEX_CASELESS, 0, NULL) : NULL,
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new_with_free_func(g_free)};
    return aliases;
}

static char *keep(Aliases *aliases, char *text)
{
    g_ptr_array_add(aliases->texts, text);
    return text;
}

const char *alias_name(Aliases *aliases, const char *kind, const char *name)
{
    char *printable = keep(aliases, text_printable(name));
    if (!aliases->parts || !*printable)
        return printable;
    char *alias = g_hash_table_lookup(aliases->by_name, printable);
    if (!alias) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(aliases->counts, kind)) + 1;
        g_hash_table_insert(aliases->counts, (char *)kind, GUINT_TO_POINTER(count));
        alias = keep(aliases, g_strdup_printf("<%s%u>", kind, count));
        g_hash_table_insert(aliases->by_name, printable, alias);
    }
    return alias;
}

static gboolean replace(const GMatchInfo *match, GString *out, void *aliases)
{
    int group = g_match_info_get_match_count(match) - 1;
    g_autofree char *found = g_match_info_fetch(match, group);
    const char *known = g_hash_table_lookup(((Aliases *)aliases)->by_name, found);
    /* A uid is replaced only where it is named as one: elsewhere the number is something else. */
    bool stays = !known || g_ascii_isdigit(*found);
    g_string_append(out, kinds[group] ? alias_name(aliases, kinds[group], found)
                         : stays      ? found
                                      : known);
    return FALSE;
}

const char *alias_text(Aliases *aliases, const char *text)
{
    char *printable = keep(aliases, text_printable(text));
    if (!aliases->parts)
        return printable;
    char *replaced =
        g_regex_replace_eval(aliases->parts, printable, -1, 0, 0, replace, aliases, NULL);
    return replaced ? keep(aliases, replaced) : "(left out)";
}

void aliases_free(Aliases *aliases)
{
    g_clear_pointer(&aliases->parts, g_regex_unref);
    g_hash_table_unref(aliases->by_name);
    g_hash_table_unref(aliases->counts);
    g_ptr_array_unref(aliases->texts);
    g_free(aliases);
}
