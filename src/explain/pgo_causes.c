#include "explain/pgo_causes.h"

#include "pgo/flow.h"

#define OTHER_EDGES                                                                              \
    "The control flow is the same, but the two builds put their counters on different edges of " \
    "it, and no checksum covers that choice. It follows GCC's guesses about branches, which a "  \
    "header can change: glibc 2.34 marking `fopen` as `malloc` is enough."
#define REPAIR_EDGES                                                                             \
    "`whyslower pgo repair` moves the counts to the right edges, with nothing lost. Do not use " \
    "`-fprofile-correction`, which only hides the error."
#define SAME_PLACE \
    "With the sender's `.gcno` files, `whyslower pgo repair` rewrites the profile to match."

static const MisfitWords words[MISFIT_CAUSES] = {
    [MISFIT_OTHER_GCC] = {"version", "Another version of GCC",
                          "GCC reads only profiles of its own major and minor version. It warns "
                          "once, then compiles as if there were no profile.",
                          "Build with the sender's version of GCC, or have the sender train with "
                          "yours."},
    [MISFIT_EDGES_REFUSED] = {"other-edges", "Other edges were counted, and GCC refuses",
                              OTHER_EDGES " Read this way the counts are impossible, so GCC says "
                                          "\"corrupted profile info\".",
                              REPAIR_EDGES},
    [MISFIT_EDGES_SILENT] = {"other-edges", "Other edges were counted, and GCC would not notice",
                             OTHER_EDGES " GCC would say nothing, and optimise for counts that are "
                                         "on the wrong edges.",
                             REPAIR_EDGES},
    [MISFIT_IMPOSSIBLE_FLOW] =
        {"inconsistent", "The counts are impossible for this build",
         "Every checksum agrees, yet an edge comes out negative, so GCC says \"corrupted profile "
         "info\". Three causes remain: (1) other headers or flags made the sender's GCC count "
         "other edges of the same graph, which can be repaired; (2) threads raced on counters "
         "built without `-fprofile-update=atomic`; (3) counts of an older build or of a run cut "
         "short were merged in.",
         "The sender's `.gcno` files tell these apart; `whyslower pgo record` makes them, and "
         "rules out (2) and (3). Do not use `-fprofile-correction`, which only hides the error."},
    [MISFIT_DAMAGED_COUNTS] =
        {"inconsistent", "The counts were damaged in training",
         "They are impossible even for the build that made them, so GCC says \"corrupted profile "
         "info\". Threads raced on the counters, or stale runs were merged in.",
         "The sender should delete the `.gcda` files and train again with "
         "`-fprofile-update=atomic`, as `whyslower pgo record` does."},
    [MISFIT_CHANGED_FLOW] =
        {"changed-flow", "The control flow differs",
         "GCC says that the \"number of counters\" or the control flow does not match. The source "
         "differs, or a flag that acts before profiling does (`-O0`, `-Os`, `-Ofast`, "
         "`-fno-builtin`, `_FORTIFY_SOURCE`), or an inline function in a header.",
         "Build with the sender's source, flags and headers, or train again. No repair is "
         "possible."},
    [MISFIT_FILE_RENAMED] = {"missing", "The object has another name",
                             "GCC looks for counts under the object's name. It warns that the "
                             "file is not found, then compiles without a profile.",
                             "Give the object the sender's name; renaming the `.gcda` file alone "
                             "loses its static functions. " SAME_PLACE},
    [MISFIT_FILE_MISPLACED] =
        {"missing", "GCC looks for the file under another name",
         "With `-fprofile-use=DIR`, GCC names each file after its object's whole path, with `#` "
         "for `/`. It warns that the file is not found, then compiles without a profile.",
         "Put each `.gcda` file beside its object, under the object's name, and use "
         "`-fprofile-use` without a folder. `whyslower pgo repair` writes the right names."},
    [MISFIT_NO_FILE] = {"missing", "There are no counts for the object",
                        "The training never loaded it, or its `.gcda` file was not sent. GCC "
                        "warns that the file is not found, then compiles without a profile.",
                        "Ask for the file, or for a training that uses this code. If the program "
                        "does not link it, nothing is lost."},
    [MISFIT_STATIC_RENAMED] =
        {"missing", "A static function is known by another number",
         "GCC numbers a static function by the paths of its source and its object, as the command "
         "line spells them. It warns that the function's profile is not found.",
         "Spell both paths as the sender did. " SAME_PLACE},
    [MISFIT_NO_FUNCTION] =
        {"missing", "The function is not in the profile",
         "The sender's source, macros or headers lack it, or it was inlined everywhere under "
         "other flags. GCC warns that the function's profile is not found.",
         "Build with the sender's source and flags, or train again."},
    [MISFIT_PATH_RESPELLED] =
        {"moved-source", "The source's path is spelled differently",
         "Only the checksum of line, path and name differs. GCC says \"source locations have "
         "changed\".",
         "Give GCC the path that the sender gave it: `a.c`, `./a.c` and `/src/a.c` all "
         "differ. " SAME_PLACE},
    [MISFIT_LINES_SHIFTED] = {"moved-source", "The function starts on another line",
                              "Lines were added or removed above it, while its control flow is "
                              "the same. GCC says \"source locations have changed\".",
                              "Build the sender's revision of the source. " SAME_PLACE},
    [MISFIT_SOURCE_MOVED] = {"moved-source", "The source's path or the function's line differs",
                             "GCC says \"source locations have changed\". Your notes hold a "
                             "rewritten path, so they do not show which of the two it is.",
                             "Build the sender's revision, with the path spelled as the sender "
                             "did. " SAME_PLACE},
};

