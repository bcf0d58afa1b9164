#include "state/entry.h"

int64_t entry_time(const json_t *entry, const char *field)
{
    return time_of_json(json_object_get(entry, field));
}

void entry_set_time(json_t *entry, const char *field, int64_t time)
{
    if (time > 0)
        json_object_set_new(entry, field, json_integer(MIN(time, NO_LIMIT)));
    else
        json_object_del(entry, field);
}

const char *entry_text(const json_t *entry, const char *field)
{
    const char *text = json_string_value(json_object_get(entry, field));
    return text ? text : "";
}

void entry_set_text(json_t *entry, const char *field, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_new(entry, field, json_string(valid));
}

json_t *entry_part(json_t *entry, const char *field, json_t *(*make)(void))
{
    if (!json_object_get(entry, field))
        json_object_set_new(entry, field, make());
    return json_object_get(entry, field);
}

/* The length of the list, for a name that is not in it. */
static size_t find_name(const json_t *names, const char *name)
{
    size_t at = 0;
    while (at < json_array_size(names) &&
           g_strcmp0(json_string_value(json_array_get(names, at)), name) != 0)
        at++;
    return at;
}

bool entry_has_name(const json_t *entry, const char *field, const char *name)
{
    const json_t *names = json_object_get(entry, field);
    return find_name(names, name) < json_array_size(names);
}

void entry_set_name(json_t *entry, const char *field, const char *name, bool present)
{
    json_t *names = entry_part(entry, field, json_array);
    if (!present)
        json_array_remove(names, find_name(names, name));
    else if (!entry_has_name(entry, field, name))
        json_array_append_new(names, json_string(name));
}
