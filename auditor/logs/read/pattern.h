/* The patterns of the message table. They match from the start of the text:
 *   %i  a job or step id, in any release's spelling     %n  a number
 *   %c  a cgroup path that names a step                 %h  a host list
 *   ~   anything, up to the first match of the plain text that follows
 *   $   the end of the text */
#pragma once
#include "model/log_facts.h"

typedef struct {
    NoteKind kind;
    uint32_t job;
    int32_t step;
    uint64_t key;
    uint32_t numbers[3];
    Slice host;
} Message;

/* Changes message only when text matches. */
bool pattern_match(const char *pattern, Slice text, Message *message);
