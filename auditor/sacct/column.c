#include "sacct/column.h"

#include "sacct/listing.h"

enum {
    MAX_NAME = 32,
    MIN_PREFIX = 4
};

const ListedColumn column_unknown = {"", &cell_text, MAYBE, MAYBE, SLOT_NONE};

/* Of two columns for one slot, the earlier is used. Those without a slot are here so that the
 * cells beside them can be told apart where separators do not do it. */
static const ListedColumn columns[] = {
    {"JobID", &cell_id, ALWAYS, ALWAYS, SLOT_ID},
    {"JobIDRaw", &cell_id, ALWAYS, ALWAYS, SLOT_RAW_ID},
    {"Cluster", &cell_word, ALWAYS, ALWAYS, SLOT_CLUSTER},
    {"JobName", &cell_text, ALWAYS, ALWAYS, SLOT_NAME},
    {"User", &cell_word, ALWAYS, NEVER, SLOT_USER},
    {"UID", &cell_size, ALWAYS, NEVER, SLOT_UID},
    {"Account", &cell_word, MAYBE, MAYBE, SLOT_ACCOUNT},
    {"Partition", &cell_word, ALWAYS, NEVER, SLOT_PARTITION},
    {"SubmitLine", &cell_text, MAYBE, MAYBE, SLOT_SUBMIT_LINE},
    {"NodeList", &cell_nodes, ALWAYS, ALWAYS, SLOT_NODES},
    {"State", &cell_state, ALWAYS, ALWAYS, SLOT_STATE},
    {"ExitCode", &cell_exit, MAYBE, MAYBE, SLOT_EXIT},
    {"Submit", &cell_time, ALWAYS, ALWAYS, SLOT_SUBMIT},
    {"Start", &cell_time, ALWAYS, ALWAYS, SLOT_START},
    {"End", &cell_time, ALWAYS, ALWAYS, SLOT_END},
    {"ElapsedRaw", &cell_seconds, ALWAYS, ALWAYS, SLOT_ELAPSED},
    {"Elapsed", &cell_span, ALWAYS, ALWAYS, SLOT_ELAPSED},
    {"Suspended", &cell_span, ALWAYS, ALWAYS, SLOT_SUSPENDED},
    {"TimelimitRaw", &cell_minutes, ALWAYS, MAYBE, SLOT_LIMIT},
    {"Timelimit", &cell_span, ALWAYS, MAYBE, SLOT_LIMIT},
    {"NTasks", &cell_size, SAMPLED, ALWAYS, SLOT_TASKS},
    {"NNodes", &cell_size, ALWAYS, ALWAYS, SLOT_NODE_COUNT},
    {"AllocNodes", &cell_size, ALWAYS, ALWAYS, SLOT_NODE_COUNT},
    {"AllocCPUS", &cell_size, ALWAYS, ALWAYS, SLOT_CPUS},
    {"NCPUS", &cell_size, ALWAYS, ALWAYS, SLOT_CPUS},
    {"MaxRSS", &cell_size, SAMPLED, SAMPLED, SLOT_MAX_RSS},
    {"AveRSS", &cell_size, SAMPLED, SAMPLED, SLOT_AVE_RSS},
    {"MaxDiskRead", &cell_size, SAMPLED, SAMPLED, SLOT_DISK_READ},
    {"AveDiskRead", &cell_size, SAMPLED, SAMPLED, SLOT_DISK_READ},
    {"MaxDiskWrite", &cell_size, SAMPLED, SAMPLED, SLOT_DISK_WRITE},
    {"AveDiskWrite", &cell_size, SAMPLED, SAMPLED, SLOT_DISK_WRITE},
    {"ConsumedEnergyRaw", &cell_energy, MAYBE, MAYBE, SLOT_ENERGY},
    {"ConsumedEnergy", &cell_energy, MAYBE, MAYBE, SLOT_ENERGY},
    {"TotalCPU", &cell_cpu, ALWAYS, ALWAYS, SLOT_CPU},
    {"UserCPU", &cell_cpu, ALWAYS, ALWAYS, SLOT_USER_CPU},
    {"SystemCPU", &cell_cpu, ALWAYS, ALWAYS, SLOT_SYSTEM_CPU},
    {"TRESUsageInMax", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"TRESUsageInAve", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"TRESUsageInMin", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"TRESUsageInTot", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"TRESUsageOutMax", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"TRESUsageOutAve", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"TRESUsageOutTot", &cell_tres, SAMPLED, MAYBE, SLOT_NONE},
    {"AllocTRES", &cell_tres, MAYBE, ALWAYS, SLOT_NONE},
    {"ReqTRES", &cell_tres, ALWAYS, NEVER, SLOT_NONE},
    {"AveCPU", &cell_cpu, SAMPLED, SAMPLED, SLOT_NONE},
    {"MinCPU", &cell_cpu, SAMPLED, SAMPLED, SLOT_NONE},
    {"AveCPUFreq", &cell_size, SAMPLED, MAYBE, SLOT_NONE},
    {"AvePages", &cell_size, SAMPLED, SAMPLED, SLOT_NONE},
    {"MaxPages", &cell_size, SAMPLED, SAMPLED, SLOT_NONE},
    {"AveVMSize", &cell_size, SAMPLED, SAMPLED, SLOT_NONE},
    {"MaxVMSize", &cell_size, SAMPLED, SAMPLED, SLOT_NONE},
    {"MaxRSSNode", &cell_word, SAMPLED, SAMPLED, SLOT_NONE},
    {"MaxRSSTask", &cell_size, SAMPLED, SAMPLED, SLOT_NONE},
    {"CPUTime", &cell_span, ALWAYS, ALWAYS, SLOT_NONE},
    {"CPUTimeRAW", &cell_size, ALWAYS, ALWAYS, SLOT_NONE},
    {"DerivedExitCode", &cell_exit, ALWAYS, NEVER, SLOT_NONE},
    {"Eligible", &cell_time, ALWAYS, ALWAYS, SLOT_NONE},
    {"Group", &cell_word, ALWAYS, NEVER, SLOT_NONE},
    {"GID", &cell_size, ALWAYS, NEVER, SLOT_NONE},
    {"QOS", &cell_word, MAYBE, NEVER, SLOT_NONE},
    {"Priority", &cell_size, ALWAYS, MAYBE, SLOT_NONE},
    {"ReqCPUS", &cell_size, ALWAYS, ALWAYS, SLOT_NONE},
    {"ReqNodes", &cell_word, ALWAYS, ALWAYS, SLOT_NONE},
    {"ReqMem", &cell_word, ALWAYS, MAYBE, SLOT_NONE},
    {"ReqCPUFreq", &cell_word, MAYBE, MAYBE, SLOT_NONE},
    {"Layout", &cell_word, SAMPLED, ALWAYS, SLOT_NONE},
    {"Reservation", &cell_word, MAYBE, NEVER, SLOT_NONE},
    {"WorkDir", &cell_text, ALWAYS, NEVER, SLOT_NONE},
    {"Comment", &cell_text, MAYBE, MAYBE, SLOT_NONE},
    {"AdminComment", &cell_text, MAYBE, NEVER, SLOT_NONE},
};

