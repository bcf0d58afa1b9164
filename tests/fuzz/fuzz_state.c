/* Any bytes as the state and as the ignore file: each is refused with a reason, or can be used. */
#include "state/ignore.h"
#include "state/reported.h"
#include "state/series.h"
#include "state/untold.h"
#include "target.h"

static void use_state(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(StateFile) state = state_open(path, &error);
    g_assert((state == NULL) == (error != NULL));
    if (!state)
        return;
    g_autoptr(Audit) audit = audit_new();
    audit->now = FUZZ_NOW;
    audit->window = (Window){1, FUZZ_NOW, FUZZ_NOW};
    audit->tally.fresh_steps = 1;
    Arrival arrival = {"a", 1, 2, 2, .open_jobs = ARRAY_OF(uint64_t)};
    g_array_append_val(audit->arrivals, arrival);
    g_ptr_array_add(audit->clusters, "a");
    Row row = {"a", &(Job){.id = 1}, .verdict = {SEVERITY_ERROR, .findings = BIT(ZERO_RSS)}};
    g_array_append_val(audit->rows, row);

    Series series = {state, "all"};
    GHashTable *resumes = series_resume(series, &audit->window, false, FUZZ_NOW);
    g_clear_pointer(&resumes, g_hash_table_unref);
    untold_recall(state, NULL, audit, FUZZ_NOW);
    series_find_standstill(series, audit);
    reported_filter(state, audit, FUZZ_NOW);
    series_advance(series, audit, true, true);
    g_assert(entry_time(state_find(state, "steps", "a 1.0"), "seen") >= FUZZ_NOW);
    state_expire(state, "steps", NULL, NULL, 2);
    g_assert(json_object_size(state_table(state, "steps")) <= 2);
}

static void use_ignore_file(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(IgnoreList) list = ignore_read(path, FUZZ_NOW, &error);
    g_assert((list == NULL) == (error != NULL));
    Audit *audit = audit_new();
    if (list)
        ignore_apply(list, audit);
    audit_free(audit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_file(data, size);
    use_state(path);
    if (!fuzz_has_long_ranges((Slice){(const char *)data, size}))
        use_ignore_file(path);
    return 0;
}
