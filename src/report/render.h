/* The renderers. Each appends one form of a Report to `out`. */
#pragma once

#include "report/report.h"

typedef struct {
    guint width;
    bool colour;
} TerminalStyle;

/* The blocks from `first` on, so that a command can show its answer before it has the causes. */
void render_terminal(const Report *report, guint first, TerminalStyle style, GString *out);

void render_terminal_block(const Block *block, TerminalStyle style, GString *out);

typedef void Renderer(const Report *report, GString *out);
Renderer render_json, render_csv, render_markdown, render_asciidoc, render_orgmode, render_html,
    render_junit;