/* Used for a slot that no column above fills. In the `Out` lists, energy is power. */
static const struct {
    const char *column, *key;
    const CellKind *kind;
    Slot slot;
    bool proves_zero; /* a missing key would be reported */
} tres_items[] = {
    {"TRESUsageInMax", "mem=", &cell_size, SLOT_MAX_RSS, true},
    {"TRESUsageInAve", "mem=", &cell_size, SLOT_AVE_RSS, true},
    {"TRESUsageInMin", "mem=", &cell_size, SLOT_MIN_RSS, false},
    {"TRESUsageInTot", "mem=", &cell_size, SLOT_TOTAL_RSS, true},
    {"TRESUsageInMax", "fs/disk=", &cell_size, SLOT_DISK_READ, true},
    {"TRESUsageInAve", "fs/disk=", &cell_size, SLOT_DISK_READ, true},
    {"TRESUsageInTot", "fs/disk=", &cell_size, SLOT_DISK_READ, true},
    {"TRESUsageOutMax", "fs/disk=", &cell_size, SLOT_DISK_WRITE, false},
    {"TRESUsageOutAve", "fs/disk=", &cell_size, SLOT_DISK_WRITE, false},
    {"TRESUsageOutTot", "fs/disk=", &cell_size, SLOT_DISK_WRITE, false},
    {"TRESUsageInTot", "energy=", &cell_energy, SLOT_ENERGY, true},
    {"TRESUsageInTot", "cpu=", &cell_cpu, SLOT_SAMPLED_CPU, false},
};

#define HAS(slot) (1ULL << SLOT_##slot)

