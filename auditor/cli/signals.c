#include "cli/signals.h"

#include "cli/commands.h"

#include <signal.h>
#include <unistd.h>

static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
static const Output *volatile guarded;

/* Reports and the state are replaced by renaming, so stopping at any point leaves them whole. */
static void on_signal(int number G_GNUC_UNUSED)
{
    static const char message[] = "\naudit: stopped by a signal before the audit was complete\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    output_discard(guarded);
    _exit(STATUS_FAILED);
}

/* GLib would abort when memory runs out. */
static void on_fatal_error(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                           const char *message, void *unused G_GNUC_UNUSED)
{
    (void)fprintf(stderr, "audit: out of memory; ask for a shorter window (%s)\n", message);
    output_discard(guarded);
    _exit(STATUS_FAILED);
}

void signals_catch(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++) {
        struct sigaction before;
        if (sigaction(stopping[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stopping[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
    /* A closed pipe or a file size limit is then a write error with a message. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_fatal_error, NULL);
}

void signals_guard(const Output *output)
{
    guarded = output;
}

void signals_ignore(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++)
        (void)signal(stopping[i], SIG_IGN);
}
