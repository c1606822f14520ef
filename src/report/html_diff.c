/* Two listings side by side, with the share of samples beside each instruction. */
#include "report/html.h"

#include <math.h>

static bool has_heat(const SideBySide *diff)
{
    for (guint i = 0; i < diff->rows->len; i++) {
        const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);
        if (row->heat[0] > 0 || row->heat[1] > 0)
            return true;
    }
    return false;
}

static void write_heat(GString *out, double heat)
{
    if (heat >= 0.0005)
        g_string_append_printf(out, "<td class=\"heat\" style=\"--heat:%.2f\">%s</td>",
                               fmin(1, sqrt(2 * heat)), format_percent(heat).text);
    else
        g_string_append(out, "<td class=\"heat\"></td>");
}

static void write_row(GString *out, const DiffRow *row, bool with_heat)
{
    static const char *const kinds[] = {
        [ROW_SAME] = "same", [ROW_CHANGED] = "changed", [ROW_SOURCE] = "source", [ROW_GAP] = "gap"};
    g_string_append_printf(out, "<tr class=\"%s\">", kinds[row->kind]);
    for (guint side = 0; side < 2; side++) {
        const char *text = row->text[side] ? row->text[side] : row->kind == ROW_GAP ? "⋯" : NULL;
        if (with_heat)
            write_heat(out, row->heat[side]);
        g_string_append_printf(out, "<td class=\"%s\">", !text ? "blank" : side ? "new" : "old");
        html_escape(out, text);
        g_string_append(out, "</td>");
    }
    g_string_append(out, "</tr>\n");
}

void html_side_by_side(GString *out, const SideBySide *diff, const Report *report)
{
    bool with_heat = has_heat(diff);
    g_string_append(out, "<div class=\"scroll\"><table class=\"diff\"><thead><tr>");
    for (guint side = 0; side < 2; side++) {
        g_string_append(out, with_heat ? "<th class=\"heat\">time</th><th>" : "<th>");
        html_prose(out, diff->titles[side]);
        g_string_append(out, "</th>");
    }
    g_string_append(out, "</tr></thead><tbody>\n");
    for (guint i = 0; i < diff->rows->len; i++) {
        const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);
        if (row_exported(report, row))
            write_row(out, row, with_heat);
    }
    g_string_append(out, "</tbody></table></div>\n");
}
