#include "evidence/logcommand.h"

#include "util/error.h"
#include "util/hostlist.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_US = 5000,
    MAX_VARIABLE = 100000, /* Linux refuses to start a program with one over 128 KiB */
    COMPLAINT_SIZE = 300,
};

/* The output goes to a private file, so that a command which hangs cannot block a read. */
typedef struct {
    int output, complaints;
} Spool;

static int open_unnamed(GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("audit-XXXXXX", &path, error);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static void set_up_child(void *data)
{
    const Spool *spool = data;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    (void)signal(SIGPIPE, SIG_DFL);
    dup2(spool->output, STDOUT_FILENO);
    dup2(spool->complaints, STDERR_FILENO);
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
    if (write(fd, text->str, text->len) != (ssize_t)text->len) {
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

/* How the command went wrong, or NULL. */
static char *await_end(GPid child, unsigned timeout_s)
{
    int64_t deadline = g_get_monotonic_time() + (int64_t)timeout_s * G_USEC_PER_SEC;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline) {
            kill(-child, SIGKILL);
            waitpid(child, &status, 0);
            return g_strdup_printf("was stopped after %u s (--log-timeout)", timeout_s);
        }
        g_usleep(POLL_US);
    }
    if (WIFSIGNALED(status))
        return g_strdup_printf("died of signal %d", WTERMSIG(status));
    return status ? g_strdup_printf("failed with status %d", WEXITSTATUS(status)) : NULL;
}

static void keep_output(LogFiles *files, Spool *spool, const char *problem)
{
    char complaint[COMPLAINT_SIZE + 1] = "";
    bool complained = pread(spool->complaints, complaint, COMPLAINT_SIZE, 0) > 0;
    if (problem)
        g_ptr_array_add(files->failures,
                        g_strdup_printf("--log-command %s%s%s", problem, complained ? ": " : "",
                                        g_strchomp(complaint)));
    lseek(spool->output, 0, SEEK_SET);
    log_files_add_fd(files, "the output of --log-command", dup(spool->output), problem != NULL);
}

bool log_command_run(LogFiles *files, const char *command, const GPtrArray *nodes, int64_t from,
                     int64_t to, unsigned timeout_s, GError **error)
{
    g_autofree char *nodes_path = write_nodes(nodes, error);
    if (!nodes_path)
        return false;
    g_auto(GStrv) environment = make_environment(nodes, nodes_path, from, to);
    Spool spool = {open_unnamed(error), -1};
    GPid child = 0;
    bool started =
        spool.output >= 0 && (spool.complaints = open_unnamed(error)) >= 0 &&
        g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", (char *)command, NULL}, environment,
                      G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, &spool, &child, error);
    if (started) {
        g_autofree char *problem = await_end(child, timeout_s);
        keep_output(files, &spool, problem);
    }
    unlink(nodes_path);
    close(spool.output);
    close(spool.complaints);
    return started;
}
