#include "diagnose/verdict.h"

#include "diagnose/amend.h"
#include "diagnose/causes.h"
#include "diagnose/releases.h"
#include "diagnose/rowtext.h"
#include "slurm/hostlist.h"

static LogCheck check_of(const Case *c, const Reading *reading)
{
    if (!c->log_facts->checked)
        return LOG_NOT_CHECKED;
    return reading->all_finished && reading->all_covered ? LOG_CLEAN : LOG_INCOMPLETE;
}

static Severity severity_of(const Case *c, bool confirmed)
{
    /* These leave the usage right, or have harmless explanations that the row cannot rule out. */
    Findings doubtful =
        BIT(ENDS_AFTER_JOB) | BIT(ZERO_DISK) | BIT(UNRECORDED_OOM) | BIT(HIT_THREAD_LIMIT);
    if (!confirmed)
        doubtful |= BIT(RUNAWAY_JOB) | BIT(LOW_ENERGY) | BIT(PARTIAL_USAGE);
    return c->facts->faults & ~doubtful ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static unsigned spoiled_by(const IndexedStep *facts)
{
    unsigned spoiled = 0;
    for (Finding finding = 0; finding < FINDING_COUNT; finding++)
        spoiled |= facts->faults & BIT(finding) ? finding_info[finding].spoils : 0;
    if (facts->faults & BIT(IMPOSSIBLE_VALUE))
        spoiled |= facts->flags & ROW_ENERGY_IMPOSSIBLE ? 1U << METRIC_ENERGY
                                                        : 1U << METRIC_MEMORY | 1U << METRIC_CPU;
    return spoiled;
}

/* That of the first suspect, or else of any node: a cluster is upgraded a few nodes at a time. */
static const uint32_t *release_of(const Case *c, const Diagnosis *diagnosis)
{
    const char *suspect = diagnosis->suspects->len ? diagnosis->suspects->pdata[0] : "";
    const uint32_t *release = NULL;
    for (unsigned rank = 0; rank < c->log_facts->on_nodes->len; rank++) {
        const StepOnNode *on_node = step_on_node(c, rank);
        if (strcmp(on_node->node, suspect) == 0)
            return on_node->release;
        release = release ? release : on_node->release;
    }
    return release;
}

static char *advise(const Case *c, const Diagnosis *diagnosis)
{
    Cause cause = diagnosis->cause;
    const char *advice = cause == CAUSE_UNKNOWN
                             ? finding_info[findings_chief(c->facts->faults)].advice
                             : cause_info[cause].advice;
    const uint32_t *release = release_of(c, diagnosis);
    g_autofree char *hint = release ? release_hint(release, cause, c->facts->faults) : NULL;
    return g_strjoin(" ", advice, hint, NULL);
}

static void describe_missing_logs(const Case *c, const Reading *reading, GString *text)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned rank = 0; rank < reading->nodes; rank++) {
        if (step_on_node(c, rank)->fate == FATE_UNKNOWN)
            g_ptr_array_add(names, (char *)step_on_node(c, rank)->node);
    }
    g_autofree char *list = hostlist_compress(names);
    if (names->len)
        g_string_append_printf(text, "; no whole log of %s for that time", list);
}

/* A suspect that slurmctld named is already a host list. */
static char *list_suspects(const Reading *reading, const Case *c, const Diagnosis *diagnosis)
{
    const unsigned not_the_node = 1U << RECORD_LOST | 1U << CAUSE_UNKNOWN;
    if (diagnosis->suspects->len == 1)
        return g_strdup(diagnosis->suspects->pdata[0]);
    if (!diagnosis->suspects->len && reading->nodes == 1 &&
        !(not_the_node & 1U << diagnosis->cause))
        return g_strdup(step_on_node(c, 0)->node);
    return hostlist_compress(diagnosis->suspects);
}

Verdict verdict_reach(const Case *c, Audit *audit)
{
    Reading reading = reading_of(c);
    amend_findings(c, &reading);
    const IndexedStep *facts = c->facts;
    if (!facts->faults)
        return (Verdict){.severity = facts->findings ? SEVERITY_INFO : SEVERITY_NONE,
                         .findings = facts->findings,
                         .cause = facts->excuse,
                         .log_check = check_of(c, &reading)};

    g_auto(Diagnosis) diagnosis = diagnose(c, &reading);
    bool confirmed = diagnosis.file || (facts->faults & BIT(MISSING_STEP));
    LogCheck check = confirmed ? LOG_CONFIRMED : check_of(c, &reading);
    if (!diagnosis.evidence->len)
        row_describe(c, diagnosis.evidence);
    if (check == LOG_INCOMPLETE)
        describe_missing_logs(c, &reading, diagnosis.evidence);
    g_autofree char *suspects = list_suspects(&reading, c, &diagnosis);
    g_autofree char *advice = advise(c, &diagnosis);
    return (Verdict){.severity = severity_of(c, confirmed),
                     .findings = facts->faults,
                     .cause = diagnosis.cause,
                     .log_check = check,
                     .spoiled = spoiled_by(facts),
                     .suspect_nodes = audit_keep(audit, *suspects ? suspects : NULL),
                     .evidence = audit_keep(audit, diagnosis.evidence->str),
                     .evidence_file = audit_keep(audit, diagnosis.file),
                     .advice = audit_keep(audit, advice)};
}
