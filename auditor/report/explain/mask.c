#include "report/explain/mask.h"

#include "report/explain/vocabulary.h"
#include "slurm/hostlist.h"

#define QUOTES "'\"`"
#define MARKS "\\] ()[{}<>,;=:*|" QUOTES
#define CLOCK "\\d\\d:\\d\\d:\\d\\d"
#define MONTH "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
#define ENDS "(?=\\.?(?:$|[" MARKS "]))"

typedef enum {
    SHAPE_WORD,
    SHAPE_TIME,
    SHAPE_FIGURE,
    SHAPE_RELEASE,
    SHAPE_NODES,
    SHAPE_ADDRESS,
    SHAPE_COUNT
} Shape;

static const char *const shapes[SHAPE_COUNT] = {
    [SHAPE_WORD] = "(?:(?!->|[.!?]+(?:$|[" MARKS "]))[^" MARKS "]|(?<=\\w)'(?=\\w))++",
    [SHAPE_TIME] = "(?:\\d{4}-\\d\\d-\\d\\d[T ]|" MONTH " +\\d\\d? )" CLOCK
                   "(?:\\.\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?" ENDS,
    [SHAPE_FIGURE] = "-?\\d+(?:,\\d{3})*(?:[-_+]\\d+)?(?:\\.(?:\\d+|batch|extern|interactive))?"
                     "(?:e?\\+\\d+|%|kB)?" ENDS,
    [SHAPE_RELEASE] = "version \\d\\d?\\.\\d\\d?\\.\\d\\d?(?:-\\w{1,5})?" ENDS,
    [SHAPE_NODES] = "(?:[\\w.-]*\\w|\\[[\\d,-]+\\]|-)++" ENDS,
    [SHAPE_ADDRESS] = "(?:[[:xdigit:]]{0,4}:){2,}[[:xdigit:].]*+(?!\\w)|\\d+(?:\\.\\d+){3}" ENDS
                      "|[^" MARKS "/]*@[^" MARKS "/]*",
};

enum {
    SHORT_NUMBER = 3 /* digits: a job of such a name gives no reason to mask that figure */
};

struct mask {
    StandIn *stand_in;
    void *context;
    Vocabulary *vocabulary;
    GRegex *shapes[SHAPE_COUNT];
    GHashTable *jobs, *nodes;
    GHashTable *names, *long_names; /* of one word, and the others */
};

typedef struct {
    Slice text;
    const char *kind; /* of its stand-in; NULL if it is shown */
    unsigned roles;   /* of WordRole */
    bool is_figure;
} Part;

/* Where the reading of a message stands. */
typedef struct {
    const Mask *mask;
    const char *at;
    Part last;
    Slice marks; /* between the last part and here */
} Place;

static GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool text_set_has(GHashTable *set, Slice text)
{
    g_autofree char *key = slice_dup(text);
    return g_hash_table_contains(set, key);
}

