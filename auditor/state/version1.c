/* An entry was four numbers, the first being when it was last seen. Findings and signs were bits,
 * in the order of these lists, which therefore never change. */
#include "state/version1.h"

enum { ENTRY_SIZE = 4 };

static const char *const severities[] = {"", "info", "warning", "error"};
static const char *const signs[] = {"memory", "energy", "disk", "cpu", "log", NULL};
static const char *const findings[] = {
    "zero_rss",         "zero_energy",  "zero_disk",      "ends_after_job",   "never_ended",
    "partial_usage",    "missing_step", "runaway_job",    "zero_cpu",         "low_energy",
    "impossible_value", "bad_times",    "unrecorded_oom", "hit_thread_limit", NULL};

static json_t *entry_in(json_t *table, const char *key, int64_t seen)
{
    json_t *entry = entry_part(table, key, json_object);
    entry_set_time(entry, "seen", MAX(seen, entry_time(entry, "seen")));
    return entry;
}

static void name_bits(json_t *entry, const char *field, const char *const *names, int64_t bits)
{
    for (unsigned i = 0; names[i]; i++)
        entry_set_name(entry, field, names[i], bits & BIT(i));
}

static void upgrade_series(json_t *table, const char *key, const int64_t *numbers)
{
    json_t *entry = entry_in(table, key, numbers[0]);
    entry_set_time(entry, "began", numbers[1]);
    entry_set_time(entry, "reached", numbers[2]);
    entry_set_time(entry, "succeeded", numbers[3]);
}

/* The key ended in the step's start. A missing step had ended by the time it was last seen. */
static void upgrade_step(json_t *table, const char *key, const int64_t *numbers)
{
    const char *blank = strrchr(key, ' ');
    g_autofree char *step = blank ? g_strndup(key, (size_t)(blank - key)) : g_strdup(key);
    int64_t start = blank ? g_ascii_strtoll(blank, NULL, 10) : 0;
    json_t *run = json_object();
    json_array_append_new(entry_part(entry_in(table, step, numbers[0]), "runs", json_array), run);
    entry_set_text(run, "severity", severities[MIN(numbers[1], 3)]);
    name_bits(run, "findings", findings, numbers[2]);
    bool is_missing = entry_has_name(run, "findings", "missing_step");
    entry_set_time(run, "first", start);
    entry_set_time(run, "last", is_missing ? MAX(start, numbers[0]) : start);
}

static void upgrade_incident(json_t *table, const char *key, const int64_t *numbers)
{
    json_t *entry = entry_in(table, key, numbers[0]);
    entry_set_time(entry, "first", numbers[1]);
    entry_set_time(entry, "last", numbers[2]);
}

static void upgrade_node(json_t *table, const char *key, const int64_t *numbers)
{
    name_bits(entry_in(table, key, numbers[0]), "signs", signs, numbers[1]);
}

static bool read_numbers(const json_t *entry, int64_t *numbers)
{
    for (size_t i = 0; i < ENTRY_SIZE; i++) {
        const json_t *number = json_array_get(entry, i);
        numbers[i] = time_of_json(number);
        if (!json_is_integer(number) || numbers[i] != json_integer_value(number))
            return false;
    }
    return true;
}

json_t *version1_upgrade(json_t *root)
{
    static const struct {
        const char *name;
        void (*upgrade)(json_t *table, const char *key, const int64_t *numbers);
    } tables[] = {{"series", upgrade_series},
                  {"steps", upgrade_step},
                  {"incidents", upgrade_incident},
                  {"nodes", upgrade_node}};
    g_autoptr(json_t) upgraded = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        json_t *old = json_object_get(root, tables[i].name);
        if (!json_is_object(old))
            return NULL;
        const char *key = NULL;
        json_t *entry = NULL;
        FOR_EACH_MEMBER (old, key, entry) {
            int64_t numbers[ENTRY_SIZE];
            if (!read_numbers(entry, numbers))
                return NULL;
            tables[i].upgrade(entry_part(upgraded, tables[i].name, json_object), key, numbers);
        }
    }
    return g_steal_pointer(&upgraded);
}
