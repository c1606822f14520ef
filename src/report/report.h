/* What a command has to say: typed blocks for people, and a JSON document for programs.
 *
 * All strings are plain text, which each renderer escapes. In a heading, paragraph or cell,
 * `backticks` mark code; see report/prose.h. Every function copies what it is given. */
#pragma once

#include "base/json.h"
#include "base/units.h"
#include "report/prose.h"

enum { REPORT_SCHEMA = 1 };

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_WARNING, TONE_QUIET } Tone;

typedef struct {
    char *text;
    Tone tone;
} Cell;

typedef struct {
    char *alignment; /* 'l' or 'r' for each column */
    GArray *cells;   /* of Cell, row by row; the first row is the header */
} Table;

typedef enum { TRACE_LINE, TRACE_POINTS, TRACE_BARS } TraceStyle;

typedef struct {
    double x, y;
    double low, high; /* a band around y, if low < high */
} Point;

typedef struct {
    char *name;
    TraceStyle style;
    GArray *points;
} Trace;

typedef struct {
    double x;
    char *label;
} Marker;

typedef struct {
    char *title, *x_title;
    Unit y_unit;
    bool page_only;     /* too much for a terminal or Markdown */
    GPtrArray *traces;  /* of Trace */
    GPtrArray *markers; /* of Marker */
} Chart;

typedef struct {
    char *name;
    GArray *values; /* of double */
    double marked;  /* one value to point out, or NaN */
} Sample;

/* Samples drawn as histograms on one axis. */
typedef struct {
    Unit unit;
    GPtrArray *samples;
} Distribution;

typedef enum { ROW_SAME, ROW_CHANGED, ROW_SOURCE, ROW_GAP } RowKind;

/* [0] is the left side and [1] the right; a NULL text leaves that side blank. */
typedef struct {
    RowKind kind;
    char *text[2];
    double heat[2]; /* the share of the function's samples, or 0 */
} DiffRow;

typedef struct {
    char *titles[2];
    GArray *rows;
} SideBySide;

/* A frame of a differential flame graph, shown on the HTML page only. */
typedef struct Flame {
    char *name;
    double seconds[2];   /* for each run of OLD and NEW, callees included */
    GPtrArray *children; /* of Flame */
} Flame;

typedef enum {
    BLOCK_ANSWER, /* the sentence that a reader came for */
    BLOCK_HEADING,
    BLOCK_TEXT,
    BLOCK_NOTE,
    BLOCK_VERBATIM, /* commands to copy, ends of logs */
    BLOCK_TABLE,
    BLOCK_CHART,
    BLOCK_DISTRIBUTION,
    BLOCK_SIDE_BY_SIDE,
    BLOCK_FLAME,
} BlockKind;

/* Things that reach an export only when --include names them. */
typedef enum {
    INCLUDE_SOURCE = 1 << 0,
    INCLUDE_DISASSEMBLY = 1 << 1,
    INCLUDE_OUTPUT = 1 << 2,
    INCLUDE_PROFILES = 1 << 3,
    INCLUDE_BINARIES = 1 << 4,
} Include;

/* In the order of those bits. Ends with NULL. */
extern const char *const include_names[];

typedef struct {
    BlockKind kind;
    Tone tone;
    unsigned needs; /* Include bits. A SideBySide needs disassembly; its ROW_SOURCE rows, source */
    union {
        char *text;
        Table *table;
        Chart *chart;
        Distribution *distribution;
        SideBySide *side_by_side;
        Flame *flame;
    };
} Block;

typedef struct {
    GPtrArray *blocks;
    json_object *document;
    unsigned include; /* Include bits that the user asked for */
} Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Each appends a block, which the Report owns. */
Block *report_answer(Report *report, Tone tone, const char *format, ...) G_GNUC_PRINTF(3, 4);
Block *report_heading(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
Block *report_text(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
Block *report_verbatim(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Also goes to the document's `notes`. */
Block *report_note(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One header for each letter of `alignment`. Cells then fill the rows from left to right. */
Table *report_table(Report *report, const char *alignment, ...);
/* For a number of columns that is not fixed: the first cells added are the header. */
Table *report_table_without_header(Report *report, const char *alignment);
/* Only the format marks code: backticks in the arguments are shown. */
void table_cell(Table *table, Tone tone, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A cell from text in which code is marked already. */
void table_prose(Table *table, Tone tone, const char *prose);
guint table_columns(const Table *table);
guint table_rows(const Table *table); /* the header included */
const Cell *table_at(const Table *table, guint row, guint column);

Chart *report_chart(Report *report, const char *title, const char *x_title, Unit y_unit);
Trace *chart_trace(Chart *chart, const char *name, TraceStyle style);
void trace_add(Trace *trace, Point point);
void chart_mark(Chart *chart, double x, const char *label);

Distribution *report_distribution(Report *report, Unit unit);
Sample *distribution_add(Distribution *distribution, const char *name, const double *values,
                         guint count);

SideBySide *report_side_by_side(Report *report, const char *left_title, const char *right_title);
/* The row stays valid until the next is added. */
DiffRow *side_by_side_add(SideBySide *diff, RowKind kind, const char *left, const char *right);

/* Returns the root frame. */
Flame *report_flame(Report *report);
/* Finds or adds a callee. */
Flame *flame_child(Flame *parent, const char *name);

/* Whether only the HTML page can show it. */
bool block_page_only(const Block *block);

/* Whether an export may hold it. */
bool block_exported(const Report *report, const Block *block);
bool row_exported(const Report *report, const DiffRow *row);
