#include "report/output.h"

#include "diagnose/incidents.h"
#include "report/destination.h"
#include "report/format.h"
#include "util/error.h"

#include <signal.h>
#include <unistd.h>

static const Format *const formats[] = {&csv_format,     &jsonl_format,      &page_format,
                                        &summary_format, &prometheus_format, &table_format};

typedef struct {
    const Format *format;
    Destination destination;
} Report;

typedef struct {
    Dialect dialect;
    Report *reports;
    size_t count;
} Plan;

static void plan_clear(Plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        destination_clear(&plan->reports[i].destination);
    g_free(plan->reports);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static const Format *format_find(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    return NULL;
}

static bool fail_format(GError **error, const char *problem, const char *subject)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i]->name);
    return fail(error, "%s '%s'; give --format one of %s", problem, subject, names->str);
}

static bool read_dialect(const OutputOptions *options, Dialect *dialect, GError **error)
{
    const char *text = options->delimiter ? options->delimiter : ",";
    if (g_ascii_strcasecmp(text, "tab") == 0 || g_str_equal(text, "\\t"))
        text = "\t";
    *dialect = (Dialect){*text, options->excel};
    /* The others are the quote, and what times and column names hold. */
    if (strlen(text) == 1 && (*text == '\t' || (g_ascii_ispunct(*text) && !strchr("\"-:_", *text))))
        return true;
    return fail(error, "'%s' cannot be the delimiter; try --delimiter with ',', ';', '|' or tab",
                text);
}

/* --format decides for a lone report, and for those of several whose names do not tell. */
static bool choose_format(Report *report, const OutputOptions *options, bool alone, GError **error)
{
    const Destination *destination = &report->destination;
    g_autofree char *name = g_path_get_basename(destination->name);
    const char *dot = strrchr(name, '.');
    const Format *asked = format_find(options->format);
    const Format *named = format_find(dot ? dot + 1 : NULL);
    report->format = asked && (alone || !named) ? asked : named;
    if (report->format)
        return true;
    if (dot && !destination->is_stream)
        return fail_format(error, "cannot tell the format from the name", destination->name);
    bool for_eyes = !options->paths && !options->delimiter && !options->excel;
    report->format = for_eyes && isatty(STDOUT_FILENO) ? &table_format : &csv_format;
    return true;
}

static bool plan_add(Plan *plan, const char *path, GError **error)
{
    Destination *added = &plan->reports[plan->count++].destination;
    if (!destination_find(added, path, error))
        return false;
    for (size_t i = 0; i + 1 < plan->count && !added->is_stream; i++) {
        if (g_strcmp0(plan->reports[i].destination.path, added->path) == 0)
            return fail(error, "%s is named twice in --output; give each report its own file",
                        path);
    }
    return true;
}

static bool plan_make(Plan *plan, const OutputOptions *options, GError **error)
{
    if (options->format && !format_find(options->format))
        return fail_format(error, "there is no format", options->format);
    size_t count = options->paths ? g_strv_length(options->paths) : 1;
    plan->reports = g_new0(Report, count);
    for (size_t i = 0; i < count; i++) {
        if (!plan_add(plan, options->paths ? options->paths[i] : "-", error) ||
            !choose_format(&plan->reports[i], options, count == 1, error))
            return false;
    }
    return read_dialect(options, &plan->dialect, error);
}

bool output_check(const OutputOptions *options, GError **error)
{
    g_auto(Plan) plan = {0};
    return plan_make(&plan, options, error);
}

static bool write_reports(Plan *plan, const Audit *audit, bool streams, GError **error)
{
    for (Report *report = plan->reports; report < plan->reports + plan->count; report++) {
        if (report->destination.is_stream != streams)
            continue;
        if (!destination_open(&report->destination, report->format->public, error))
            return false;
        report->format->write(report->destination.file, audit, &plan->dialect);
        if (!destination_close(&report->destination, error))
            return false;
    }
    return true;
}

static const int endings[] = {SIGHUP, SIGINT, SIGTERM};

/* Streams cannot be taken back, so they wait until the files are sure to fit. */
static bool plan_run(Plan *plan, const Audit *audit, GError **error)
{
    bool written =
        write_reports(plan, audit, false, error) && write_reports(plan, audit, true, error);
    /* Once a report is replaced, the others and the state must follow. */
    for (size_t i = 0; written && i < G_N_ELEMENTS(endings); i++)
        signal(endings[i], SIG_IGN);
    for (size_t i = 0; written && i < plan->count; i++)
        written = destination_commit(&plan->reports[i].destination, error);
    return written;
}

static const Plan *volatile running_plan;
static sighandler_t earlier_handlers[NSIG];

static void discard_and_die(int number)
{
    const Plan *plan = running_plan;
    for (size_t i = 0; plan && i < plan->count; i++) {
        if (plan->reports[i].destination.temporary)
            unlink(plan->reports[i].destination.temporary);
    }
    signal(number, earlier_handlers[number]);
    raise(number);
}

/* A closed pipe and a file size limit become errors, and an interruption leaves no temporary. */
static void catch_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction earlier;
        sigaction(endings[i], NULL, &earlier);
        earlier_handlers[endings[i]] = earlier.sa_handler;
        if (earlier.sa_handler != SIG_IGN)
            signal(endings[i], discard_and_die);
    }
}

static bool summary_is_due(const OutputOptions *options, const Plan *plan, const Audit *audit)
{
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->reports[i].format == &summary_format && plan->reports[i].destination.standard)
            return false;
    }
    return !options->quiet || audit->incidents->len || audit_is_incomplete(audit);
}

bool output_write(const OutputOptions *options, Audit *audit, GError **error)
{
    g_auto(Plan) plan = {0};
    if (!plan_make(&plan, options, error))
        return false;
    incidents_group(audit);
    catch_signals();
    running_plan = &plan;
    bool written = plan_run(&plan, audit, error);
    running_plan = NULL;
    if (written && summary_is_due(options, &plan, audit))
        summary_format.write(stderr, audit, &plan.dialect);
    return written;
}
