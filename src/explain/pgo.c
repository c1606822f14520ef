#include "explain/pgo.h"

#include "base/shell.h"
#include "binary/names.h"
#include "explain/pgo_causes.h"
#include "pgo/differences.h"
#include "pgo/manifest.h"

enum { ROWS_SHOWN = 10 };

static const Misfit *misfit_at(const PgoCheck *check, guint index)
{
    return &g_array_index(check->misfits, Misfit, index);
}

static char *misfit_function(const Misfit *misfit)
{
    return misfit->function ? symbol_display_name(misfit->function->name, true) : NULL;
}

static char *misfit_file(const Misfit *misfit)
{
    return g_strconcat(misfit->object->notes->name, ".gcda", NULL);
}

static void document_misfits(Report *report, const PgoCheck *check)
{
    json_ensure_array(report->document, "findings");
    for (guint i = 0; i < check->misfits->len; i++) {
        const Misfit *misfit = misfit_at(check, i);
        g_autofree char *file = misfit_file(misfit), *function = misfit_function(misfit);
        g_autofree char *evidence = misfit_evidence(misfit);
        json_object *entry = json_append_object(report->document, "findings");
        json_set_text(entry, "kind", misfit_words(misfit->cause)->kind);
        json_set_text(entry, "file", file);
        json_set_text(entry, "function", function);
        json_set_text(entry, "cause", misfit_words(misfit->cause)->title);
        json_set_text(entry, "evidence", evidence);
        json_set_bool(entry, "repairable", misfit->repairable);
    }
    json_object *checked = json_ensure_object(report->document, "checked");
    json_set_integer(checked, "objects", check->receiver->notes->len);
    json_set_integer(checked, "functions", check->functions);
    json_set_integer(checked, "unverified", check->unverified);
}

static void list_misfits(Report *report, const GPtrArray *misfits, bool all)
{
    bool functions = ((const Misfit *)misfits->pdata[0])->function != NULL;
    Table *table = functions ? report_table(report, "lll", "Function", "File", "Evidence")
                             : report_table(report, "ll", "File", "Evidence");
    guint shown = all ? misfits->len : MIN(misfits->len, ROWS_SHOWN);
    for (guint i = 0; i < shown; i++) {
        const Misfit *misfit = misfits->pdata[i];
        g_autofree char *file = misfit_file(misfit), *function = misfit_function(misfit);
        g_autofree char *evidence = misfit_evidence(misfit);
        if (functions)
            table_cell(table, TONE_PLAIN, "%s", function);
        table_cell(table, TONE_PLAIN, "%s", file);
        table_cell(table, TONE_PLAIN, "%s", evidence);
    }
    if (shown < misfits->len)
        report_text(report, "And %u more; `--all` lists them.", misfits->len - shown);
}

static GPtrArray *misfits_with(const PgoCheck *check, MisfitCause cause, bool skip_repairable)
{
    GPtrArray *misfits = g_ptr_array_new();
    for (guint i = 0; i < check->misfits->len; i++) {
        const Misfit *misfit = misfit_at(check, i);
        if (misfit->cause == cause && !(skip_repairable && misfit->repairable))
            g_ptr_array_add(misfits, (void *)misfit);
    }
    return misfits;
}

static void explain_causes(Report *report, const PgoCheck *check, bool all, bool skip_repairable)
{
    for (MisfitCause cause = 0; cause < MISFIT_CAUSES; cause++) {
        g_autoptr(GPtrArray) misfits = misfits_with(check, cause, skip_repairable);
        if (!misfits->len)
            continue;
        const MisfitWords *words = misfit_words(cause);
        report_heading(report, "%s (%s)", words->title, words->kind);
        list_misfits(report, misfits, all);
        report_text(report, "%s", words->cause);
        report_text(report, "Remedy: %s", words->remedy);
    }
}

typedef enum { COUNT_ALL, COUNT_REPAIRABLE, COUNT_UNREPAIRABLE } Counted;

