/* Any text as a hostlist: its short form names the same hosts, and is its own short form. */
#include "slurm/hostlist.h"
#include "target.h"

static GHashTable *set_of(const GPtrArray *names)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(set, names->pdata[i]);
    return set;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *list = slice_dup((Slice){(const char *)data, size});
    g_autoptr(GPtrArray) names =
        fuzz_has_long_ranges(slice_of(list)) ? NULL : hostlist_expand(list, NULL);
    if (!names)
        return 0;
    g_autofree char *brief = hostlist_compress(names);
    g_autoptr(GPtrArray) again = hostlist_expand(brief, NULL);
    g_autoptr(GHashTable) set = set_of(names);
    g_assert(again && again->len == g_hash_table_size(set));
    for (guint i = 0; i < again->len; i++)
        g_assert(g_hash_table_contains(set, again->pdata[i]));
    g_autofree char *briefer = hostlist_compress(again);
    g_assert_cmpstr(brief, ==, briefer);
    return 0;
}
