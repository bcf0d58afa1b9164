/* The values in a listing's cells, as sacct prints them and as spreadsheets save them again. */
#pragma once
#include "model/job.h"

typedef struct {
    uint64_t value; /* ABSENT where the cell holds none */
    uint64_t slack; /* how far rounding or cutting may have moved it */
    bool local;     /* a time that has no zone */
} CellValue;

/* The slack of a number that lost its last digits and its unit: it is only known not to be 0. */
#define SLACK_UNBOUNDED (UINT64_MAX >> 2)

typedef struct {
    /* cell is trimmed and not empty; reading comes in as ABSENT. */
    bool (*read)(Slice cell, CellValue *parsed);
    const char *expected; /* completes "which is not ..." */
    bool spans;           /* it can hold the separator */
} CellKind;

extern const CellKind cell_size;    /* base 1024 */
extern const CellKind cell_energy;  /* base 1000 */
extern const CellKind cell_time;    /* epoch or wall-clock seconds */
extern const CellKind cell_span;    /* seconds */
extern const CellKind cell_seconds; /* seconds */
extern const CellKind cell_minutes; /* seconds */
extern const CellKind cell_cpu;     /* microseconds */
extern const CellKind cell_state;   /* a State */
extern const CellKind cell_exit;    /* a wait status */
/* These have no value; they only tell what a cell can be. */
extern const CellKind cell_id, cell_word, cell_text, cell_nodes, cell_tres;

/* sacct ends with `+` what is too long for its column. */
static inline bool cell_is_cut(Slice cell)
{
    return cell.len && cell.at[cell.len - 1] == '+';
}

/* The value of a key, such as `mem`, in a TRES list. Empty if it is missing or cut. */
Slice cell_tres_value(Slice list, const char *key);

/* `123`, `100_7.batch`, `200+1.0`, `123.0+1`, or the start of one followed by `+`. */
typedef struct {
    Slice job;  /* up to the step */
    Slice step; /* after the dot, without a component or the mark of a cut */
    uint32_t number, task;
    int32_t step_id; /* STEP_NONE unless it is there in full */
    char mark;       /* `_`, `+` or 0 */
    char dot;        /* `.`, a spreadsheet's decimal `,`, or 0 */
    bool cut;
    bool component; /* of a heterogeneous step */
} ListedId;

bool listed_id_read(Slice cell, ListedId *id);