Mask *mask_new(StandIn *stand_in, void *context)
{
    Mask *mask = g_new(Mask, 1);
    *mask = (Mask){.stand_in = stand_in,
                   .context = context,
                   .vocabulary = vocabulary_new(),
                   .jobs = text_set_new(),
                   .nodes = text_set_new(),
                   .names = text_set_new(),
                   .long_names = text_set_new()};
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        mask->shapes[shape] = g_regex_new(shapes[shape], G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    return mask;
}

/* The beginning of text that has the shape; empty if none has. */
static Slice match(const Mask *mask, Shape shape, const char *text)
{
    g_autoptr(GMatchInfo) found = NULL;
    int end = 0;
    if (g_regex_match(mask->shapes[shape], text, 0, &found))
        g_match_info_fetch_pos(found, 0, NULL, &end);
    return (Slice){text, (size_t)end};
}

void mask_allow_job(Mask *mask, uint32_t id)
{
    g_hash_table_add(mask->jobs, g_strdup_printf("%u", id));
}

void mask_allow_nodes(Mask *mask, const char *list)
{
    g_autoptr(GPtrArray) nodes = hostlist_expand(list, NULL);
    for (guint i = 0; nodes && i < nodes->len; i++) {
        if (!g_hostname_is_ip_address(nodes->pdata[i]))
            g_hash_table_add(mask->nodes, g_strdup(nodes->pdata[i]));
    }
}

void mask_forbid(Mask *mask, const char *name)
{
    bool is_word = match(mask, SHAPE_WORD, name).len == strlen(name);
    if (name[strspn(name, " ")])
        g_hash_table_add(is_word ? mask->names : mask->long_names, g_strdup(name));
}

static bool follows(const Place *place, unsigned roles)
{
    return place->last.roles & roles && !slice_find(place->marks, ",") &&
           !slice_find(place->marks, ";");
}

/* Each of the following finds one sort of part at the place, or returns an empty one. */

static Part find_long_name(const Place *place)
{
    Part part = {{place->at, 0}, .kind = "name"};
    GHashTableIter names;
    g_hash_table_iter_init(&names, place->mask->long_names);
    for (void *name = NULL; g_hash_table_iter_next(&names, &name, NULL);) {
        size_t len = strlen(name);
        if (strncmp(place->at, name, len) == 0 && !g_ascii_isalnum(place->at[len]))
            part.text.len = MAX(part.text.len, len);
    }
    return part;
}

/* Messages quote values, which may hold quotes themselves. */
static Part find_quotation(const Place *place)
{
    if (!strchr(QUOTES, *place->at) || (place->last.text.len && !place->marks.len))
        return (Part){0};
    size_t len = strlen(place->at);
    while (!strchr(QUOTES, place->at[len - 1]))
        len--;
    return (Part){{place->at, len > 1 ? len : strlen(place->at)}, .kind = "quote"};
}

static Part find_time_or_release(const Place *place)
{
    Slice time = match(place->mask, SHAPE_TIME, place->at);
    return (Part){.text = time.len ? time : match(place->mask, SHAPE_RELEASE, place->at)};
}

static Part find_phrase(const Place *place)
{
    Slice phrase = vocabulary_phrase(place->mask->vocabulary, place->at);
    return (Part){phrase, .roles = vocabulary_roles(place->mask->vocabulary, phrase)};
}

static Part find_address(const Place *place)
{
    return (Part){match(place->mask, SHAPE_ADDRESS, place->at), .kind = "address"};
}

/* A host list is a node's name only if the rows say so: that of a log may come from its path. */
static Part find_nodes(const Place *place)
{
    Slice list = match(place->mask, SHAPE_NODES, place->at);
    g_autofree char *text = slice_dup(list);
    g_autoptr(GPtrArray) nodes = hostlist_expand(text, NULL);
    bool are_known = nodes && nodes->len;
    for (guint i = 0; are_known && i < nodes->len; i++)
        are_known = g_hash_table_contains(place->mask->nodes, nodes->pdata[i]);
    return (Part){.text = {list.at, are_known ? list.len : 0}};
}

/* A bare number could be a uid, so a word beside it must show that it is a figure. */
static bool is_figure(const Place *place, Slice number)
{
    const Mask *mask = place->mask;
    const char *after = number.at + number.len;
    Slice next = *after == ' ' ? match(mask, SHAPE_WORD, after + 1) : (Slice){after, 0};
    bool continues =
        place->last.is_figure && (slice_is(place->marks, ":") || slice_is(place->marks, " > "));
    if (text_set_has(mask->jobs, (Slice){number.at, strspn(number.at, "0123456789")}))
        return true;
    if (number.len > SHORT_NUMBER && text_set_has(mask->names, number))
        return false;
    return continues || follows(place, WORD_BEFORE_FIGURE) ||
           vocabulary_roles(mask->vocabulary, next) & WORD_AFTER_FIGURE;
}

static Part find_number(const Place *place)
{
    Slice number = match(place->mask, SHAPE_FIGURE, place->at);
    if (follows(place, WORD_BEFORE_NAME))
        return (Part){number, .kind = "id"};
    if (number.len && is_figure(place, number))
        return (Part){number, .is_figure = true};
    return (Part){number, .kind = "number"};
}

/* A path can hold blanks, so it is taken to reach to where the message is sure to go on. */
static Part find_path(const Place *place)
{
    static const char *const ends[] = {": ", "): ", "; ", ":[", " was rotated "};
    Slice word = match(place->mask, SHAPE_WORD, place->at);
    unsigned roles = vocabulary_roles(place->mask->vocabulary, word);
    bool is_argument = slice_starts(place->marks, "(): ");
    bool is_announced = follows(place, WORD_BEFORE_PATH) && (is_argument || !(roles & WORD_LINK));
    bool has_folder = !roles && (slice_find(word, "/") || slice_find(word, "\\"));
    if (!word.len || !(is_announced || has_folder))
        return (Part){0};
    Slice path = slice_of(place->at);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        const char *end = strstr(path.at, ends[i]);
        path.len = end ? MIN((size_t)(end - path.at), path.len) : path.len;
    }
    return (Part){path, .kind = "path"};
}

