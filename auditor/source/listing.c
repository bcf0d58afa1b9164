#include "source/listing.h"

#include "source/listing_index.h"
#include "source/listing_job.h"
#include "util/error.h"
#include "util/progress.h"
#include "util/text.h"

/* Hashes are kept in the place of pointers. */
G_STATIC_ASSERT(sizeof(gpointer) >= sizeof(uint64_t));

typedef struct {
    Source source;
    Rows *rows;
    Assembly assembly;
    GArray *entries; /* NULL until it has been read through */
} Listing;

/* The first time through the listing. */
typedef struct {
    GArray *entries;
    GHashTable *fingerprints, *resizing;
    size_t jobs, steps, repeated;
} Survey;

static bool read_job(Listing *listing, GError **error)
{
    Assembly *assembly = &listing->assembly;
    if (!assembly_begin(assembly, error) || !rows_next(listing->rows, error))
        return false;
    while (assembly->has_line && assembly_owns(assembly)) {
        assembly_add_step(assembly);
        if (!rows_next(listing->rows, error))
            return false;
    }
    return true;
}

static const Entry *entry_at(const Listing *listing, uint32_t index)
{
    return index == NO_ENTRY ? NULL : &g_array_index(listing->entries, Entry, index);
}

static bool read_entry(Listing *listing, const Entry *entry, GError **error)
{
    Assembly *assembly = &listing->assembly;
    const Entry *line = entry_at(listing, entry->line);
    if (!rows_seek(listing->rows, (line ? line : entry)->offset, error) ||
        !(entry->stray ? assembly_begin(assembly, error) : read_job(listing, error)))
        return false;
    for (const Entry *stray = line ? entry : entry_at(listing, entry->next); stray;
         stray = entry_at(listing, stray->next)) {
        if (!rows_seek(listing->rows, stray->offset, error))
            return false;
        assembly_add_step(assembly);
    }
    Job *job = &assembly->job;
    job->key = (uint64_t)entry->offset;
    job->resized = (line ? line : entry)->resized;
    if (!job->as_of)
        job->as_of = listing->source.as_of;
    return assembly_finish(assembly, error);
}

static bool deliver(Listing *listing, const Entry *entry, JobSink *sink, void *context,
                    GError **error)
{
    if (!read_entry(listing, entry, error))
        return false;
    sink(context, &listing->assembly.job);
    return true;
}

/* Returns whether the job just read can be delivered at once. */
static bool survey_job(Survey *survey, Assembly *assembly)
{
    Job *job = &assembly->job;
    survey->jobs += assembly->has_line;
    if (!g_hash_table_add(survey->fingerprints, GSIZE_TO_POINTER(assembly_fingerprint(assembly)))) {
        survey->repeated += assembly->has_line;
        assembly->repairs.repeated_steps += !assembly->has_line;
        return false;
    }
    gpointer identity = GSIZE_TO_POINTER(assembly->identity);
    job->resized = g_hash_table_contains(survey->resizing, identity);
    if (job->state == STATE_RESIZING)
        g_hash_table_add(survey->resizing, identity);
    Entry entry = {.offset = (int64_t)job->key,
                   .identity = assembly->identity,
                   .id = job->id,
                   .parent = job->parent,
                   .start = (uint32_t)job->start,
                   .end = (uint32_t)job->end,
                   .line = NO_ENTRY,
                   .next = NO_ENTRY,
                   .stray = !assembly->has_line,
                   .undated = job->undated,
                   .resizing = job->state == STATE_RESIZING,
                   .resized = job->resized,
                   .held = !assembly->has_line || !job->step_count || !job->end,
                   .leads = true};
    g_array_append_val(survey->entries, entry);
    survey->steps += job->step_count;
    return !entry.held;
}

static void notice(Listing *listing, size_t count, const char *noun, const char *text)
{
    if (count)
        g_ptr_array_add(listing->source.notices, g_strdup_printf("%s: %s %s", listing->source.name,
                                                                 COUNT_TEXT(count, noun), text));
}

