/* A differential flame graph, drawn from the root down as nested boxes. A box is as wide as the
 * time of both sides together, so that code which only one side runs is there too. */
#include "report/html.h"

#include <math.h>

#define LEAST_SHARE 0.002
/* Browsers flatten elements that are nested more than 512 deep. */
#define MOST_DEPTH 120

typedef struct {
    double total;
    double largest_change;
} Scale;

static double weight_of(const Flame *frame)
{
    double own = frame->seconds[0] + frame->seconds[1];
    return isfinite(own) && own > 0 ? own : 0;
}

static double callees_weight(const Flame *frame)
{
    double sum = 0;
    for (guint i = 0; i < frame->children->len; i++)
        sum += weight_of(frame->children->pdata[i]);
    return sum;
}

static double largest_change(const Flame *frame, guint depth)
{
    double largest = fabs(frame->seconds[1] - frame->seconds[0]);
    for (guint i = 0; i < frame->children->len && depth < MOST_DEPTH; i++)
        largest = fmax(largest, largest_change(frame->children->pdata[i], depth + 1));
    return largest;
}

static int heavier_first(gconstpointer a, gconstpointer b)
{
    const Flame *left = *(Flame *const *)a, *right = *(Flame *const *)b;
    return (weight_of(left) < weight_of(right)) - (weight_of(left) > weight_of(right));
}

static void write_label(GString *out, const Flame *frame, const Scale *scale)
{
    double change = frame->seconds[1] - frame->seconds[0];
    double heat = scale->largest_change > 0 ? fabs(change) / scale->largest_change : 0;
    const char *name = frame->name && *frame->name ? frame->name : "all";
    g_autofree char *times =
        g_strdup_printf("%s → %s (%s%s)", format_seconds(frame->seconds[0]).text,
                        format_seconds(frame->seconds[1]).text, change < 0 ? "-" : "+",
                        format_seconds(fabs(change)).text);
    g_string_append_printf(out, "<p tabindex=\"0\" class=\"%s\" style=\"--heat:%.2f\" title=\"",
                           change < 0 ? "less" : "more", isfinite(heat) ? heat : 0);
    html_escape(out, name);
    g_string_append_printf(out, "&#10;%s\">", times);
    html_escape(out, name);
    g_string_append_printf(out, " <small>%s</small></p>", times);
}

static void write_frame(GString *out, const Flame *frame, const Scale *scale, double share,
                        guint depth)
{
    g_string_append_printf(out, "<div class=\"frame\" style=\"width:%.2f%%\">", 100 * share);
    write_label(out, frame, scale);
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    for (guint i = 0; i < frame->children->len && depth < MOST_DEPTH; i++)
        if (weight_of(frame->children->pdata[i]) > LEAST_SHARE * scale->total)
            g_ptr_array_add(callees, frame->children->pdata[i]);
    g_ptr_array_sort(callees, heavier_first);

    double whole = fmax(weight_of(frame), callees_weight(frame));
    g_string_append(out, "<div class=\"callees\">");
    for (guint i = 0; i < callees->len; i++)
        write_frame(out, callees->pdata[i], scale, weight_of(callees->pdata[i]) / whole, depth + 1);
    g_string_append(out, "</div></div>\n");
}

void html_flame(GString *out, const Flame *root)
{
    Scale scale = {fmax(weight_of(root), callees_weight(root)), largest_change(root, 0)};
    g_string_append(out, "<figure class=\"flame\"><figcaption><b>Time in each run, by call "
                         "stack</b><span>click a function to zoom</span><span class=\"key "
                         "more\">takes more time</span><span class=\"key less\">less</span>"
                         "</figcaption>\n");
    write_frame(out, root, &scale, 1, 0);
    g_string_append(out, "</figure>\n");
}
