/* `audit doctor`: a trial audit, told as what works and what to mend. */
#include "cli/commands.h"
#include "cli/ticker.h"
#include "util/hostlist.h"
#include "util/text.h"
#include "util/wallclock.h"

enum {
    LABEL_WIDTH = 6,
    WIDTH = 100,
    MAX_LIST = 200
};

typedef enum {
    FINE,
    NOTE,
    MEND
} Mark;

typedef struct {
    GString *text;
    bool ailing;
} Chart;

G_GNUC_PRINTF(3, 4) static void say(Chart *chart, Mark mark, const char *format, ...)
{
    static const char *const labels[] = {"ok", "note", "MEND"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(line);
    g_string_append_printf(chart->text, "%-*s", LABEL_WIDTH, labels[mark]);
    text_append_wrapped(chart->text, printable, LABEL_WIDTH, WIDTH);
    chart->ailing |= mark == MEND;
}

static void check_configuration(Chart *chart, const Plan *plan)
{
    const Site *site = &plan->conf->site;
    if (!plan->conf->path)
        say(chart, NOTE,
            "no slurm.conf was found, so Slurm's defaults apply; name it with --slurm-conf or "
            "$SLURM_CONF");
    say(chart, FINE, "settings from %s: a sample every %s; steps may end %s after their job",
        plan->conf->path ? plan->conf->path : "the defaults", SPAN_TEXT(site->sample_s),
        SPAN_TEXT(site->late_grace_s));
    if (site->steps_unstored)
        say(chart, MEND,
            "AccountingStorageEnforce stores no steps, so there is nothing to audit; remove "
            "nosteps and nojobs");
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *zone = g_date_time_format(now, "%Z (%:z)");
    say(chart, FINE, "times are read and printed in %s; set TZ to change that", zone);
}

static void check_metrics(Chart *chart, Run *run, uint32_t cluster)
{
    static const char *const usages[USAGE_COUNT][2] = {
        [USAGE_MEMORY] = {"memory", "JobAcctGatherType"},
        [USAGE_ENERGY] = {"energy", "AcctGatherEnergyType"},
        [USAGE_DISK] = {"disk use", "JobAcctGatherType"},
        [USAGE_CPU] = {"CPU time", "JobAcctGatherType"}};
    const Profile *profile = run_profile(run, cluster);
    const char *name = run->clusters->pdata[cluster];
    for (Usage usage = 0; usage < USAGE_COUNT; usage++) {
        if (profile->had_now & 1U << usage)
            say(chart, FINE, "cluster %s gathers %s", name, usages[usage][0]);
        else if (profile->had & 1U << usage)
            say(chart, MEND, "cluster %s has stopped gathering %s; check %s", name,
                usages[usage][0], usages[usage][1]);
        else
            say(chart, NOTE, "cluster %s shows no %s, so that is not audited; %s turns it on", name,
                usages[usage][0], usages[usage][1]);
    }
}

static void name_nodes(Chart *chart, Mark mark, const GPtrArray *names, const char *what)
{
    g_autofree char *list = hostlist_compress(names);
    if (names->len)
        say(chart, mark, "%.*s%s: %s", MAX_LIST, list, strlen(list) > MAX_LIST ? "..." : "", what);
}

static void check_logs(Chart *chart, const Audit *audit)
{
    g_autoptr(GPtrArray) unlogged = g_ptr_array_new();
    g_autoptr(GPtrArray) gappy = g_ptr_array_new();
    g_autoptr(GPtrArray) abroad = g_ptr_array_new();
    int64_t first = NO_LIMIT;
    int64_t last = 0;
    for (guint i = 0; i < audit->nodes->len; i++) {
        const NodeStatus *node = audit_node(audit, i);
        if (!node->log_last || node->gaps->len)
            g_ptr_array_add(node->log_last ? gappy : unlogged, (char *)node->name);
        if (node->zone_offset)
            g_ptr_array_add(abroad, (char *)node->name);
        first = node->log_first ? MIN(first, node->log_first) : first;
        last = MAX(last, node->log_last);
    }
    if (last)
        say(chart, FINE, "logs of %u of %s were read, from %s to %s; they account for %s",
            audit->nodes->len - unlogged->len, COUNT_TEXT(audit->nodes->len, "node"),
            TIME_TEXT(first), TIME_TEXT(last), COUNT_TEXT(audit->tally.covered_steps, "step"));
    name_nodes(chart, MEND, unlogged,
               "no slurmd log, so causes stay unknown and missing steps unseen; give --logs or "
               "--log-command (docs/logs.md)");
    name_nodes(chart, NOTE, gappy,
               "the log lacks lines that the rows prove were written; keep SlurmdDebug at info or "
               "above, include the rotated files, and prefer files to syslog before 23.02");
    name_nodes(chart, NOTE, abroad, "the log is in another time zone, which is allowed for");
    for (guint i = 0; i < audit->incidents->len; i++) {
        const Incident *incident = audit_incident(audit, i);
        say(chart, MEND, "%s: %s; %s", incident->nodes, incident->text,
            cause_info[incident->cause].action);
    }
}

static void check_run(Chart *chart, Run *run)
{
    const Audit *audit = run->audit;
    if (!audit->tally.steps)
        say(chart, MEND,
            "no step was found; try an earlier --since, and check that slurmdbd is running");
    else
        say(chart, FINE, "%s of %s could be read", COUNT_TEXT(audit->tally.steps, "step"),
            COUNT_TEXT(audit->tally.jobs, "job"));
    for (uint32_t cluster = 0; audit->tally.steps && cluster < run->clusters->len; cluster++) {
        if (g_ptr_array_find(audit->clusters, run->clusters->pdata[cluster], NULL))
            check_metrics(chart, run, cluster);
    }
    check_logs(chart, audit);
    for (guint i = 0; i < audit->failures->len; i++)
        say(chart, MEND, "%s", (char *)audit->failures->pdata[i]);
    for (guint i = 0; i < audit->notices->len; i++)
        say(chart, NOTE, "%s", (char *)audit->notices->pdata[i]);
}

Status command_doctor(Plan *plan, GError **error)
{
    Chart chart = {g_string_new(NULL), false};
    check_configuration(&chart, plan);
    g_auto(Run) run = {0};
    g_autoptr(GError) problem = NULL;
    bool audited = run_audit(&run, plan, ROWS_OF_FAULTS, &problem);
    if (run.source) {
        g_autofree char *source =
            plan->options->sacct ? g_strdup(run.source->name) : database_describe(run.source);
        g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
        for (char **line = lines; *line; line++)
            say(&chart, FINE, "%s", *line);
    }
    if (audited)
        check_run(&chart, &run);
    else
        say(&chart, MEND, "%s", problem->message);
    ticker_stop();
    return print_text(g_string_free(chart.text, FALSE),
                      !audited       ? STATUS_FAILED
                      : chart.ailing ? STATUS_FOUND
                                     : STATUS_CLEAR,
                      error);
}
