/* Any bytes as the state and as the ignore file: each is refused with a reason, or can be used. */
#include "state/ignore.h"
#include "state/state_file.h"
#include "target.h"

static void use_state(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(StateFile) state = state_open(path, &error);
    g_assert((state == NULL) == (error != NULL));
    for (Table table = 0; state && table < TABLE_COUNT; table++) {
        state_expire(state, table, 1000, 2);
        state_put(state, table, "key", (StateEntry){.seen = FUZZ_NOW});
        g_assert(state_get(state, table, "key").seen == FUZZ_NOW);
    }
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
