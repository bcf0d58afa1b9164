/* One entry of a table of the state: a JSON object. A field that is absent reads as 0 or empty,
 * and one that this release does not know is kept. All readers accept NULL. */
#pragma once
#include "model/job.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Visits each name and value of an object; the one in hand may be deleted. */
#define FOR_EACH_MEMBER(object, name, value)                                                       \
    for (void *at_ = json_object_iter(object), *next_ = NULL;                                      \
         at_ && ((name) = json_object_iter_key(at_), (value) = json_object_iter_value(at_),        \
                next_ = json_object_iter_next(object, at_), true);                                 \
         at_ = next_)

static inline int64_t time_of_json(const json_t *value)
{
    return CLAMP(json_integer_value(value), 0, NO_LIMIT);
}

int64_t entry_time(const json_t *entry, const char *field);
/* A time of 0 removes the field. */
void entry_set_time(json_t *entry, const char *field, int64_t time);
const char *entry_text(const json_t *entry, const char *field);
void entry_set_text(json_t *entry, const char *field, const char *text);
/* The object or array in a field, which `make` (json_object, json_array) begins if need be. */
json_t *entry_part(json_t *entry, const char *field, json_t *(*make)(void));
/* A field that is a list of names. */
bool entry_has_name(const json_t *entry, const char *field, const char *name);
void entry_set_name(json_t *entry, const char *field, const char *name, bool present);
