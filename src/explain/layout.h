#pragma once

#include "report/report.h"
#include "study/layout.h"
#include "study/placement.h"

/* What a profile and a code diff know about the as-built difference. Any may be NULL. */
typedef struct {
    const char *moved_function;   /* the function that gained most time and only moved */
    const char *movement;         /* "`hot_loop` now straddles a cache line" */
    const char *changed_function; /* the one that gained most time and changed */
    bool code_is_named;           /* the caller adds the `code` causes itself */
} LayoutSuspects;

/* The second answer, with its JSON and the causes `layout` and `code`. */
void explain_layouts(Report *report, const LayoutStudy *study, LayoutSuspects suspects);

/* The cause `placement`, if placement_is_cause(); returns whether it was. */
bool explain_placement(Report *report, const Comparison *look, const Verdict *fresh);
