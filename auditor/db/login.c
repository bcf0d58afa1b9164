#include "db/login.h"

#include "db/option_file.h"
#include "slurm/conf_file.h"
#include "util/child.h"
#include "util/error.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_SCRIPT_OUTPUT = 1 << 20 };

const char *login_get(const Login *login, const char *key)
{
    const char *value = g_hash_table_lookup(login->values, key);
    return value && *value ? value : NULL;
}

static void login_set(Login *login, const char *key, const char *value)
{
    if (value)
        g_hash_table_insert(login->values, g_strdup(key), g_strdup(value));
}

static bool keep_output(void *text, Slice output, GError **error)
{
    return g_string_append_len(text, output.at, (gssize)output.len)->len <= MAX_SCRIPT_OUTPUT ||
           fail(error, "printed over %d MiB", MAX_SCRIPT_OUTPUT >> 20);
}

/* From 25.11 a script can hand out a short-lived token in place of StoragePass. */
static bool run_password_script(Login *login, const char *script, GError **error)
{
    const char *const passed[][3] = {{"SLURM_STORAGE_HOSTNAME", "host", "localhost"},
                                     {"SLURM_STORAGE_PORT", "port", "3306"},
                                     {"SLURM_STORAGE_USER", "user", g_get_user_name()}};
    g_auto(GStrv) environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        const char *value = login_get(login, passed[i][1]);
        environment =
            g_environ_setenv(environment, passed[i][0], value ? value : passed[i][2], TRUE);
    }
    g_autoptr(GString) output = g_string_new(NULL);
    Child child = {.argv = (char *[]){(char *)script, NULL},
                   .environment = environment,
                   .timeout_s = login->timeout_s,
                   .timeout_option = "--db-timeout",
                   .sink = keep_output,
                   .context = output};
    /* Nothing that it printed is shown, as that may hold the secret. */
    g_autoptr(GError) problem = NULL;
    char *token = child_run(&child, &problem) ? strstr(output->str, "TOKEN=") : NULL;
    if (!token)
        return fail(error, "StoragePassScript %s %s; run it by hand to see why", script,
                    problem ? problem->message : "printed no TOKEN=");
    token[strcspn(token, "\r\n")] = '\0';
    login_set(login, "password", token + strlen("TOKEN="));
    return true;
}

static bool read_slurmdbd_conf(Login *login, const char *path, GError **error)
{
    static const char *const keys[][2] = {{"storagehost", "host"},
                                          {"storagebackuphost", "backup-host"},
                                          {"storageport", "port"},
                                          {"storageuser", "user"},
                                          {"storagepass", "password"}};
    static const char *const parameters[] = {"ssl_cert", "ssl_key", "ssl_ca", "ssl_capath",
                                             "ssl_cipher"};
    g_autoptr(Conf) conf = conf_read(path, error);
    if (!conf)
        return false;
    if (!conf_get(conf, "storagetype") && !conf_get(conf, "storageuser") &&
        !conf_get(conf, "storagehost") && !conf_get(conf, "storageloc"))
        return fail(error, "%s has no Storage settings; is it slurmdbd.conf?", path);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        login_set(login, keys[i][1], conf_get(conf, keys[i][0]));
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        g_autofree char *key = g_strdelimit(g_strdup(parameters[i]), "_", '-');
        g_autofree char *value = conf_get_item(conf, "storageparameters", parameters[i]);
        login_set(login, key, value);
    }
    /* slurmdbd ignores a name that looks like a file. */
    const char *name = conf_get(conf, "storageloc");
    login_set(login, "database", name && !strpbrk(name, "./") ? name : NULL);
    const char *host = conf_get(conf, "storagehost");
    if (host && g_str_has_prefix(host, "unix:")) {
        login_set(login, "socket", host + strlen("unix:"));
        login_set(login, "host", "localhost");
    }
    login->origin = g_strdup(path);
    const char *script = conf_get(conf, "storagepassscript");
    return !script || run_password_script(login, script, error);
}

static bool read_unnamed_files(Login *login, bool told, GError **error)
{
    if (!option_files_read_usual(login->values, &login->origin, error))
        return false;
    if (login->origin || told)
        return true;
    g_autofree char *path = conf_find("slurmdbd.conf");
    if (!path)
        return fail(error, "found no slurmdbd.conf and no [audit] group in ~/.my.cnf; name the "
                           "database with --slurmdbd-conf, --defaults-file or --db-socket, or "
                           "give a listing with --sacct");
    /* Of what other clients are told, only the socket's path applies to slurmdbd's login. */
    g_autofree char *socket = g_strdup(login_get(login, "socket"));
    g_hash_table_remove_all(login->values);
    login_set(login, "socket", socket);
    if (access(path, R_OK) != 0)
        return fail(error,
                    "cannot read %s: %s; run audit as SlurmUser, or put a SELECT-only account in "
                    "the [audit] group of ~/.my.cnf",
                    path, g_strerror(errno));
    return read_slurmdbd_conf(login, path, error);
}

static bool apply_options(Login *login, const LoginOptions *options, GError **error)
{
    if (options->socket && options->host && strcmp(options->host, "localhost") != 0)
        return fail(error, "--db-socket and --db-host name two different servers; give one");
    if (options->socket || options->host)
        g_hash_table_remove(login->values, "backup-host");
    if (options->socket)
        login_set(login, "host", "localhost");
    /* The client library takes localhost to mean its socket, whatever the port. */
    if (options->socket || options->port)
        login_set(login, "protocol", options->socket ? "socket" : "tcp");
    login_set(login, "socket", options->socket);
    login_set(login, "host", options->host);
    login_set(login, "port", options->port);
    login_set(login, "user", options->user);
    login_set(login, "database", options->name);
    if (!login_get(login, "database"))
        login_set(login, "database", "slurm_acct_db");
    const char *port = login_get(login, "port");
    return !port || g_ascii_string_to_unsigned(port, 10, 0, G_MAXUINT16, NULL, NULL) ||
           fail(error, "the database port must be a number up to 65535");
}

Login *login_find(const LoginOptions *options, unsigned timeout_s, GError **error)
{
    g_autoptr(Login) login = g_new0(Login, 1);
    login->timeout_s = timeout_s;
    login->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool told = options->socket || options->host || options->port || options->user || options->name;
    if (options->slurmdbd_conf && !read_slurmdbd_conf(login, options->slurmdbd_conf, error))
        return NULL;
    if (options->defaults_file) {
        if (!option_file_read(options->defaults_file, login->values, error))
            return NULL;
        g_free(login->origin);
        login->origin = g_strdup(options->defaults_file);
    }
    if (!login->origin && !read_unnamed_files(login, told, error))
        return NULL;
    if (!login->origin)
        login->origin = g_strdup("the command line");
    return apply_options(login, options, error) ? g_steal_pointer(&login) : NULL;
}

void login_free(Login *login)
{
    if (!login)
        return;
    g_hash_table_unref(login->values);
    g_free(login->origin);
    g_free(login);
}
