/* The steps that one node ran, arranged so that each line finds its own at once. */
#pragma once
#include "evidence/stream.h"

typedef struct {
    uint64_t key;
    uint32_t start, end; /* 0 and NO_LIMIT for an undated step */
    uint32_t launch, done;
    uint32_t next; /* with the same hash, plus 1 */
    bool complete; /* its row shows that every node reported */
    bool alone;    /* on this node */
} Entry;

typedef struct Agenda {
    Entry *entries; /* one for each visit */
    uint32_t count, shift;
    uint32_t *chains;
} Agenda;

Agenda *agenda_new(const Evidence *evidence, uint32_t node);
/* The run of the event's step that fits best, give or take slack; or NULL. */
Entry *agenda_find(const Agenda *agenda, const Event *event, int64_t slack);
/* Gives the `done with` lines that name no step to the steps that ended then. Leaves the rest. */
void agenda_claim(Agenda *agenda, GArray *times);
void agenda_free(Agenda *agenda); /* accepts NULL */
