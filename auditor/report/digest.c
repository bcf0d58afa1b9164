#include "report/digest.h"

#include "report/wording.h"
#include "slurm/hostlist.h"
#include "util/text.h"

enum { SHORT_LIST = 15, WORST_FEW = 5, MAX_PLACE = 40, MAX_TROUBLE = 120 };

/* Incidents of one kind that share a line. */
typedef struct {
    Incident whole;
    guint number; /* of the worst */
    guint count;
    GHashTable *node_lists;
} Fold;

static void fold_clear(void *fold)
{
    g_hash_table_unref(((Fold *)fold)->node_lists);
}

static void fold_add(Fold *fold, const Incident *incident)
{
    if (fold->count++)
        incident_merge(&fold->whole, incident);
    if (g_strcmp0(fold->whole.cluster, incident->cluster))
        fold->whole.cluster = NULL;
    if (g_strcmp0(fold->whole.user, incident->user))
        fold->whole.user = NULL;
    if (g_strcmp0(fold->whole.text, incident->text))
        fold->whole.text = NULL;
    if (incident->nodes)
        g_hash_table_add(fold->node_lists, (void *)incident->nodes);
}

/* The worst `singles` incidents each alone, then the others by kind. */
static GArray *folds_make(const Audit *audit, guint singles)
{
    GArray *folds = ARRAY_OF(Fold);
    g_array_set_clear_func(folds, fold_clear);
    for (guint i = 0; i < audit->incidents->len; i++) {
        const Incident *incident = audit_incident(audit, i);
        guint at = MIN(singles, folds->len);
        while (at < folds->len &&
               incident_compare_kinds(&g_array_index(folds, Fold, at).whole, incident) != 0)
            at++;
        if (at == folds->len)
            g_array_append_vals(
                folds, &(Fold){*incident, i + 1, 0, g_hash_table_new(g_str_hash, g_str_equal)}, 1);
        fold_add(&g_array_index(folds, Fold, at), incident);
    }
    return folds;
}

/* A hostlist, or a count where that would be long. NULL without nodes. */
static char *fold_nodes(const Fold *fold)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GList) lists = g_hash_table_get_keys(fold->node_lists);
    for (const GList *list = lists; list; list = list->next) {
        g_autoptr(GPtrArray) listed = hostlist_expand(list->data, NULL);
        for (guint i = 0; listed && i < listed->len; i++) {
            if (!g_hash_table_contains(seen, listed->pdata[i])) {
                g_ptr_array_add(names, g_strdup(listed->pdata[i]));
                g_hash_table_add(seen, names->pdata[names->len - 1]);
            }
        }
    }
    if (!names->len)
        return NULL;
    g_autofree char *nodes = hostlist_compress(names);
    bool fits = strlen(nodes) <= MAX_PLACE || names->len == 1;
    return g_strdup(fits ? nodes : COUNT_TEXT(names->len, "node"));
}

static char *fold_line(const Audit *audit, const Fold *fold)
{
    Incident whole = fold->whole;
    g_autofree char *nodes = fold_nodes(fold);
    whole.nodes = nodes;
    g_autofree char *place = wording_place(audit, &whole);
    g_autofree char *trouble = wording_trouble(&whole);
    g_autofree char *period = wording_period(audit, &whole);
    const CauseInfo *cause = &cause_info[whole.cause];

    GString *line = g_string_new(NULL);
    g_string_printf(line, "#%u", fold->number);
    if (fold->count > 1)
        g_string_append_printf(line, "+%u", fold->count - 1);
    g_string_append_printf(line, "%*s %s%s: %.*s%s", MAX(6 - (int)line->len, 0), "",
                           whole.severity == SEVERITY_ERROR ? "" : "(warning) ", place, MAX_TROUBLE,
                           trouble, strlen(trouble) > MAX_TROUBLE ? "..." : "");
    if (*period)
        g_string_append_printf(line, " %s", period);
    if (whole.steps)
        g_string_append_printf(line, ", %s", COUNT_TEXT(whole.steps, "step"));
    if (whole.cause != CAUSE_NONE)
        g_string_append_printf(line, "; %s%s: %s", whole.cause == CAUSE_UNKNOWN ? "cause " : "",
                               cause->name, incident_action(&whole));
    return g_string_free(line, FALSE);
}

GPtrArray *digest_lines(const Audit *audit, guint room)
{
    /* In a long list the same advice comes again and again, and buries the rarer kinds. */
    guint singles = audit->incidents->len <= SHORT_LIST ? audit->incidents->len : WORST_FEW;
    g_autoptr(GArray) folds = folds_make(audit, singles);
    while (folds->len > room && singles) {
        /* One single fewer saves one line at most. */
        singles -= MIN(singles, folds->len - room);
        g_array_unref(folds);
        folds = folds_make(audit, singles);
    }
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    guint listed = folds->len > room ? room - 1 : folds->len;
    guint left = audit->incidents->len;
    for (guint i = 0; i < listed; i++) {
        g_ptr_array_add(lines, fold_line(audit, &g_array_index(folds, Fold, i)));
        left -= g_array_index(folds, Fold, i).count;
    }
    if (left)
        g_ptr_array_add(lines, g_strdup_printf("and %s: -o FILE.html shows all.",
                                               COUNT_TEXT(left, "lesser incident")));
    return lines;
}
