/* `audit extract`: prints the lines of this node's logs that an audit needs. */
#include "logs/read/extract.h"
#include "cli/commands.h"
#include "cli/ticker.h"

Status command_extract(const Options *options, Plan *plan, GError **error)
{
    const char *host = g_get_host_name();
    g_autofree char *short_host = g_strndup(host, strcspn(host, "."));
    const SlurmConf *conf = plan->confs->pdata[0];
    const char *names[] = {options->node, g_getenv("SLURMD_NODENAME"),
                           g_hash_table_lookup(conf->aliases, short_host), short_host};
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
