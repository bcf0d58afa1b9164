#include "report/explain/vocabulary.h"

#include "util/embedded.h"

#include <errno.h>

EMBED(vocabulary_text, "auditor/report/explain/vocabulary.txt");

struct vocabulary {
    GHashTable *roles;  /* by entry, in lower case */
    GPtrArray *phrases; /* the entries of several words */
};

/* In the order of WordRole. */
static const char *const sections[] = {"[word]",
                                       "[link]",
                                       "[before a figure]",
                                       "[after a figure]",
                                       "[between figures]",
                                       "[before a name]",
                                       "[before a path]",
                                       "[prefix]"};

static unsigned look_up(const Vocabulary *vocabulary, Slice entry)
{
    g_autofree char *key = g_ascii_strdown(entry.at, (gssize)entry.len);
    return GPOINTER_TO_UINT(g_hash_table_lookup(vocabulary->roles, key));
}

static void add(Vocabulary *vocabulary, Slice entry, unsigned role)
{
    unsigned roles = look_up(vocabulary, entry);
    if (!roles && slice_find(entry, " "))
        g_ptr_array_add(vocabulary->phrases, slice_dup(entry));
    g_hash_table_insert(vocabulary->roles, g_ascii_strdown(entry.at, (gssize)entry.len),
                        GUINT_TO_POINTER(roles | role | WORD_KNOWN));
}

Vocabulary *vocabulary_new(void)
{
    Vocabulary *vocabulary = g_new(Vocabulary, 1);
    *vocabulary = (Vocabulary){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_ptr_array_new_with_free_func(g_free)};
    unsigned role = 0;
    for (Slice rest = slice_of(vocabulary_text); rest.len;) {
        Slice line = slice_take_until(&rest, '\n');
        for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
            role = slice_take(&line, sections[i]) ? 1U << i : role;
        while (line.len && line.at[0] != '#')
            add(vocabulary, slice_trim(slice_take_until(&line, ',')), role);
    }
    for (int number = 1; number <= EHWPOISON; number++)
        add(vocabulary, slice_of(g_strerror(number)), WORD_LINK);
    return vocabulary;
}

/* Such as `_send_return_code` and `REQUEST_STEP_COMPLETE`. Users name their programs in the same
 * way, so it must also begin or end like the name of a function. */
static bool is_identifier(const Vocabulary *vocabulary, Slice word)
{
    char next = word.at[word.len];
    Slice first = slice_take_until(&word, '_');
    unsigned roles = first.len ? look_up(vocabulary, first) : WORD_PREFIX;
    bool is_known = word.len && roles && (roles & WORD_PREFIX || (next && strchr(":(=", next)));
    while (is_known && word.len)
        is_known = look_up(vocabulary, slice_take_until(&word, '_'));
    return is_known;
}

unsigned vocabulary_roles(const Vocabulary *vocabulary, Slice word)
{
    unsigned roles = look_up(vocabulary, word);
    return !roles && is_identifier(vocabulary, word) ? WORD_KNOWN : roles;
}

Slice vocabulary_phrase(const Vocabulary *vocabulary, const char *text)
{
    Slice longest = {text, 0};
    for (guint i = 0; i < vocabulary->phrases->len; i++) {
        size_t len = strlen(vocabulary->phrases->pdata[i]);
        if (g_ascii_strncasecmp(text, vocabulary->phrases->pdata[i], len) == 0 &&
            strchr(" .,:;)", text[len]))
            longest.len = MAX(longest.len, len);
    }
    return longest;
}

void vocabulary_free(Vocabulary *vocabulary)
{
    g_hash_table_unref(vocabulary->roles);
    g_ptr_array_unref(vocabulary->phrases);
    g_free(vocabulary);
}