/* After `user`, in `task=x`, and in `process 12 (x)`. */
static bool stands_for_name(const Place *place, Slice word, unsigned roles)
{
    return (follows(place, WORD_BEFORE_NAME) && !(roles & (WORD_LINK | WORD_BEFORE_NAME))) ||
           (slice_starts(place->marks, "=") && !g_ascii_isupper(word.at[word.len - 1])) ||
           (place->last.is_figure && slice_is(place->marks, " (") && word.at[word.len] == ')');
}

static Part find_word(const Place *place)
{
    Slice word = match(place->mask, SHAPE_WORD, place->at);
    unsigned roles = vocabulary_roles(place->mask->vocabulary, word);
    /* Even masked, a word such as `user` says what comes next. */
    unsigned warnings = roles & (WORD_BEFORE_NAME | WORD_BEFORE_PATH);
    if (!word.len || text_set_has(place->mask->names, word) || stands_for_name(place, word, roles))
        return (Part){word, .kind = "name", .roles = warnings};
    if (place->last.is_figure && roles & WORD_BETWEEN_FIGURES)
        roles |= WORD_BEFORE_FIGURE;
    return (Part){word, .kind = roles ? NULL : "word", .roles = roles};
}

/* Empty at a punctuation mark. */
static Part find_part(const Place *place)
{
    static Part (*const finders[])(const Place *) = {
        find_long_name, find_quotation, find_time_or_release, find_phrase, find_nodes,
        find_path,      find_address,   find_number,          find_word};
    Part part = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && !part.text.len; i++)
        part = finders[i](place);
    return part;
}

char *mask_apply(const Mask *mask, const char *text)
{
    GString *out = g_string_new(NULL);
    for (Place place = {.mask = mask, .at = text, .marks = {text, 0}}; *place.at;) {
        Part part = find_part(&place);
        if (!part.text.len) {
            /* Not a mark only if a pattern gave up, as on a word of great length. */
            g_string_append_c(out, strchr(MARKS ".!?-", *place.at) ? *place.at : '?');
            place.at++;
            place.marks.len++;
            continue;
        }
        if (part.kind)
            g_string_append(out, mask->stand_in(mask->context, part.kind, part.text));
        else
            g_string_append_len(out, part.text.at, (gssize)part.text.len);
        const char *next = place.at + part.text.len;
        place = (Place){mask, next, part, {next, 0}};
    }
    return g_string_free(out, FALSE);
}

void mask_free(Mask *mask)
{
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        g_regex_unref(mask->shapes[shape]);
    vocabulary_free(mask->vocabulary);
    g_hash_table_unref(mask->jobs);
    g_hash_table_unref(mask->nodes);
    g_hash_table_unref(mask->names);
    g_hash_table_unref(mask->long_names);
    g_free(mask);
}