/* A field is known when all the slots of one of its rows are bound. */
static const struct {
    Fields field;
    uint64_t slots;
    const char *advice; /* the columns to ask sacct for */
} field_needs[] = {
    {FIELD_STATE, HAS(STATE), "State"},
    {FIELD_DURATION, HAS(ELAPSED), "Elapsed"},
    {FIELD_DURATION, HAS(START) | HAS(END), NULL},
    {FIELD_TIMES, HAS(START) | HAS(END), "Start,End"},
    {FIELD_TIMES, HAS(START) | HAS(ELAPSED), NULL},
    {FIELD_TIMES, HAS(END) | HAS(ELAPSED), NULL},
    {FIELD_LIMIT, HAS(LIMIT), "Timelimit"},
    {FIELD_NODES, HAS(NODES), "NodeList"},
    {FIELD_CPU, HAS(CPU), "TotalCPU"},
    {FIELD_CPU, HAS(USER_CPU) | HAS(SYSTEM_CPU), NULL},
    {FIELD_RSS, HAS(MAX_RSS), "MaxRSS"},
    {FIELD_RSS, HAS(AVE_RSS), NULL},
    {FIELD_RSS, HAS(TOTAL_RSS) | HAS(TASKS), NULL},
    {FIELD_SPREAD, HAS(AVE_RSS) | HAS(MIN_RSS), "AveRSS,TRESUsageInMin"},
    {FIELD_DISK, HAS(DISK_READ), "MaxDiskRead,MaxDiskWrite"},
    {FIELD_ENERGY, HAS(ENERGY), "ConsumedEnergyRaw"},
};

/* Of several that begin so, the one with which all the others begin. */
static const ListedColumn *column_by_prefix(const char *name, size_t len)
{
    const ListedColumn *shortest = NULL;
    for (const ListedColumn *column = columns; column < columns + G_N_ELEMENTS(columns); column++) {
        if (g_ascii_strncasecmp(column->name, name, len) == 0 &&
            (!shortest || strlen(column->name) < strlen(shortest->name)))
            shortest = column;
    }
    if (!shortest || strlen(shortest->name) == len)
        return shortest;
    for (const ListedColumn *column = columns; column < columns + G_N_ELEMENTS(columns); column++) {
        if (g_ascii_strncasecmp(column->name, name, len) == 0 &&
            !g_str_has_prefix(column->name, shortest->name))
            return NULL;
    }
    return len >= MIN_PREFIX ? shortest : NULL;
}

const ListedColumn *column_find(Slice name)
{
    char letters[MAX_NAME];
    size_t len = 0;
    /* What follows `%` in a format is the width. */
    name = slice_take_until(&name, '%');
    for (size_t i = 0; i < name.len && len < sizeof letters; i++) {
        if (g_ascii_isalnum(name.at[i]))
            letters[len++] = name.at[i];
    }
    const ListedColumn *column = len ? column_by_prefix(letters, len) : NULL;
    return column ? column : &column_unknown;
}

static void bind(Bindings *bindings, Binding binding, const char *name,
                 const ListedColumn *const *listed, size_t count)
{
    while (binding.cell < count && strcmp(listed[binding.cell]->name, name) != 0)
        binding.cell++;
    if (binding.cell == count || !binding.slot || bindings_have(bindings, binding.slot))
        return;
    bindings->list[binding.slot] = binding;
    bindings->slots |= 1ULL << binding.slot;
}

void bindings_init(Bindings *bindings, const ListedColumn *const *listed, size_t count,
                   bool cut_lists)
{
    *bindings = (Bindings){0};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        Binding binding = {columns[i].slot, 0, columns[i].kind, NULL};
        bind(bindings, binding, columns[i].name, listed, count);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tres_items); i++) {
        Binding binding = {tres_items[i].slot, 0, tres_items[i].kind, tres_items[i].key};
        if (!cut_lists || !tres_items[i].proves_zero)
            bind(bindings, binding, tres_items[i].column, listed, count);
    }
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        bindings->from[slot] = bindings->count;
        if (bindings_have(bindings, slot))
            bindings->list[bindings->count++] = bindings->list[slot];
    }
}

Fields bindings_fields(const Bindings *bindings)
{
    Fields fields = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(field_needs); i++) {
        if (!(field_needs[i].slots & ~bindings->slots))
            fields |= field_needs[i].field;
    }
    return fields;
}

char *listing_columns_for(Fields fields)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(field_needs); i++) {
        if ((fields & field_needs[i].field) && field_needs[i].advice)
            g_string_append_printf(names, "%s%s", names->len ? "," : "", field_needs[i].advice);
    }
    return g_string_free(names, FALSE);
}

char *listing_command(void)
{
    g_autofree char *needed = listing_columns_for(FIELD_ALL);
    return g_strconcat("SLURM_TIME_FORMAT=%s sacct --allusers --duplicates --parsable2 --noconvert "
                       "--starttime=now-1days --format=JobID,JobIDRaw,Cluster,JobName,User,Account,"
                       "Partition,ExitCode,Submit,Suspended,NNodes,NTasks,AllocCPUS,",
                       needed, ",TRESUsageInTot,SubmitLine", NULL);
}
