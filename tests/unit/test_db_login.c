#include "db/login.h"
#include "scratch.h"

#include <sys/stat.h>

/* A line of [client], a key, and the value that my_print_defaults shows for it. */
static const char *const lines[][3] = {
    {"password=x#y", "password", "x"},
    {"password=\"x#y\" # why", "password", "x#y"},
    {"password='it''s'", "password", "it''s"},
    {"password=\"a\"b\"", "password", "a\"b"},
    {"password=  sp ace  \r", "password", "sp ace"},
    {"password=a\\\\b\\qc", "password", "a\\b\\qc"},
    {"password = \"open", "password", "\"open"},
    {"password=a\"#\"b", "password", "a\"#\"b"},
    {"password=\"a\\\"#b\"", "password", "a\"#b"},
    {"password=a;b", "password", "a;b"},
    /* These are about which options count. */
    {"password", "password", NULL},
    {"; password=a", "password", NULL},
    {"ssl # why", "ssl", "1"},
    {"ssl\n[audit]\nskip_ssl", "ssl", "0"},
    {"loose_SSL_ca=a", "ssl-ca", "a"},
    {"[mysqld]\nhost=a", "host", NULL},
    {"[Audit]\nhost=a\n[client-server]\nhost=b", "host", "a"},
    {"!include d/1.cnf", "host", "first"},
    {"!include d/*.cnf\n!include absent\n!includedir", "host", NULL},
    {"!includedir d", "host", "second"},
    {"!include d/3.cnf", "host", NULL},
};

START_TEST(an_option_file_is_read_as_clients_read_it)
{
    umask(022);
    scratch_write("d/1.cnf", "[client]\nhost=first");
    scratch_write("d/2.cnf", "[client]\nhost=second");
    chmod(scratch_write("d/3.cnf", "[client]\nhost=anyone-may-write-this"), 0666);
    scratch_write("d/4.old", "[client]\nhost=old");
    g_autofree char *text = g_strconcat("[client]\nuser=u\n", lines[_i][0], "\n", NULL);
    scratch_write("my.cnf", text);
    g_autoptr(Login) login = login_find(&(LoginOptions){.defaults_file = "my.cnf"}, 1, NULL);
    ck_assert_pstr_eq(login_get(login, lines[_i][1]), lines[_i][2]);
}
END_TEST

static const struct {
    const char *text;
    LoginOptions options;
    const char *key, *value;
} logins[] = {
    {"DbdHost=a DbdPort=6819", {0}, "host", NULL},
    {"StoragePass=a\\#b=c", {0}, "password", "a#b=c"},
    {"StorageLoc=acct", {0}, "database", "acct"},
    {"StorageLoc=/var/log/acct", {0}, "database", "slurm_acct_db"},
    {"StorageLoc=acct", {.name = "other"}, "database", "other"},
    {"StorageHost=unix:/a/b", {0}, "socket", "/a/b"},
    {"StorageParameters=SSL_CAPATH=/b,ssl_ca=/a", {0}, "ssl-ca", "/a"},
    {"StorageBackupHost=b", {0}, "backup-host", "b"},
    {"StorageBackupHost=b", {.host = "c"}, "backup-host", NULL},
    {"StorageHost=a", {.socket = "s"}, "host", "localhost"},
    {"StoragePort=3307", {0}, "protocol", NULL},
    {"", {.port = "3307"}, "protocol", "tcp"},
};

START_TEST(options_override_slurmdbd_conf)
{
    g_autofree char *text = g_strconcat("StorageUser=slurm\n", logins[_i].text, NULL);
    LoginOptions options = logins[_i].options;
    options.slurmdbd_conf = (char *)scratch_write("slurmdbd.conf", text);
    g_autoptr(Login) login = login_find(&options, 1, NULL);
    ck_assert_pstr_eq(login_get(login, logins[_i].key), logins[_i].value);
}
END_TEST

START_TEST(a_socket_and_a_host_are_refused_together)
{
    g_autoptr(GError) error = NULL;
    scratch_write("my.cnf", "[audit]\nuser=u");
    LoginOptions options = {.socket = "s", .host = "h", .defaults_file = "my.cnf"};
    ck_assert_ptr_null(login_find(&options, 1, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "two different servers"));
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    ADD_TABLE(tests, an_option_file_is_read_as_clients_read_it, lines);
    ADD_TABLE(tests, options_override_slurmdbd_conf, logins);
    tcase_add_test(tests, a_socket_and_a_host_are_refused_together);
}
