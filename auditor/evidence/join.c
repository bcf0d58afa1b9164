#include "evidence/join.h"

#include "evidence/agenda.h"
#include "evidence/hosts.h"
#include "evidence/strays.h"
#include "util/compare.h"
#include "util/hostlist.h"
#include "util/sort.h"

enum {
    ZONE_STEP_S = 15 * MINUTE, /* every zone's offset is a multiple of this */
    ZONE_SAMPLES = 101,
    SAME_MOMENT_S = 5,
    MIN_SKEW_S = 30,
};

/* The median distance of lines from their rows; false if no line has a row. */
static bool find_offset(const Stream *stream, int64_t *offset)
{
    uint32_t samples[ZONE_SAMPLES];
    size_t count = 0;
    guint len = stream->events->len;
    for (guint i = 0; i < len && count < ZONE_SAMPLES; i++) {
        const Event *event = &g_array_index(stream->events, Event, len - 1 - i);
        const Entry *entry = agenda_find(stream->agenda, event, ZONE_SLACK_S);
        if (!entry || !entry->start || event->time == TIME_UNDATED ||
            (event->is_done && !(entry->complete && entry->alone)))
            continue;
        int64_t distance = (int64_t)event->time - (event->is_done ? entry->end : entry->start);
        if (ABS(distance) <= ZONE_SLACK_S)
            samples[count++] = (uint32_t)(distance + ZONE_SLACK_S);
    }
    /* The lower median: a prolog can make a launch late, but nothing makes it early. */
    qsort(samples, count, sizeof *samples, compare_uint32);
    if (count)
        *offset = (samples[(count - 1) / 2] + ZONE_STEP_S / 2L) / ZONE_STEP_S * ZONE_STEP_S -
                  ZONE_SLACK_S;
    return count > 0;
}

bool join_place(Evidence *evidence, Stream *stream)
{
    if (stream->node == NO_NODE && stream->events->len) {
        stream->node = host_infer(evidence, stream, &stream->unplaced);
        stream->unplaced &= stream->node == NO_NODE;
    }
    stream->agenda = agenda_new(evidence, stream->node);
    bool expects_lines =
        stream->last && stream->node != NO_NODE && evidence->nodes[stream->node].audited;
    return find_offset(stream, &stream->offset) ? stream->offset == 0 : !expects_lines;
}

/* A stamp in the hour that autumn repeats, or of a zone that changes on another day, is an hour
 * off and otherwise right. */
static Entry *find_entry(const Agenda *agenda, Event *event)
{
    Entry *entry = agenda_find(agenda, event, HOUR + SAME_MOMENT_S);
    if (!entry || !entry->start || event->time == TIME_UNDATED)
        return entry;
    int64_t distance = (int64_t)event->time - (event->is_done ? entry->end : entry->start);
    if (ABS(distance) <= CLOCK_SLACK_S)
        return entry;
    if (ABS(ABS(distance) - HOUR) <= SAME_MOMENT_S)
        event->time += distance > 0 ? (uint32_t)-HOUR : HOUR;
    return agenda_find(agenda, event, CLOCK_SLACK_S);
}

/* Of two lines for one row, the one nearer to the row's time. */
static void keep_nearer(uint32_t *kept, uint32_t time, int64_t target)
{
    if (time && (*kept <= TIME_UNDATED || ABS(time - target) < ABS(*kept - target)))
        *kept = time;
}

/* Returns false for a line of a run that has no row in the ledger. */
static bool take_event(const Agenda *agenda, Event *event, const GArray *strays, GHashTable *open)
{
    Entry *entry = find_entry(agenda, event);
    if (!entry)
        return false;
    if (!event->is_done) {
        /* A second launch after the step's end is the next run of a requeued job. */
        if (entry->launch > TIME_UNDATED &&
            event->time > MAX(entry->end, entry->launch + SAME_MOMENT_S)) {
            g_hash_table_insert(open, entry, GUINT_TO_POINTER(strays->len + 1));
            return false;
        }
        keep_nearer(&entry->launch, event->time, entry->start);
        return true;
    }
    guint rerun = g_hash_table_size(open) ? GPOINTER_TO_UINT(g_hash_table_lookup(open, entry)) : 0;
    if (rerun && g_array_index(strays, Event, rerun - 1).time <= event->time)
        return false;
    keep_nearer(&entry->done, event->time, entry->end);
    return true;
}

static void match_events(Evidence *evidence, const Stream *stream, GArray *strays, GArray *unnamed)
{
    g_autoptr(GHashTable) reruns = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) by_pid = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < stream->events->len; i++) {
        Event event = g_array_index(stream->events, Event, i);
        event.time -= event.time == TIME_UNDATED ? 0 : (uint32_t)stream->offset;
        if (!event.job)
            g_array_append_val(by_pid, (uint64_t){step_key(event.time, event.step)});
        else if (!take_event(stream->agenda, &event, strays, reruns))
            g_array_append_val(strays, event);
    }
    /* The same line in two files counts once. */
    sort_distinct(by_pid);
    for (guint i = 0; i < by_pid->len; i++)
        g_array_append_val(unnamed, (uint32_t){g_array_index(by_pid, uint64_t, i) >> 32});
    if (unnamed->len)
        agenda_claim(stream->agenda, unnamed);
    strays_sift(evidence, stream, strays);
}