/* "3 functions and 1 file", or NULL. A function may have several misfits. */
static char *count_misfits(const PgoCheck *check, Counted counted)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint functions = 0, files = 0;
    for (guint i = 0; i < check->misfits->len; i++) {
        const Misfit *misfit = misfit_at(check, i);
        if (counted != COUNT_ALL && misfit->repairable != (counted == COUNT_REPAIRABLE))
            continue;
        if (misfit->function)
            functions += g_hash_table_add(seen, (void *)misfit->function);
        else
            files++;
    }
    if (functions && files)
        return g_strdup_printf("%u function%s and %u file%s", functions, plural(functions), files,
                               plural(files));
    if (functions || files)
        return g_strdup_printf("%u %s%s", functions + files, files ? "file" : "function",
                               plural(functions + files));
    return NULL;
}

static void add_notes(Report *report, const PgoCheck *check)
{
    if (check->stale_notes)
        report_note(report,
                    "%u of the sender's `.gcno` files were ignored: they are from another build "
                    "than the counts beside them.",
                    check->stale_notes);
    if (check->untrained)
        report_note(report,
                    "The training never loaded %u object%s, for which GCC will warn that there is "
                    "no profile. `-Wno-missing-profile` silences that.",
                    check->untrained, plural(check->untrained));
    if (check->spare_counts)
        report_note(report,
                    "No object of this build goes with %u of the `.gcda` files, so those were not "
                    "checked. Was everything compiled?",
                    check->spare_counts);
}

static bool wants_recording(const PgoCheck *check)
{
    bool wanted = check->unverified > 0;
    for (guint i = 0; i < check->misfits->len; i++)
        wanted = wanted || (!check->sender->manifest && !misfit_at(check, i)->repairable);
    return wanted;
}

static void ask_sender(Report *report, const PgoCheck *check, const PgoRequest *request)
{
    if (!wants_recording(check))
        return;
    report_heading(report, "Ask the sender");
    if (check->unverified)
        report_text(report,
                    "Without the sender's `.gcno` files, counts that GCC would silently put on the "
                    "wrong edges cannot be ruled out in %u function%s.",
                    check->unverified, plural(check->unverified));
    report_text(report, "This command, with the sender's own build and training, makes a folder "
                        "that settles it. The folder holds no source and no machine code.");
    g_autofree char *build = shell_quote(request->build ? request->build : "BUILD COMMAND");
    report_verbatim(report, "whyslower pgo record --build %s --train 'TRAINING COMMAND' -o profile",
                    build);
}

static void suggest_repair(Report *report, const PgoCheck *check, const PgoRequest *request)
{
    g_autofree char *repairable = count_misfits(check, COUNT_REPAIRABLE);
    if (!repairable)
        return;
    g_autofree char *profile = shell_quote(request->profile);
    g_autofree char *own = shell_quote(request->build ? request->build : request->notes);
    report_heading(report, "Repair");
    report_text(report, "This writes a copy of the profile with %s mended:", repairable);
    report_verbatim(report, "whyslower pgo repair --profile %s --%s %s -o repaired", profile,
                    request->build ? "build" : "notes", own);
}

/* The one function or file that misfits, or how many do. */
static char *name_misfits(const PgoCheck *check)
{
    const Misfit *first = misfit_at(check, 0);
    for (guint i = 1; i < check->misfits->len; i++)
        if (misfit_at(check, i)->function != first->function ||
            misfit_at(check, i)->object != first->object)
            return count_misfits(check, COUNT_ALL);
    g_autofree char *name =
        first->function ? misfit_function(first) : g_strdup(first->object->notes->name);
    return g_strdup_printf("the %s `%s`", first->function ? "function" : "object", name);
}

