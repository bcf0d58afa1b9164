/* `audit --print-sacct`: the sacct command for the window and selection that were given. */
#include "cli/commands.h"
#include "sacct/command.h"

Status command_print_sacct(const Options *options, Plan *plan, GError **error)
{
    const Selection *selection = &plan->selection;
    ListingQuery query = {.since = options->since || options->until ? plan->window.since : 0,
                          .until = options->until ? plan->window.until : 0,
                          .clusters = selection->clusters,
                          .all_clusters = options->clusters && !selection->clusters,
                          .jobs = options->jobs,
                          .users = selection->users,
                          .accounts = selection->accounts,
                          .partitions = selection->partitions,
                          .nodes = options->nodes};
    g_autofree char *command = listing_command(&query);
    return print_text(g_strconcat(command, "\n", NULL), STATUS_CLEAR, error);
}