/* A late launch alone could be a prolog, and a late end a stall; both alike are the clock. */
static void note_skew(NodeLog *node, const Entry *entry, int64_t zone_error)
{
    int64_t at_launch = (int64_t)entry->launch - entry->start + zone_error;
    int64_t at_end = (int64_t)entry->done - entry->end + zone_error;
    if (ABS(at_end) < MIN_SKEW_S || ABS(at_end - at_launch) > 2L * SAME_MOMENT_S ||
        entry->launch <= TIME_UNDATED || !entry->done || !entry->complete)
        return;
    node->skew = ABS(at_end) > ABS(node->skew) ? at_end : node->skew;
    node->skew_first = node->skew_first ? MIN(node->skew_first, entry->start) : entry->start;
    node->skew_last = MAX(node->skew_last, entry->end);
}

static int64_t shifted(const Stream *stream, int64_t time)
{
    return time <= TIME_UNDATED ? time : time - stream->offset;
}

static void merge_into_node(NodeLog *node, const Stream *stream, const GArray *unnamed)
{
    for (uint32_t i = 0; i < node->visit_count; i++) {
        const Entry *entry = &stream->agenda->entries[i];
        keep_nearer(&node->visits[i].launch, entry->launch, entry->start);
        keep_nearer(&node->visits[i].done, entry->done, entry->end);
        note_skew(node, entry, stream->zoned ? stream->offset : 0);
        /* A log without dates reaches as far as the steps that it names. */
        if (entry->launch == TIME_UNDATED)
            node->last = MAX(node->last, entry->start);
        if (entry->done == TIME_UNDATED && entry->end != NO_LIMIT)
            node->last = MAX(node->last, entry->end);
    }
    g_array_append_vals(node->unclaimed, unnamed->data, unnamed->len);
    node->zone_offset = stream->offset ? stream->offset : node->zone_offset;
    node->damaged |= stream->damaged;
    node->shows_stepd |= stream->shows_stepd;
    if (!stream->last)
        return;
    int64_t first = shifted(stream, stream->first);
    node->first = node->first ? MIN(node->first, first) : first;
    node->last = MAX(node->last, shifted(stream, stream->last));
    node->file = !node->file || strcmp(stream->file, node->file) < 0 ? stream->file : node->file;
}

static void file_note(GHashTable *table, const void *key, Note *note)
{
    GPtrArray *notes = g_hash_table_lookup(table, key);
    if (!notes)
        g_hash_table_insert(table, (void *)key, notes = g_ptr_array_new());
    g_ptr_array_add(notes, note);
}

static void move_note(Evidence *evidence, const Stream *stream, const char *name, Note *note)
{
    note->time = shifted(stream, note->time);
    note->last = shifted(stream, note->last);
    g_ptr_array_add(evidence->notes, note);
    bool by_head = note->kind >= NOTE_NODE_FAILED;
    if (!by_head && (stream->last || stream->node != NO_NODE))
        note->node = name;
    if (note->job) {
        file_note(evidence->job_notes, GUINT_TO_POINTER(note->job), note);
        return;
    }
    g_autoptr(GPtrArray) hosts = by_head && note->node ? hostlist_expand(note->node, NULL) : NULL;
    for (guint i = 0; hosts && i < hosts->len; i++)
        file_note(evidence->node_notes, audit_keep(evidence->audit, hosts->pdata[i]), note);
    if (!hosts)
        file_note(evidence->node_notes, by_head ? "" : name, note);
}

static void move_lines(Evidence *evidence, Stream *stream, const char *name)
{
    for (guint i = 0; i < stream->notes->len; i++)
        move_note(evidence, stream, name, g_steal_pointer(&stream->notes->pdata[i]));
    for (guint i = 0; i < stream->timeline->len; i++) {
        TimelineLine line = g_array_index(stream->timeline, TimelineLine, i);
        line.time = shifted(stream, line.time);
        line.node = name;
        line.text = audit_keep(evidence->audit, line.text);
        g_array_append_val(evidence->timeline, line);
    }
}

void join_stream(Evidence *evidence, Stream *stream)
{
    g_autoptr(GArray) strays = g_array_new(FALSE, FALSE, sizeof(Event));
    g_autoptr(GArray) unnamed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    match_events(evidence, stream, strays, unnamed);

    pthread_mutex_lock(&evidence->lock);
    bool is_known = stream->node != NO_NODE;
    const char *name =
        audit_keep(evidence->audit,
                   is_known ? evidence->ledger->node_names->pdata[stream->node] : stream->name);
    if (is_known)
        merge_into_node(&evidence->nodes[stream->node], stream, unnamed);
    if (stream->unplaced)
        g_ptr_array_add(evidence->unplaced, (char *)stream->file);
    strays_add(evidence, stream, name, strays);
    move_lines(evidence, stream, name);
    pthread_mutex_unlock(&evidence->lock);
}
