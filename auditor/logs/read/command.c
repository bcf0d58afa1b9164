#include "logs/read/command.h"

#include "slurm/hostlist.h"
#include "util/child.h"
#include "util/error.h"
#include "util/temporary.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MAX_VARIABLE = 100000 /* Linux refuses to start a program with one over 128 KiB */
};

/* The output is kept in a file without a name, and read once the command has ended. */
typedef struct {
    int fd;
    uint64_t room;
} Spool;

static bool spool_open(Spool *spool, GError **error)
{
    spool->fd = temporary_open(error);
    if (spool->fd < 0)
        return false;
    /* A command that never stops printing must not fill a disk that others need. */
    struct statvfs disk;
    bool measured = fstatvfs(spool->fd, &disk) == 0 && disk.f_blocks;
    spool->room = measured ? (uint64_t)disk.f_bavail * disk.f_frsize / 2 : UINT64_MAX;
    return true;
}

static bool write_all(int fd, Slice bytes)
{
    for (ssize_t count = 0; bytes.len && (count = write(fd, bytes.at, bytes.len)) > 0;)
        slice_skip(&bytes, (size_t)count);
    return bytes.len == 0;
}

static bool spool_add(void *context, Slice output, GError **error)
{
    Spool *spool = context;
    if (output.len > spool->room)
        return fail(error, "was stopped, as its output took half of the free space in %s ($TMPDIR)",
                    g_get_tmp_dir());
    spool->room -= output.len;
    return write_all(spool->fd, output) ||
           fail(error, "was stopped, as its output cannot be kept in %s ($TMPDIR): %s",
                g_get_tmp_dir(), g_strerror(errno));
}

static char *write_nodes(const GPtrArray *nodes, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < nodes->len; i++)
        g_string_append_printf(text, "%s\n", (char *)nodes->pdata[i]);
    char *path = NULL;
    int fd = g_file_open_tmp("audit-nodes-XXXXXX", &path, error);
    if (fd < 0)
        return NULL;
    if (!write_all(fd, (Slice){text->str, text->len})) {
        fail_errno(error, "write", path);
        unlink(path);
        g_clear_pointer(&path, g_free);
    }
    close(fd);
    return path;
}

static char **make_environment(const GPtrArray *nodes, const char *nodes_path, int64_t from,
                               int64_t to)
{
    g_autofree char *list = hostlist_compress(nodes);
    g_autofree char *since = g_strdup_printf("@%" PRId64, from);
    g_autofree char *until = g_strdup_printf("@%" PRId64, to);
    char **environment = g_environ_setenv(g_get_environ(), "AUDIT_NODES_FILE", nodes_path, TRUE);
    environment = g_environ_setenv(environment, "AUDIT_SINCE", since, TRUE);
    environment = g_environ_setenv(environment, "AUDIT_UNTIL", until, TRUE);
    return g_environ_setenv(environment, "AUDIT_NODES", strlen(list) < MAX_VARIABLE ? list : "",
                            TRUE);
}

bool log_command_run(LogFiles *files, const char *command, const GPtrArray *nodes, int64_t from,
                     int64_t to, unsigned timeout_s, GError **error)
{
    Spool spool = {.fd = -1};
    g_autofree char *nodes_path = spool_open(&spool, error) ? write_nodes(nodes, error) : NULL;
    if (!nodes_path) {
        close(spool.fd);
        g_prefix_error(error, "--log-command needs room in $TMPDIR: ");
        return false;
    }
    g_auto(GStrv) environment = make_environment(nodes, nodes_path, from, to);
    Child child = {.argv = (char *[]){"/bin/sh", "-c", (char *)command, NULL},
                   .environment = environment,
                   .timeout_s = timeout_s,
                   .timeout_option = "--log-timeout",
                   .leftover = nodes_path,
                   .sink = spool_add,
                   .context = &spool};
    g_autoptr(GError) problem = NULL;
    bool succeeded = child_run(&child, &problem);
    g_strchomp(child.complaint);
    if (!succeeded)
        g_ptr_array_add(files->failures,
                        g_strdup_printf("--log-command %s%s%s", problem->message,
                                        *child.complaint ? ": " : "", child.complaint));
    /* clush and pdsh end with status 0 whatever `audit extract` met on the nodes. */
    else if (g_regex_match_simple("audit: cannot read (?!.*No such file)", child.complaint,
                                  G_REGEX_RAW, 0))
        g_ptr_array_add(files->failures, g_strconcat("--log-command: ", child.complaint, NULL));
    unlink(nodes_path);
    lseek(spool.fd, 0, SEEK_SET);
    log_files_add_output(files, spool.fd, child.complaint, !succeeded);
    return true;
}
