#include "cli/commands.h"

#include "cli/ticker.h"
#include "logs/read/extract.h"
#include "state/nightly.h"
#include "util/error.h"
#include "util/text.h"

Status status_of(const Audit *audit)
{
    if (audit_is_incomplete(audit))
        return STATUS_INCOMPLETE;
    return audit_count(audit, SEVERITY_ERROR) || audit_count(audit, SEVERITY_WARNING)
               ? STATUS_FOUND
               : STATUS_CLEAR;
}

Status print_text(char *text, Status status, GError **error)
{
    bool written = (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
                   fail_errno(error, "write", "standard output");
    g_free(text);
    return written ? status : STATUS_FAILED;
}

void print_problem(const char *message)
{
    g_autofree char *printable = text_printable(message);
    (void)fprintf(stderr, "audit: %s\n", printable);
}

Status command_audit(Plan *plan, GError **error)
{
    const Options *options = plan->options;
    if (!output_check(&options->output, error))
        return STATUS_FAILED;
    g_autoptr(Nightly) nightly = nightly_open(options->state, options->ignore, plan->now, error);
    if (!nightly)
        return STATUS_FAILED;
    if (options->sacct || *plan->selection.text) {
        g_autofree char *scope =
            g_strconcat(options->sacct ? "sacct " : "", plan->selection.text, NULL);
        nightly_select(nightly, scope);
    }
    plan_resume(plan, nightly_resume_time(nightly));

    g_auto(Run) run = {0};
    if (!run_audit(&run, plan, options->all ? ROWS_OF_FINDINGS : ROWS_OF_FAULTS, error))
        return STATUS_FAILED;
    nightly_filter(nightly, run.audit);
    ticker_stop();
    if (!output_write(&options->output, run.audit, error))
        return STATUS_FAILED;
    /* The report is out, so this is no longer "could not audit". */
    return nightly_commit(nightly, run.audit, error) ? status_of(run.audit) : STATUS_INCOMPLETE;
}

Status command_extract(Plan *plan, GError **error)
{
    const char *host = g_get_host_name();
    g_autofree char *short_host = g_strndup(host, strcspn(host, "."));
    const char *names[] = {plan->options->node, g_getenv("SLURMD_NODENAME"),
                           g_hash_table_lookup(plan->conf->aliases, short_host), short_host};
    size_t chosen = 0;
    while (!names[chosen])
        chosen++;
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    ticker_stop();
    if (!extract_logs(&plan->logs, names[chosen], stdout, failures, error))
        return STATUS_FAILED;
    for (guint i = 0; i < failures->len; i++)
        print_problem(failures->pdata[i]);
    return failures->len ? STATUS_INCOMPLETE : STATUS_CLEAR;
}

Status command_print_sql(Plan *plan, GError **error)
{
    g_autoptr(Source) source = database_open(&plan->database, error);
    if (!source)
        return STATUS_FAILED;
    g_autoptr(GArray) ids = selection_job_ids(&plan->selection, true);
    Scope scope = {.kind = plan->selection.jobs ? SCOPE_FAMILY : SCOPE_WINDOW,
                   .from = plan->window.since,
                   .to = plan->window.until,
                   .ids = ids,
                   .labelled = selection_needs_labels(&plan->selection)};
    return print_text(database_sql(source, &scope), STATUS_CLEAR, error);
}
