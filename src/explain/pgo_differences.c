#include "explain/pgo.h"
#include "pgo/differences.h"

enum { ROWS_SHOWN = 12 };

static const char *const kind_names[] = {"compiler", "source", "flag", "header"};

static void document_difference(Report *report, const Difference *difference)
{
    json_object *entry = json_append_object(report->document, "differences");
    json_set_text(entry, "kind", kind_names[difference->kind]);
    json_set_text(entry, "subject", difference->subject);
    json_set_text(entry, "sender", difference->sender);
    json_set_text(entry, "receiver", difference->receiver);
    json_set_integer(entry, "objects", difference->objects);
    json_set_integer(entry, "misfits", difference->misfits);
}

static void add_row(Table *table, const Difference *difference)
{
    bool file = difference->kind == DIFFERS_SOURCE || difference->kind == DIFFERS_HEADER;
    const char *absent = file ? "not included" : "not given";
    const char *here = difference->receiver ? difference->receiver : absent;
    if (file && g_strcmp0(difference->sender, difference->receiver) == 0)
        here = "other content";
    table_cell(table, TONE_PLAIN, "%s", kind_names[difference->kind]);
    table_cell(table, TONE_PLAIN, "%s", difference->sender ? difference->sender : absent);
    table_cell(table, TONE_PLAIN, "%s", here);
    table_cell(table, TONE_PLAIN, "%u of %u", difference->misfits, difference->objects);
}

/* Those that are in an object that does not fit come first. */
static guint count_suspects(const GPtrArray *differences)
{
    guint count = 0;
    while (count < differences->len && ((const Difference *)differences->pdata[count])->misfits)
        count++;
    return count;
}

static void list_suspects(Report *report, const GPtrArray *differences, guint suspects, bool all)
{
    guint shown = all ? suspects : MIN(suspects, ROWS_SHOWN);
    report_heading(report, "What differs from the sender's build");
    Table *table = report_table(report, "lllr", "Kind", "Sender", "Here", "Objects that misfit");
    for (guint i = 0; i < shown; i++)
        add_row(table, differences->pdata[i]);
    if (shown < suspects)
        report_text(report, "And %u more; `--all` lists them.", suspects - shown);
}

/* No checksum covers a condition that was reversed or a constant that was changed. */
static void note_edited_source(Report *report, const GPtrArray *differences)
{
    for (guint i = 0; i < differences->len; i++) {
        const Difference *difference = differences->pdata[i];
        if (difference->kind == DIFFERS_SOURCE && !difference->misfits) {
            report_note(report,
                        "`%s` is not the source that the sender compiled. Its control flow is the "
                        "same, so GCC will use the counts, which may be out of date.",
                        difference->subject);
            return;
        }
    }
}

static char *describe_difference(const Difference *difference)
{
    const char *sent = difference->sender, *own = difference->receiver;
    if (difference->kind == DIFFERS_SOURCE || difference->kind == DIFFERS_HEADER)
        return g_strdup_printf("the %s `%s`", kind_names[difference->kind], difference->subject);
    if (sent && own)
        return g_strdup_printf("the %s: `%s` there, `%s` here", kind_names[difference->kind], sent,
                               own);
    return g_strdup_printf("the %s `%s`, which only %s build has", kind_names[difference->kind],
                           sent ? sent : own, sent ? "the sender's" : "this");
}

char *describe_suspects(const PgoCheck *check, const GPtrArray *differences)
{
    guint suspects = count_suspects(differences);
    if (!suspects)
        return NULL;
    g_autofree char *first = describe_difference(differences->pdata[0]);
    if (suspects > 1)
        return g_strdup_printf("The builds differ in %u things, among them %s.", suspects, first);
    return g_strdup_printf("The builds differ %sin %s.", check->receiver->manifest ? "only " : "",
                           first);
}

void explain_pgo_differences(Report *report, const PgoCheck *check, const GPtrArray *differences,
                             const PgoRequest *request)
{
    if (!check->sender->manifest)
        return;
    json_ensure_array(report->document, "differences");
    for (guint i = 0; i < differences->len; i++)
        document_difference(report, differences->pdata[i]);
    guint suspects = count_suspects(differences);
    if (suspects)
        list_suspects(report, differences, suspects, request->all);
    note_edited_source(report, differences);
    if (check->misfits->len && !check->receiver->manifest)
        report_note(report,
                    "Notes do not show flags. With `--build CMD` in place of `--notes`, "
                    "the sender's compiler, flags and headers are all compared with yours.");
}
