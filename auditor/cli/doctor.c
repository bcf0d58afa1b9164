/* `audit doctor`: a trial audit, told as what works and what to mend. */
#include "cli/commands.h"
#include "cli/ticker.h"
#include "model/thresholds.h"
#include "slurm/hostlist.h"
#include "util/text.h"

enum { LABEL_WIDTH = 6, WIDTH = 100, MAX_LIST = 200 };

typedef enum { FINE, NOTE, MEND } Mark;

typedef struct {
    GString *text;
    bool to_mend;
} Checklist;

G_GNUC_PRINTF(3, 4) static void say(Checklist *list, Mark mark, const char *format, ...)
{
    static const char *const labels[] = {"ok", "note", "MEND"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(line);
    g_string_append_printf(list->text, "%-*s", LABEL_WIDTH, labels[mark]);
    text_append_wrapped(list->text, printable, LABEL_WIDTH, WIDTH);
    list->to_mend |= mark == MEND;
}

static void check_configuration(Checklist *list, const SlurmConf *conf)
{
    const Site *site = &conf->site;
    if (!conf->path)
        say(list, NOTE,
            "no slurm.conf was found, so Slurm's defaults apply; name it with --slurm-conf or "
            "$SLURM_CONF");
    say(list, FINE, "settings from %s: a sample every %s; steps may end %s after their job",
        conf->path ? conf->path : "the defaults", SPAN_TEXT(site->sample_s),
        SPAN_TEXT(late_grace_s(site)));
    if (site->steps_unstored)
        say(list, MEND,
            "AccountingStorageEnforce stores no steps, so there is nothing to audit; remove "
            "nosteps and nojobs");
}

static void check_zone(Checklist *list)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *zone = g_date_time_format(now, "%Z (%:z)");
    say(list, FINE, "times are read and printed in %s; set TZ to change that", zone);
}

static void check_metrics(Checklist *list, Run *run, uint32_t cluster)
{
    const Baseline *baseline = run_baseline(run, cluster);
    const char *name = run->clusters->pdata[cluster];
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *what = metric_info[metric].words;
        const char *setting =
            metric == METRIC_ENERGY ? "AcctGatherEnergyType" : "JobAcctGatherType";
        if (baseline->had_now & BIT(metric))
            say(list, FINE, "cluster %s gathers %s", name, what);
        else if (baseline->had & BIT(metric))
            say(list, MEND, "cluster %s has stopped gathering %s; check %s", name, what, setting);
        else if (metric_info[metric].role != DETAIL)
            say(list, NOTE, "cluster %s shows no %s, so that is not audited; %s turns it on", name,
                what, setting);
    }
}

static void name_nodes(Checklist *list, Mark mark, const GPtrArray *names, const char *what)
{
    g_autofree char *hosts = hostlist_compress(names);
    if (names->len)
        say(list, mark, "%.*s%s: %s", MAX_LIST, hosts, strlen(hosts) > MAX_LIST ? "..." : "", what);
}

static void check_logs(Checklist *list, const Audit *audit)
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
        say(list, FINE, "logs of %u of %s were read, from %s to %s; they account for %s",
            audit->nodes->len - unlogged->len, COUNT_TEXT(audit->nodes->len, "node"),
            TIME_TEXT(first), TIME_TEXT(last), COUNT_TEXT(audit->tally.covered_steps, "step"));
    name_nodes(list, MEND, unlogged,
               "no slurmd log, so causes stay unknown and missing steps unseen; give --logs or "
               "--log-command (docs/logs.md)");
    name_nodes(list, NOTE, gappy,
               "the log lacks lines that the rows prove were written; keep SlurmdDebug at info or "
               "above, include the rotated files, and prefer files to syslog before 23.02");
    name_nodes(list, NOTE, abroad, "the log is in another time zone, which is allowed for");
    for (guint i = 0; i < audit->incidents->len; i++) {
        const Incident *incident = audit_incident(audit, i);
        say(list, MEND, "%s: %s; %s", incident->nodes, incident->text, incident_action(incident));
    }
}

static void check_run(Checklist *list, Run *run)
{
    const Audit *audit = run->audit;
    if (!audit->tally.steps)
        say(list, MEND,
            "no step was found; try an earlier --since, and check that slurmdbd is running");
    else
        say(list, FINE, "%s of %s could be read", COUNT_TEXT(audit->tally.steps, "step"),
            COUNT_TEXT(audit->tally.jobs, "job"));
    for (uint32_t cluster = 0; audit->tally.steps && cluster < run->clusters->len; cluster++) {
        if (g_ptr_array_find(audit->clusters, run->clusters->pdata[cluster], NULL))
            check_metrics(list, run, cluster);
    }
    check_logs(list, audit);
    for (guint i = 0; i < audit->failures->len; i++)
        say(list, MEND, "%s", (char *)audit->failures->pdata[i]);
    for (guint i = 0; i < audit->notices->len; i++)
        say(list, NOTE, "%s", (char *)audit->notices->pdata[i]);
}

Status command_doctor(const Options *options, Plan *plan, GError **error)
{
    Checklist list = {g_string_new(NULL), false};
    for (guint i = 0; i < plan->confs->len; i++)
        check_configuration(&list, plan->confs->pdata[i]);
    check_zone(&list);
    g_auto(Run) run = {0};
    g_autoptr(GError) problem = NULL;
    bool audited = run_audit(&run, plan, ROWS_OF_FAULTS, &problem);
    if (run.source) {
        g_autofree char *source =
            options->sacct ? g_strdup(run.source->name) : database_describe(run.source);
        g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
        for (char **line = lines; *line; line++)
            say(&list, FINE, "%s", *line);
    }
    if (audited)
        check_run(&list, &run);
    else
        say(&list, MEND, "%s", problem->message);
    ticker_stop();
    return print_text(g_string_free(list.text, FALSE),
                      !audited       ? STATUS_FAILED
                      : list.to_mend ? STATUS_FOUND
                                     : STATUS_CLEAR,
                      error);
}