static void answer_misfits(Report *report, const PgoCheck *check, const GPtrArray *differences,
                           const char *whole)
{
    MisfitCause cause = misfit_at(check, 0)->cause;
    bool alone = misfit_at(check, check->misfits->len - 1)->cause == cause;
    g_autofree char *wrong = name_misfits(check), *suspects = describe_suspects(check, differences);
    report_answer(report, TONE_BAD, "The profile does not fit %s%s %s.", wrong,
                  alone ? ":" : ", for several reasons. The first is that", misfit_gist(cause));
    report_text(report, "%s%sThis build has %s.", suspects ? suspects : "", suspects ? " " : "",
                whole);
}

void explain_pgo_check(Report *report, const PgoCheck *check, const PgoRequest *request)
{
    g_autoptr(GPtrArray) differences = pgo_differences(check);
    guint objects = check->receiver->notes->len;
    g_autofree char *whole = g_strdup_printf("%u function%s in %u object%s", check->functions,
                                             plural(check->functions), objects, plural(objects));
    if (check->misfits->len)
        answer_misfits(report, check, differences, whole);
    else if (check->unverified)
        report_answer(report, TONE_WARNING, "Nothing in the profile contradicts this build's %s.",
                      whole);
    else
        report_answer(report, TONE_GOOD, "The profile fits this build's %s.", whole);
    document_misfits(report, check);
    explain_causes(report, check, request->all, false);
    explain_pgo_differences(report, check, differences, request);
    suggest_repair(report, check, request);
    ask_sender(report, check, request);
    add_notes(report, check);
}

static bool uses_profile_folder(const PgoCheck *check)
{
    json_object *first = manifest_object(check->receiver->manifest, check->objects[0].notes->name);
    return !check->receiver->folder && json_get(first, "profile_name");
}

static void explain_use(Report *report, const PgoCheck *check, const PgoRequest *request)
{
    g_autofree char *output = shell_quote(request->output);
    g_autofree char *objects = shell_quote(request->notes ? request->notes : ".");
    if (uses_profile_folder(check)) {
        report_text(report, "Name that folder in the build's `-fprofile-use=`.");
        return;
    }
    report_text(report, "Put its files beside the objects, then compile with `-fprofile-use`:");
    report_verbatim(report, "cp -R %s/. %s", output, objects);
}

void explain_pgo_repair(Report *report, const PgoCheck *check, const PgoRequest *request)
{
    g_autofree char *mended = count_misfits(check, COUNT_REPAIRABLE);
    g_autofree char *left = count_misfits(check, COUNT_UNREPAIRABLE);
    if (!mended)
        report_answer(report, TONE_GOOD, "Nothing needed repair; `%s` holds a copy of the profile.",
                      request->output);
    else if (left)
        report_answer(report, TONE_WARNING, "Repaired %s in `%s`, but %s cannot be repaired.",
                      mended, request->output, left);
    else
        report_answer(report, TONE_GOOD, "Repaired %s in `%s`.", mended, request->output);
    json_set_text(report->document, "profile", request->output);
    document_misfits(report, check);
    explain_use(report, check, request);
    explain_causes(report, check, request->all, true);
    ask_sender(report, check, request);
    add_notes(report, check);
}

void explain_pgo_record(Report *report, const PgoSide *side, const PgoRequest *request)
{
    guint functions = 0, objects = side->counts->len;
    for (guint i = 0; i < objects; i++)
        functions += ((const GcovEntry *)side->counts->pdata[i])->file->functions->len;
    size_t files = json_length(json_get(side->manifest, "files"));
    report_answer(report, TONE_GOOD, "Recorded %u function%s in %u object%s to `%s`.", functions,
                  plural(functions), objects, plural(objects), request->output);
    json_set_text(report->document, "profile", request->output);
    report_text(report,
                "Send that folder. It holds counts, function names, line numbers and paths, and in "
                "`%s` the compiler, its flags (`-D` values too) and the hashes of %zu source and "
                "header file%s. It holds no source and no machine code. The receiver runs:",
                MANIFEST_NAME, files, plural((double)files));
    g_autofree char *name = g_path_get_basename(request->output);
    g_autofree char *profile = shell_quote(name), *build = shell_quote(request->build);
    report_verbatim(report, "whyslower pgo check --profile %s --build %s", profile, build);
}
