#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/ticker.h"
#include "sacct/listing.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Reports and the state are replaced by renaming, so stopping at any point leaves them whole. */
static void on_signal(int number G_GNUC_UNUSED)
{
    static const char message[] = "\naudit: stopped by a signal before the audit was complete\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_FAILED);
}

/* GLib would abort when memory runs out. */
static void on_fatal_error(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                           const char *message, void *unused G_GNUC_UNUSED)
{
    (void)fprintf(stderr, "audit: out of memory; ask for a shorter window (%s)\n", message);
    _exit(STATUS_FAILED);
}

static void handle_interruptions(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++) {
        if (signal(stopping[i], on_signal) == SIG_IGN)
            (void)signal(stopping[i], SIG_IGN);
    }
    /* A closed pipe or a file size limit is then a write error with a message. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_fatal_error, NULL);
}

/* The next file to be opened would take the place of a closed stream, and be sent the report. */
static void hold_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

/* What an option prints instead of an audit, or NULL. */
static char *text_asked_for(const Options *options)
{
    if (options->help)
        return manual_help();
    if (options->version)
        return g_strdup("audit (slurm-audit) " AUDIT_VERSION "\n");
    if (options->print_manual)
        return manual_page();
    if (options->print_completion)
        return manual_completion();
    g_autofree char *command = options->print_sacct ? listing_command() : NULL;
    return command ? g_strconcat(g_strchomp(command), "\n", NULL) : NULL;
}

static Status dispatch(int argc, char **argv, GError **error)
{
    static Status (*const commands[COMMAND_COUNT])(Plan *, GError **) = {
        [COMMAND_AUDIT] = command_audit,
        [COMMAND_EXPLAIN] = command_explain,
        [COMMAND_EXTRACT] = command_extract,
        [COMMAND_DOCTOR] = command_doctor};
    g_auto(Options) options = {0};
    if (!options_parse(&options, argc, argv, error))
        return STATUS_FAILED;
    char *text = text_asked_for(&options);
    if (text)
        return print_text(text, STATUS_CLEAR, error);
    g_auto(Plan) plan = {0};
    if (!plan_make(&plan, &options, error))
        return STATUS_FAILED;
    if (options.print_sql)
        return command_print_sql(&plan, error);
    ticker_start();
    Status status = commands[options.command](&plan, error);
    ticker_stop();
    return status;
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    handle_interruptions();
    g_autoptr(GError) error = NULL;
    Status status = dispatch(argc, argv, &error);
    if (error)
        print_problem(error->message);
    return (int)status;
}
