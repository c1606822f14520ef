/* Histories in words, charts and JSON. */
#pragma once

#include "report/report.h"
#include "store/history_db.h"
#include "study/trend.h"

typedef struct {
    TrendRule rule;
    guint last;              /* only changes within this many of the newest points; 0 for all */
    guint top;               /* how many benchmarks tables and charts show; 0 for all */
    const char *build, *run; /* for the bisect commands, or NULL */
    bool in_git_order;
    bool every_series; /* also those that did not change */
    bool with_points;  /* in the document, where they take much memory */
} TrendView;

/* `trends` holds at least one Trend. */
void explain_trends(Report *report, const GPtrArray *trends, const TrendView *view);

void explain_history_added(Report *report, const History *history, const char *path,
                           HistoryAdded counts);

/* The rest is shared by the files that make up explain_trends(). */

typedef struct {
    const Trend *trend;
    char *label;        /* the name, with the metric and the machine where names repeat */
    guint first_change; /* the first that the view covers */
    double weight;      /* how much it matters to a reader */
} TrendEntry;

/* `ids` is an array, empty at first, that all calls for one History share. */
void document_trend(Report *report, const TrendEntry *entry, const TrendView *view,
                    json_object *ids);
Chart *chart_trend(Report *report, const TrendEntry *entry);
void explain_changes(Report *report, const TrendEntry *entries, guint count);
void explain_flips(Report *report, const TrendEntry *entry);
void explain_overview(Report *report, const TrendEntry *entries, guint count, double threshold);
void explain_bisects(Report *report, const TrendEntry *entries, guint count, const TrendView *view);

/* A short hash, a label, or "point 12". */
Label trend_point_label(const Trend *trend, guint index);
Label trend_value_label(const Trend *trend, double value);
/* "+5.1%" */
Label change_size_label(const Change *change);
/* Whether it is a lasting change for the worse that nothing has undone. */
bool change_is_open(const Change *change);
