#include "logs/read/line.h"

enum { MAX_LABELS = 4 };

/* `[2024-03-05T14:07:09.123] `, in any LogTimeFormat or as dmesg prints it. */
static bool take_bracketed_stamp(Slice *text, LogLine *line)
{
    Slice rest = *text;
    Stamp stamp = {0};
    uint64_t number = 0;
    if (!slice_take(&rest, "["))
        return false;
    if (!stamp_take(&rest, &stamp)) {
        /* After another stamp, a bare number is a step prefix, unless the kernel wrote it. */
        if (line->stamp.kind && line->writer != BY_KERNEL)
            return false;
        slice_take_spaces(&rest);
        if (slice_take_number(&rest, &number)) {
            stamp.kind = STAMP_UNDATED;
            /* The kernel's uptime has six decimals, which tells it from a step prefix. */
            if (rest.len > 7 && rest.at[0] == '.' && rest.at[7] == ']' &&
                g_ascii_isdigit(rest.at[6])) {
                line->writer = BY_KERNEL;
                slice_skip(&rest, 7);
            }
        } else if (slice_take_until(&rest, ' ').len == 3 && stamp_take(&rest, &stamp)) {
            line->writer = BY_KERNEL;
        } else {
            return false;
        }
    }
    /* LogTimeFormat=thread_id adds the process and thread. */
    if (!slice_take(&rest, "]") &&
        !(stamp.kind > STAMP_UNDATED && slice_starts(rest, " ") && slice_take_past(&rest, "]")))
        return false;
    slice_take_spaces(&rest);
    line->stamp = line->stamp.kind >= stamp.kind ? line->stamp : stamp;
    *text = rest;
    return true;
}

/* `[12.0] `, `[12.0+1] `, `[12.extern stepmgr] `; up to 17.02 `[12] ` is the batch step. */
void log_line_set_body(LogLine *line, Slice body)
{
    uint64_t job = 0;
    uint64_t component = 0;
    int32_t step = STEP_BATCH;
    line->message = body;
    if (!slice_take(&body, "[") || !slice_take_number(&body, &job) || job > UINT32_MAX ||
        (slice_take(&body, ".") && !step_id_take(&body, &step)))
        return;
    if (slice_take(&body, "+"))
        slice_take_number(&body, &component);
    line->by_stepmgr = slice_take(&body, " stepmgr");
    if (!slice_take(&body, "]"))
        return;
    slice_take_spaces(&body);
    line->job = (uint32_t)job;
    line->step = step;
    line->by_stepd = true;
    line->message = body;
}

static void set_program(LogLine *line, Slice program)
{
    line->via_syslog = true;
    if (slice_starts(program, "slurmctld") || slice_starts(program, "slurmdbd")) {
        line->writer = BY_HEAD;
        return;
    }
    line->by_stepd = slice_take(&program, "slurmstepd");
    if (!line->by_stepd && !slice_take(&program, "slurmd")) {
        line->writer = slice_is(program, "kernel") ? BY_KERNEL : BY_OTHER;
        return;
    }
    line->writer = BY_NODE;
    /* Builds for several slurmds on a host add the node's name. */
    if (slice_take(&program, "-") && program.len)
        line->host = program;
}

/* From 25.11 slurmstepd's tag is any tail of its process title, `slurmstepd: [12.0]`, even an empty
 * one. Moves past such a tag, with its process id, if the step's prefix follows. */
static bool take_garbled_tag(Slice *text, LogLine *line)
{
    enum { MAX_TAG = sizeof "slurmstepd: [4294967295.interactive stepmgr][4294967295]: [" };
    Slice rest = {text->at, MIN(text->len, MAX_TAG)};
    if (!slice_take_past(&rest, "]: ["))
        return false;
    const char *pid = rest.at - strlen("]: [");
    while (pid > text->at && g_ascii_isdigit(pid[-1]))
        pid--;
    if (pid == text->at || pid[-1] != '[' || (pid - 1 > text->at && pid[-2] != ']'))
        return false;
    slice_skip(text, (size_t)(rest.at - 1 - text->at));
    set_program(line, slice_of("slurmstepd"));
    return true;
}

/* `Mar  5 14:07:09 n01 slurmd[812]: ` */
static bool take_syslog_header(Slice *text, LogLine *line)
{
    Slice rest = *text;
    Stamp stamp = {0};
    if (!stamp_take(&rest, &stamp) || !slice_take(&rest, " "))
        return false;
    line->stamp = stamp;
    line->host = slice_take_until(&rest, ' ');
    *text = rest;
    if (!slice_starts(rest, "slurmd") && take_garbled_tag(text, line))
        return true;
    Slice tag = slice_take_until(&rest, ' ');
    tag.len -= tag.len && tag.at[tag.len - 1] == ':';
    set_program(line, slice_take_until(&tag, '['));
    uint64_t pid = 0;
    slice_take_number(&tag, &pid);
    line->pid = (uint32_t)pid;
    *text = rest;
    return true;
}

Writer writer_of_path(Slice path)
{
    while (slice_take_past(&path, "/"))
        continue;
    return slice_find(path, "slurmctld") || slice_find(path, "slurmdbd") ? BY_HEAD : BY_NODE;
}

/* `n01: `, `n01/slurmd.log:`, and the numbers of `grep -n` and `srun -l`. */
static bool take_label(Slice *text, LogLine *line)
{
    Slice rest = *text;
    slice_take_spaces(&rest);
    Slice label = slice_take_until(&rest, ':');
    uint64_t number = 0;
    if (!label.len || !rest.len || label.at[0] == '[' || memchr(label.at, ' ', label.len))
        return false;
    if (!slice_to_number(label, &number)) {
        line->label = line->label.len && slice_find(label, ".log") ? line->label : label;
        line->writer = line->writer == BY_NODE ? writer_of_path(label) : line->writer;
    }
    slice_take_spaces(&rest);
    *text = rest;
    return true;
}

bool log_line_parse(Slice text, Writer writer, LogLine *line)
{
    *line = (LogLine){.writer = writer, .step = STEP_NONE, .message = text};
    for (int labels = 0; labels <= MAX_LABELS; labels++) {
        /* From 25.05 a line that reaches the journal through stderr has both. */
        bool has_header = !slice_starts(text, "[") && take_syslog_header(&text, line);
        if (take_bracketed_stamp(&text, line) || has_header) {
            log_line_set_body(line, text);
            return true;
        }
        if (!take_label(&text, line))
            break;
    }
    return false;
}
