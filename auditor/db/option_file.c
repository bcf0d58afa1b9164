#include "db/option_file.h"

#include "slurm/conf_file.h"
#include "util/error.h"
#include "util/reader.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    GHashTable *client, *audit;
    char *origin;
    unsigned count;
} OptionFiles;

static bool read_file(OptionFiles *files, const char *path, int depth, GError **error);

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* A # outside quotes begins a comment, even in the middle of a word. */
static Slice without_comment(Slice line)
{
    char quote = '\0';
    size_t len = 0;
    for (bool escaped = false; len < line.len && (quote || line.at[len] != '#'); len++) {
        char c = line.at[len];
        if (is_quote(c) && !escaped && (!quote || quote == c))
            quote = (char)(quote ? '\0' : c);
        escaped = quote && c == '\\' && !escaped;
    }
    return (Slice){line.at, len};
}

static char *parse_value(Slice text)
{
    static const char escapes[] = "btnrs\\\"'";
    static const char meanings[] = "\b\t\n\r \\\"'";
    text = slice_trim(text);
    if (text.len > 1 && is_quote(text.at[0]) && text.at[0] == text.at[text.len - 1])
        text = (Slice){text.at + 1, text.len - 2};
    GString *value = g_string_new(NULL);
    for (size_t i = 0; i < text.len; i++) {
        const char *escape = text.at[i] == '\\' && i + 1 < text.len
                                 ? memchr(escapes, text.at[i + 1], sizeof escapes - 1)
                                 : NULL;
        g_string_append_c(value, *(escape ? &meanings[escape - escapes] : &text.at[i]));
        i += escape != NULL;
    }
    return g_string_free(value, FALSE);
}

static void read_option(GHashTable *group, Slice line)
{
    bool has_value = slice_find(line, "=");
    g_autofree char *written = slice_dup(slice_trim(slice_take_until(&line, '=')));
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(written, -1), "_", '-');
    Slice key = slice_of(lower);
    slice_take(&key, "loose-");
    slice_take(&key, "enable-");
    bool is_off = !has_value && (slice_take(&key, "skip-") || slice_take(&key, "disable-"));
    /* A bare `password` asks for a prompt, which a report has no use for. */
    const char *bare = slice_is(key, "password") ? "" : is_off ? "0" : "1";
    g_hash_table_insert(group, slice_dup(key), has_value ? parse_value(line) : g_strdup(bare));
}

/* Clients pass over files that they may not read, such as root's own, and files that anyone
 * may write, whose plugin-dir could load any code. */
static bool read_if_allowed(OptionFiles *files, const char *path, int depth, GError **error)
{
    struct stat status;
    return access(path, R_OK) != 0 || stat(path, &status) != 0 || (status.st_mode & S_IWOTH) ||
           read_file(files, path, depth, error);
}

static bool read_folder(OptionFiles *files, const char *folder, int depth, GError **error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool succeeded = true;
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        if (succeeded && g_str_has_suffix(path, ".cnf"))
            succeeded = read_if_allowed(files, path, depth, error);
    }
    free((void *)entries);
    return succeeded;
}

static bool read_include(OptionFiles *files, Slice line, int depth, GError **error)
{
    bool is_folder = slice_take(&line, "dir");
    g_autofree char *name = slice_dup(slice_trim(line));
    return (is_folder ? read_folder : read_if_allowed)(files, name, depth + 1, error);
}

static GHashTable *enter_group(OptionFiles *files, Slice line, const char *path)
{
    Slice name = slice_trim(slice_take_until(&line, ']'));
    if (slice_is_nocase(name, "audit")) {
        g_free(files->origin);
        files->origin = g_strdup(path);
        return files->audit;
    }
    bool for_clients = slice_is_nocase(name, "client") || slice_is_nocase(name, "client-server") ||
                       slice_is_nocase(name, "client-mariadb");
    return for_clients ? files->client : NULL;
}

static bool read_file(OptionFiles *files, const char *path, int depth, GError **error)
{
    if (depth > CONF_MAX_INCLUDE_DEPTH || ++files->count > CONF_MAX_FILES)
        return fail(error, "%s: !include goes too deep; is it a loop?", path);
    g_autoptr(Reader) reader = reader_open(path, error);
    GHashTable *group = NULL;
    for (Slice line; reader && reader_next(reader, &line, error);) {
        if (!line.at)
            return true;
        line = slice_trim(line);
        if (slice_take(&line, "!include")) {
            if (!read_include(files, line, depth, error))
                return false;
        } else if (slice_take(&line, "[")) {
            group = enter_group(files, line, path);
        } else if (group && line.len && line.at[0] != '#' && line.at[0] != ';') {
            read_option(group, without_comment(line));
        }
    }
    return false;
}

static OptionFiles files_begin(GHashTable *values)
{
    return (OptionFiles){.client = values,
                         .audit = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

static char *files_end(OptionFiles *files)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, files->audit);
    for (void *key, *value; g_hash_table_iter_next(&iterator, &key, &value);)
        g_hash_table_insert(files->client, g_strdup(key), g_strdup(value));
    g_hash_table_unref(files->audit);
    return files->origin;
}

bool option_file_read(const char *path, GHashTable *values, GError **error)
{
    OptionFiles files = files_begin(values);
    bool succeeded = read_file(&files, path, 0, error);
    g_free(files_end(&files));
    return succeeded && (g_hash_table_size(values) ||
                         fail(error, "%s has no options in an [audit] or [client] group", path));
}

bool option_files_read_usual(GHashTable *values, char **origin, GError **error)
{
    const char *const places[][2] = {{"/etc", "my.cnf"},
                                     {"/etc/mysql", "my.cnf"},
                                     {g_getenv("MYSQL_HOME"), "my.cnf"},
                                     {g_getenv("MARIADB_HOME"), "my.cnf"},
                                     {g_get_home_dir(), ".my.cnf"}};
    OptionFiles files = files_begin(values);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i][0], places[i][1], NULL);
        succeeded = read_if_allowed(&files, path, 0, error);
    }
    *origin = files_end(&files);
    return succeeded;
}
