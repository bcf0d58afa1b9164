/* Which cluster a log belongs to. Clusters share node names, job ids, folders and syslog servers,
 * so a name only says which nodes it may be. A log whose lines fit a node's rows is joined at once.
 * Any other waits until all are read, as it may turn out to be a namesake's. */
#pragma once
#include "logs/match/node_steps.h"

/* How a sample of a log's lines fits the rows of one node. */
typedef struct {
    unsigned matched; /* by their ids */
    unsigned telling; /* of those, the ones whose time is known from the row */
    unsigned timely;  /* to the second, in some zone */
    unsigned prompt;  /* the same, in the zone assumed */
} Fit;

typedef struct {
    PlacedLog placed;
    NodeSteps *node_steps;
    Fit fit;
    /* Its path, label and domain without the host's name: what the logs of a cluster share. */
    char *origin;
    char *domain; /* of its host; may be empty */
} NamedLog;

/* An empty log of host, whose name was found in text, in the file of that path. */
NamedLog *named_log_new(const char *path, Slice host, Slice text);
/* Chooses its node. Returns false if it may be in another zone. */
bool named_log_place(const Logs *logs, NamedLog *named);
void named_log_free(NamedLog *named); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NamedLog, named_log_free)

typedef struct origins Origins;

Origins *origins_new(void);
/* Takes over a log that has been placed. Safe from several threads, as is the next. */
void origins_add(Logs *logs, NamedLog *named);
/* Notes that lines of this file are no part of the audit. */
void origins_leave_out(Logs *logs, const char *file);
/* Joins or leaves out the logs that waited, and frees logs->origins. */
void origins_settle(Logs *logs);