static void add_notices(Listing *listing, const Survey *survey, Settlement settlement)
{
    Rows *rows = listing->rows;
    const Repairs *repairs = &listing->assembly.repairs;
    if (rows->skipped) {
        g_autofree char *text = g_strdup_printf("passed over as not being rows, from line %zu on",
                                                rows_line_at(rows, rows->first_skipped));
        notice(listing, rows->skipped, "line", text);
    }
    notice(listing, survey->repeated + settlement.outdated, "repeated job", "counted once");
    notice(listing, repairs->repeated_steps, "repeated step", "counted once");
    notice(listing, settlement.lineless, "step", "without a job line, so not compared with a job");
    notice(listing, repairs->guessed_ids, "step id",
           "cut short and taken from the order of the rows; sacct -P prints ids in full");
    notice(listing, repairs->restored_ids, "step id",
           "restored, of which a spreadsheet had dropped the last zeros");
    notice(listing, repairs->cut_nodes, "node list",
           "cut short and not used; sacct -P prints them in full");
}

static bool read_through(Listing *listing, Survey *survey, JobSink *sink, void *context,
                         GError **error)
{
    Rows *rows = listing->rows;
    if (!rows_seek(rows, rows->begin, error))
        return false;
    while (rows->row.offset >= 0) {
        if (survey->entries->len % 4096 == 0)
            progress_advance((size_t)rows->row.offset, (size_t)reader_size(rows->reader));
        if (!read_job(listing, error) || !assembly_finish(&listing->assembly, error))
            return false;
        if (survey_job(survey, &listing->assembly) && sink)
            sink(context, &listing->assembly.job);
    }
    if (survey->steps)
        return true;
    return fail(error, "nothing to audit: %s has %s and no step rows%s", listing->source.name,
                COUNT_TEXT(survey->jobs, "job row"), survey->jobs ? "; run sacct without -X" : "");
}

/* Delivers all but the held entries, unless sink is NULL. */
static bool build_index(Listing *listing, JobSink *sink, void *context, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GHashTable) fingerprints = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) resizing = g_hash_table_new(NULL, NULL);
    Survey survey = {.entries = entries, .fingerprints = fingerprints, .resizing = resizing};
    if (!read_through(listing, &survey, sink, context, error))
        return false;
    add_notices(listing, &survey, index_settle(entries));
    listing->source.as_of = listing->assembly.latest;
    listing->entries = g_steal_pointer(&entries);
    return true;
}

static bool is_wanted(const Entry *entry, const Scope *scope, GHashTable *ids)
{
    return scope->kind == SCOPE_WINDOW || g_hash_table_contains(ids, GUINT_TO_POINTER(entry->id)) ||
           (scope->kind == SCOPE_FAMILY && entry->parent &&
            g_hash_table_contains(ids, GUINT_TO_POINTER(entry->parent)));
}

static bool listing_scan(Source *source, const Scope *scope, JobSink *sink, void *context,
                         GError **error)
{
    Listing *listing = (Listing *)source;
    bool by_id = scope->kind == SCOPE_IDS || scope->kind == SCOPE_FAMILY;
    if (!by_id && scope->kind != SCOPE_WINDOW)
        return true;
    bool streams = !listing->entries && !by_id;
    if (!listing->entries && !build_index(listing, streams ? sink : NULL, context, error))
        return false;

    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; by_id && i < scope->ids->len; i++)
        g_hash_table_add(ids, GUINT_TO_POINTER(g_array_index(scope->ids, uint32_t, i)));
    for (uint32_t i = 0; i < listing->entries->len; i++) {
        const Entry *entry = entry_at(listing, i);
        if (entry->leads && (streams ? entry->held : is_wanted(entry, scope, ids)) &&
            !deliver(listing, entry, sink, context, error))
            return false;
    }
    return true;
}

static void listing_free(Source *source)
{
    Listing *listing = (Listing *)source;
    assembly_clear(&listing->assembly);
    rows_free(listing->rows);
    if (listing->entries)
        g_array_unref(listing->entries);
    g_free(listing);
}

Source *listing_open(const ListingOptions *options, GError **error)
{
    Rows *rows = rows_open(options, error);
    if (!rows)
        return NULL;
    Listing *listing = g_new0(Listing, 1);
    listing->rows = rows;
    listing->source = (Source){.scan = listing_scan,
                               .free = listing_free,
                               .name = g_strdup(reader_name(rows->reader)),
                               .clusters = g_ptr_array_new_with_free_func(g_free),
                               .fields = bindings_fields(&rows->layout.bindings),
                               .notices = g_ptr_array_new_with_free_func(g_free)};
    assembly_init(&listing->assembly, rows, listing->source.clusters, options->cluster);
    return &listing->source;
}
