#include "state/state_file.h"

#include "util/error.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION_KEY "slurm_audit_state"

enum { VERSION = 1, ENTRY_SIZE = 4 };

static const char *const table_names[TABLE_COUNT] = {"series", "steps", "incidents", "nodes"};

struct state_file {
    char *path;
    int lock;
    mode_t mode;
    json_t *root;
};

static json_t *table_of(const StateFile *state, Table table)
{
    return json_object_get(state->root, table_names[table]);
}

static int64_t member(const json_t *entry, size_t index)
{
    return json_integer_value(json_array_get(entry, index));
}

/* The state itself is replaced at each run, so the lock needs a file of its own. */
static bool take_lock(StateFile *state, GError **error)
{
    g_autofree char *path = g_strconcat(state->path, ".lock", NULL);
    state->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (state->lock < 0)
        return fail_errno(error, "create the state's lock", path);
    if (flock(state->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return fail_errno(error, "lock", path);
    return fail(error, "the state file %s is locked by another audit; wait for that one to end",
                state->path);
}

static bool table_is_sound(json_t *table)
{
    for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at)) {
        const json_t *entry = json_object_iter_value(at);
        for (size_t i = 0; i < ENTRY_SIZE; i++) {
            if (!json_is_integer(json_array_get(entry, i)) || member(entry, i) < 0 ||
                member(entry, i) > UINT32_MAX)
                return false;
        }
    }
    return json_is_object(table);
}

static bool fail_damaged(const StateFile *state, const char *why, GError **error)
{
    g_autofree char *printable = text_printable(why);
    return fail(error,
                "the state file %s is damaged (%s); restore it, or remove it and give --since "
                "to start anew",
                state->path, printable);
}

static bool load(StateFile *state, GError **error)
{
    json_error_t problem;
    state->root = json_load_file(state->path, JSON_REJECT_DUPLICATES, &problem);
    if (!state->root)
        return fail_damaged(state, problem.text, error);
    json_int_t version = json_integer_value(json_object_get(state->root, VERSION_KEY));
    if (version > VERSION)
        return fail(error,
                    "the state file %s has version %lld, and this audit knows only %d; upgrade "
                    "audit, or name another file",
                    state->path, version, VERSION);
    if (version != VERSION)
        return fail_damaged(state, "it has no version", error);
    for (Table table = 0; table < TABLE_COUNT; table++) {
        if (!table_is_sound(table_of(state, table)))
            return fail_damaged(state, "a table is missing or holds a bad entry", error);
    }
    return true;
}

static bool load_or_begin(StateFile *state, GError **error)
{
    struct stat status;
    if (lstat(state->path, &status) != 0 && errno == ENOENT) {
        state->root = json_pack("{si}", VERSION_KEY, VERSION);
        for (Table table = 0; table < TABLE_COUNT; table++)
            json_object_set_new(state->root, table_names[table], json_object());
        return true;
    }
    if (access(state->path, R_OK) != 0)
        return fail_errno(error, "read the state file", state->path);
    if (status.st_size > STATE_MAX_BYTES)
        return fail_damaged(state, "it is larger than audit ever writes it", error);
    state->mode |= status.st_mode & 0666;
    return load(state, error);
}

StateFile *state_open(const char *path, GError **error)
{
    if (!*path ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
        fail(error, "--state needs the name of a plain file, which '%s' is not", path);
        return NULL;
    }
    char real[PATH_MAX];
    g_autoptr(StateFile) state = g_new(StateFile, 1);
    *state = (StateFile){g_strdup(realpath(path, real) ? real : path), -1, 0600, NULL};
    return take_lock(state, error) && load_or_begin(state, error) ? g_steal_pointer(&state) : NULL;
}

StateEntry state_get(const StateFile *state, Table table, const char *key)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    const json_t *entry = json_object_get(table_of(state, table), valid);
    return (StateEntry){.seen = member(entry, 0),
                        .values = {member(entry, 1), member(entry, 2), member(entry, 3)}};
}

void state_put(StateFile *state, Table table, const char *key, StateEntry entry)
{
    json_t *array = json_array();
    for (size_t i = 0; i < ENTRY_SIZE; i++) {
        int64_t value = i ? entry.values[i - 1] : entry.seen;
        json_array_append_new(array, json_integer(CLAMP(value, 0, UINT32_MAX)));
    }
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(table_of(state, table), valid, array);
}

static void forget(json_t *table, int64_t horizon, size_t keep)
{
    for (void *at = json_object_iter(table); at && json_object_size(table) > keep;) {
        void *next = json_object_iter_next(table, at);
        if (member(json_object_iter_value(at), 0) < horizon)
            json_object_del(table, json_object_iter_key(at));
        at = next;
    }
}

void state_expire(StateFile *state, Table table, int64_t horizon, size_t most)
{
    json_t *entries = table_of(state, table);
    forget(entries, horizon, 0);
    size_t count = json_object_size(entries);
    if (count <= most)
        return;
    g_autofree uint32_t *times = g_new(uint32_t, count);
    uint32_t *time = times;
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at))
        *time++ = (uint32_t)member(json_object_iter_value(at), 0);
    qsort(times, count, sizeof *times, compare_uint32);
    int64_t oldest_kept = times[count - most];
    forget(entries, oldest_kept, 0);
    forget(entries, oldest_kept + 1, most);
}

bool state_save(const StateFile *state, GError **error)
{
    g_autofree char *text = json_dumps(state->root, JSON_COMPACT);
    /* GLib 2.56 has no other way to say what rights the new file gets. */
    mode_t mask = umask(~state->mode & 0777);
    bool saved = g_file_set_contents(state->path, text, -1, error);
    umask(mask);
    if (!saved)
        g_prefix_error(error, "the report is written, but the state was not saved, so the next "
                              "run will repeat it: ");
    return saved;
}

void state_free(StateFile *state)
{
    if (!state)
        return;
    if (state->lock >= 0)
        close(state->lock);
    json_decref(state->root);
    g_free(state->path);
    g_free(state);
}