const MisfitWords *misfit_words(MisfitCause cause)
{
    return &words[cause];
}

const char *misfit_gist(MisfitCause cause)
{
    static const char *const gists[MISFIT_CAUSES] = {
        [MISFIT_OTHER_GCC] = "it is from another version of GCC",
        [MISFIT_EDGES_REFUSED] = "the counts are sound, but the sender's GCC counted other edges "
                                 "of the same control flow, so yours calls them corrupted",
        [MISFIT_EDGES_SILENT] = "the sender's GCC counted other edges of the same control flow, "
                                "so yours would silently misread the counts",
        [MISFIT_IMPOSSIBLE_FLOW] = "either the sender's GCC counted other edges of the same "
                                   "control flow, or the counts were damaged in training",
        [MISFIT_DAMAGED_COUNTS] = "racing threads or stale runs damaged the counts in training",
        [MISFIT_CHANGED_FLOW] = "the sender compiled another control flow",
        [MISFIT_FILE_RENAMED] = "the sender's object had another name",
        [MISFIT_FILE_MISPLACED] = "GCC looks for the counts under another name",
        [MISFIT_NO_FILE] = "no such file was sent",
        [MISFIT_STATIC_RENAMED] = "GCC knows static functions by paths, which the sender spelled "
                                  "differently",
        [MISFIT_NO_FUNCTION] = "the sender's build had no such function",
        [MISFIT_PATH_RESPELLED] = "the sender spelled the source's path differently",
        [MISFIT_LINES_SHIFTED] = "lines have shifted in the source",
        [MISFIT_SOURCE_MOVED] = "the source has another path, or its lines have shifted",
    };
    return gists[cause];
}

static char *flow_evidence(const Misfit *misfit)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "edge %u-%u reads %" G_GINT64_FORMAT, misfit->arc.from, misfit->arc.to,
                    misfit->count);
    if (misfit->repairable)
        g_string_append_printf(text, " but ran %" G_GINT64_FORMAT " time%s", misfit->truth,
                               plural((double)misfit->truth));
    return g_string_free(text, false);
}

static char *counter_evidence(const Misfit *misfit)
{
    const Counters *counters = gcov_counters(misfit->counted, GCOV_TAG_ARC_COUNTERS);
    guint32 sent = counters ? counters->count : 0, own = flow_counted_arcs(misfit->function);
    if (sent == own)
        return g_strdup("as many counters, on another graph");
    return g_strdup_printf("%u counter%s sent, %u here", sent, plural(sent), own);
}

static char *place_evidence(const Misfit *misfit)
{
    const GcovFunction *own = misfit->function, *sent = misfit->original;
    if (misfit->cause == MISFIT_LINES_SHIFTED)
        return g_strdup_printf("line %u was line %u", own->line,
                               sent ? sent->line
                                    : gcov_line_behind(own, misfit->counted->line_checksum));
    if (sent && !g_str_equal(sent->source, own->source))
        return g_strdup_printf("%s was %s", own->source, sent->source);
    if (misfit->cause == MISFIT_STATIC_RENAMED && misfit->counted)
        return g_strdup("the object's path differs");
    return g_strdup_printf("here at %s:%u", own->source, own->line);
}

char *misfit_evidence(const Misfit *misfit)
{
    const PgoObject *object = misfit->object;
    guint functions = object->notes->file->functions->len;
    switch (misfit->cause) {
    case MISFIT_OTHER_GCC:
        return g_strdup_printf("from GCC %s; here GCC %s", gcov_version(object->counts->file).text,
                               gcov_version(object->notes->file).text);
    case MISFIT_EDGES_REFUSED:
    case MISFIT_EDGES_SILENT:
    case MISFIT_IMPOSSIBLE_FLOW:
    case MISFIT_DAMAGED_COUNTS:
        return flow_evidence(misfit);
    case MISFIT_CHANGED_FLOW:
        return counter_evidence(misfit);
    case MISFIT_FILE_RENAMED:
    case MISFIT_FILE_MISPLACED:
        return misfit->looked_at ? g_strdup_printf("GCC looks for %s", misfit->looked_at)
                                 : g_strdup_printf("sent as %s", object->counts->stored_name);
    case MISFIT_NO_FILE:
        return g_strdup_printf("%u function%s", functions, plural(functions));
    default:
        return place_evidence(misfit);
    }
}
