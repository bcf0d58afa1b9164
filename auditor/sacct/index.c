#include "sacct/index.h"

/* By job and time, with a job's line before its steps and an open one before an ended one. */
static int compare_entries(const void *left, const void *right)
{
    const Entry *a = *(Entry *const *)left;
    const Entry *b = *(Entry *const *)right;
    RETURN_UNLESS_EQUAL(a->identity, b->identity);
    RETURN_UNLESS_EQUAL(a->start, b->start);
    RETURN_UNLESS_EQUAL((int)a->loose, (int)b->loose);
    if (!a->undated && !a->loose)
        RETURN_UNLESS_EQUAL(a->end != 0, b->end != 0);
    return COMPARE(a->offset, b->offset);
}

/* The entries that share their job id with a held one. */
static GPtrArray *collect_unsettled(GArray *entries)
{
    Entry *all = (Entry *)entries->data;
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < entries->len; i++) {
        if (all[i].held)
            g_hash_table_add(held, GUINT_TO_POINTER(all[i].id));
    }
    GPtrArray *unsettled = g_ptr_array_new();
    for (size_t i = 0; i < entries->len; i++) {
        if (g_hash_table_contains(held, GUINT_TO_POINTER(all[i].id)))
            g_ptr_array_add(unsettled, &all[i]);
    }
    g_ptr_array_sort(unsettled, compare_entries);
    return unsettled;
}

/* As when the listings of several days are joined. */
static bool is_outdated(const Entry *line, const Entry *next)
{
    return line->held && line->start == next->start && !next->resizing &&
           (!line->end || line->end == next->end);
}

/* One id's entries, as they are gone through in order. */
typedef struct {
    Entry *all;
    Entry *line; /* the latest */
    Entry *last; /* of the loose steps that go with it, or with no line */
    size_t lines;
    IndexCounts *counts;
} SameId;

static void meet_line(SameId *same_id, Entry *line)
{
    if (same_id->line && !same_id->last && is_outdated(same_id->line, line)) {
        same_id->line->leads = false;
        same_id->counts->outdated++;
        same_id->lines--;
    }
    same_id->line = line;
    same_id->last = NULL;
    same_id->lines++;
}

static void meet_loose(SameId *same_id, Entry *loose)
{
    Entry *line = same_id->line;
    /* It may be from another run of a requeued job, whose line was filtered out. */
    bool in_doubt =
        line && (line->undated ? same_id->lines > 1
                               : line->end && !line->resizing && loose->start > line->end);
    if (in_doubt)
        line = same_id->line = same_id->last = NULL;
    same_id->counts->lineless += !line;
    Entry *before = same_id->last ? same_id->last : line && line->held ? line : NULL;
    if (before)
        before->next = (uint32_t)(loose - same_id->all);
    loose->line = line ? (uint32_t)(line - same_id->all) : NO_ENTRY;
    loose->leads = !before;
    same_id->last = loose;
}

IndexCounts index_settle(GArray *entries)
{
    IndexCounts counts = {0};
    g_autoptr(GPtrArray) unsettled = collect_unsettled(entries);
    SameId same_id = {0};
    for (size_t i = 0; i < unsettled->len; i++) {
        Entry *entry = unsettled->pdata[i];
        if (i == 0 || entry->identity != ((Entry *)unsettled->pdata[i - 1])->identity)
            same_id = (SameId){.all = (Entry *)entries->data, .counts = &counts};
        if (entry->loose)
            meet_loose(&same_id, entry);
        else
            meet_line(&same_id, entry);
    }
    return counts;
}
