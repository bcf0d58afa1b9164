#include "util/child.h"

#include "util/error.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 5,
    GRACE_S = 2, /* from SIGTERM to SIGKILL, in which srun can give back its nodes */
    PIECE_SIZE = 1 << 16
};

/* The guard leads the process group, and reads a pipe that closes when this process dies. */
#define GUARD "read -r _; rm -f -- \"$1\"; kill -s TERM 0; sleep \"$2\"; kill -s KILL 0"

typedef struct {
    GPid guard, pid;
    int lifeline;
    struct pollfd output, complaints;
    bool exited;
    int status;
} ProcessGroup;

static void set_up_guard(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    (void)signal(SIGTERM, SIG_IGN);
}

static void set_up_child(void *guard)
{
    setpgid(0, *(GPid *)guard);
    /* In the background, a prompt for a password would stop the program until its time is up. */
    ioctl(open("/dev/tty", O_RDONLY | O_CLOEXEC), TIOCNOTTY);
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGXFSZ, SIG_DFL);
}

static bool group_start(ProcessGroup *group, const Child *child, GError **error)
{
    g_autofree char *grace = g_strdup_printf("%d", GRACE_S);
    char *leftover = (char *)(child->leftover ? child->leftover : "");
    GSpawnFlags silent = G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    if (g_spawn_async_with_pipes(NULL, (char *[]){"/bin/sh", "-c", GUARD, "sh", leftover, grace, 0},
                                 NULL, G_SPAWN_DO_NOT_REAP_CHILD | silent, set_up_guard, NULL,
                                 &group->guard, &group->lifeline, NULL, NULL, error) &&
        g_spawn_async_with_pipes(NULL, child->argv, child->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                 set_up_child, &group->guard, &group->pid, NULL, &group->output.fd,
                                 &group->complaints.fd, error))
        return true;
    g_prefix_error(error, "could not start: ");
    return false;
}

static Slice take_piece(struct pollfd *pipe, short happened, char *buffer)
{
    ssize_t count = happened ? read(pipe->fd, buffer, PIECE_SIZE) : 0;
    if (happened && count <= 0) {
        close(pipe->fd);
        pipe->fd = -1;
    }
    return (Slice){buffer, (size_t)MAX(count, 0)};
}

/* Until the program has exited and whatever it left in the background has closed the output. */
static bool group_follow(ProcessGroup *group, Child *child, unsigned seconds, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
    g_autofree char *buffer = g_malloc(PIECE_SIZE);
    while (g_get_monotonic_time() < deadline) {
        group->exited = group->exited || waitpid(group->pid, &group->status, WNOHANG) != 0;
        struct pollfd pipes[] = {group->output, group->complaints};
        poll(pipes, G_N_ELEMENTS(pipes), POLL_MS);
        Slice piece = take_piece(&group->complaints, pipes[1].revents, buffer);
        strncat(child->complaint, piece.at,
                MIN(piece.len, CHILD_COMPLAINT_SIZE - strlen(child->complaint)));
        piece = take_piece(&group->output, pipes[0].revents, buffer);
        if (piece.len && !child->sink(child->context, piece, error))
            return false;
        if (group->exited && group->output.fd < 0)
            return true;
    }
    return fail(error, "was stopped after %u s (%s)", seconds, child->timeout_option);
}

static void group_end(ProcessGroup *group)
{
    if (!group->guard)
        return;
    kill(-group->guard, SIGKILL);
    waitpid(group->guard, NULL, 0);
    /* It may have left the group. */
    if (group->pid && !group->exited && kill(group->pid, SIGKILL) == 0)
        waitpid(group->pid, NULL, 0);
    close(group->lifeline);
    close(group->output.fd);
    close(group->complaints.fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProcessGroup, group_end)

bool child_run(Child *child, GError **error)
{
    /* Where whoever started this process ignores SIGCHLD, no exit status would be kept. */
    (void)signal(SIGCHLD, SIG_DFL);
    g_auto(ProcessGroup) group = {.output = {-1, POLLIN, 0}, .complaints = {-1, POLLIN, 0}};
    if (!group_start(&group, child, error))
        return false;
    if (!group_follow(&group, child, child->timeout_s, error)) {
        kill(-group.guard, SIGTERM);
        group_follow(&group, child, GRACE_S, NULL);
        return false;
    }
    if (WIFSIGNALED(group.status))
        return fail(error, "died of signal %d", WTERMSIG(group.status));
    return group.status == 0 || fail(error, "failed with status %d", WEXITSTATUS(group.status));
}
