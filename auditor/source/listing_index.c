#include "source/listing_index.h"

#include "util/compare.h"

/* By job and time, with a job's line before its steps and an open one before an ended one. */
static int compare_entries(const void *left, const void *right)
{
    const Entry *a = *(Entry *const *)left;
    const Entry *b = *(Entry *const *)right;
    RETURN_UNLESS_EQUAL(a->identity, b->identity);
    RETURN_UNLESS_EQUAL(a->start, b->start);
    RETURN_UNLESS_EQUAL((int)a->stray, (int)b->stray);
    if (!a->undated && !a->stray)
        RETURN_UNLESS_EQUAL(a->end != 0, b->end != 0);
    RETURN_UNLESS_EQUAL(a->offset, b->offset);
    return 0;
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
    Entry *last; /* of the strays that go with it, or with no line */
    size_t lines;
    Settlement *settlement;
} Family;

static void meet_line(Family *family, Entry *line)
{
    if (family->line && !family->last && is_outdated(family->line, line)) {
        family->line->leads = false;
        family->settlement->outdated++;
        family->lines--;
    }
    family->line = line;
    family->last = NULL;
    family->lines++;
}

static void meet_stray(Family *family, Entry *stray)
{
    Entry *line = family->line;
    /* It may be from another run of a requeued job, whose line was filtered out. */
    bool in_doubt =
        line && (line->undated ? family->lines > 1
                               : line->end && !line->resizing && stray->start > line->end);
    if (in_doubt)
        line = family->line = family->last = NULL;
    family->settlement->lineless += !line;
    Entry *before = family->last ? family->last : line && line->held ? line : NULL;
    if (before)
        before->next = (uint32_t)(stray - family->all);
    stray->line = line ? (uint32_t)(line - family->all) : NO_ENTRY;
    stray->leads = !before;
    family->last = stray;
}

Settlement index_settle(GArray *entries)
{
    Settlement settlement = {0};
    g_autoptr(GPtrArray) unsettled = collect_unsettled(entries);
    Family family = {0};
    for (size_t i = 0; i < unsettled->len; i++) {
        Entry *entry = unsettled->pdata[i];
        if (i == 0 || entry->identity != ((Entry *)unsettled->pdata[i - 1])->identity)
            family = (Family){.all = (Entry *)entries->data, .settlement = &settlement};
        if (entry->stray)
            meet_stray(&family, entry);
        else
            meet_line(&family, entry);
    }
    return settlement;
}
