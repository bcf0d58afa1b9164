/* Where the database is and who asks, from options, option files or slurmdbd.conf. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Each may be NULL. */
typedef struct {
    char *socket, *host, *port, *user, *name, *defaults_file, *slurmdbd_conf;
} LoginOptions;

typedef struct {
    GHashTable *values; /* by their names in option files: host, password, ssl-ca and so on */
    char *origin;       /* where they came from, for messages */
    unsigned timeout_s; /* for StoragePassScript */
} Login;

Login *login_find(const LoginOptions *options, unsigned timeout_s, GError **error);
/* NULL where it is unset or empty. */
const char *login_get(const Login *login, const char *key);
void login_free(Login *login); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Login, login_free)
