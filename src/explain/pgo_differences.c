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
        return g_strdup_printf("one %s: `%s` there, `%s` here", kind_names[difference->kind], sent,
                               own);
    return g_strdup_printf("the %s `%s`, which only %s build has", kind_names[difference->kind],
                           sent ? sent : own, sent ? "the sender's" : "this");
}

/* "2 flags and 17 headers". */
static char *count_kinds(const GPtrArray *differences, guint suspects)
{
    guint counts[G_N_ELEMENTS(kind_names)] = {0}, left = suspects;
    for (guint i = 0; i < suspects; i++)
        counts[((const Difference *)differences->pdata[i])->kind]++;
    GString *text = g_string_new(NULL);
    for (size_t kind = 0; kind < G_N_ELEMENTS(counts); kind++) {
        left -= counts[kind];
        if (counts[kind])
            g_string_append_printf(text, "%s%u %s%s",
                                   !text->len ? ""
                                   : left     ? ", "
                                              : " and ",
                                   counts[kind], kind_names[kind], plural(counts[kind]));
    }
    return g_string_free(text, false);
}

char *describe_suspects(const PgoCheck *check, const GPtrArray *differences)
{
    guint suspects = count_suspects(differences);
    if (!suspects)
        return NULL;
    g_autofree char *what = suspects == 1 ? describe_difference(differences->pdata[0])
                                          : count_kinds(differences, suspects);
    return g_strdup_printf("%s builds differ %sin %s.",
                           suspects == differences->len ? "The" : "There, the",
                           check->receiver->manifest ? "only " : "", what);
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
