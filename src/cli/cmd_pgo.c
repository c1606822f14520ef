#include "cli/command.h"
#include "explain/pgo.h"
#include "pgo/repair.h"
#include "pgo/save.h"
#include "study/pgo.h"

static const OptionGroup fit_options = {
    "Profile and build",
    (const Option[]){
        {"profile", 0, OPTION_PATH, "DIR",
         "The sender's .gcda files, with their .gcno files and manifest if those were sent"},
        {"notes", 0, OPTION_PATH, "DIR",
         "Your .gcno files, from compiling with -fprofile-generate -ftest-coverage"},
        {"build", 0, OPTION_TEXT, "CMD",
         "Make your notes by running this full build here, with instrumentation added"},
        {"all", 0, OPTION_FLAG, NULL, "List every function and difference, not only the first"},
        {0}}};

static const OptionGroup record_options = {
    "Build and training",
    (const Option[]){{"build", 0, OPTION_TEXT, "CMD",
                      "A full build, run here with instrumentation added to each call of GCC"},
                     {"train", 0, OPTION_TEXT, "CMD", "Runs the program on typical work"},
                     {0}}};

static const OptionGroup recorded_options = {
    "Result",
    (const Option[]){{"output", 'o', OPTION_PATH, "DIR", "A new folder for the profile", "profile"},
                     {0}}};

static const OptionGroup repaired_options = {
    "Result", (const Option[]){{"output", 'o', OPTION_PATH, "DIR",
                                "A new folder for the repaired profile", "repaired"},
                               {0}}};

static PgoRequest read_request(const Invocation *invocation)
{
    const Arguments *arguments = invocation->arguments;
    return (PgoRequest){.profile = arguments_text(arguments, "profile"),
                        .notes = arguments_text(arguments, "notes"),
                        .build = arguments_text(arguments, "build"),
                        .output = arguments_text(arguments, "output"),
                        .all = arguments_given(arguments, "all")};
}

typedef bool CheckUser(Report *report, const PgoCheck *check, const PgoRequest *request,
                       GError **error);

static bool with_check(Invocation *invocation, CheckUser *use, GError **error)
{
    PgoRequest request = read_request(invocation);
    if (!request.profile)
        return fail_usage(error, "name the folder of .gcda files with --profile DIR");
    if (!request.notes == !request.build)
        return fail_usage(error, "describe your build with either --notes DIR or --build CMD");
    if (request.output && !pgo_check_destination(request.output, error))
        return false;
    g_autoptr(PgoSide) sender = pgo_sender_load(request.profile, error);
    if (!sender)
        return false;
    g_autoptr(PgoSide) receiver = request.build
                                      ? pgo_build_notes(request.build, request.profile, error)
                                      : pgo_receiver_load(request.notes, request.profile, error);
    g_autoptr(PgoCheck) check = receiver ? pgo_check(sender, receiver, error) : NULL;
    return check && use(invocation->report, check, &request, error);
}

static bool show(Report *report, const PgoCheck *check, const PgoRequest *request,
                 G_GNUC_UNUSED GError **error)
{
    explain_pgo_check(report, check, request);
    return true;
}

static bool repair(Report *report, const PgoCheck *check, const PgoRequest *request, GError **error)
{
    bool repairable = false;
    for (guint i = 0; i < check->misfits->len; i++)
        repairable = repairable || g_array_index(check->misfits, Misfit, i).repairable;
    if (!repairable && (check->misfits->len || check->unverified)) {
        explain_pgo_check(report, check, request);
        return fail(error, "nothing was written: %s",
                    check->unverified ? "a repair needs the .gcno files of the sender's build"
                                      : "none of these causes can be repaired");
    }
    g_autoptr(PgoSide) repaired = pgo_repair(check);
    if (!pgo_side_save(repaired, request->output, error))
        return false;
    explain_pgo_repair(report, check, request);
    return true;
}

static bool run_check(Invocation *invocation, GError **error)
{
    return with_check(invocation, show, error);
}

static bool run_repair(Invocation *invocation, GError **error)
{
    return with_check(invocation, repair, error);
}

static bool run_record(Invocation *invocation, GError **error)
{
    PgoRequest request = read_request(invocation);
    const char *train = arguments_text(invocation->arguments, "train");
    if (!request.build || !train)
        return fail_usage(error, "give both --build CMD and --train CMD");
    if (!pgo_check_destination(request.output, error))
        return false;
    g_autoptr(PgoSide) side = pgo_record(request.build, train, error);
    if (!side || !pgo_side_save(side, request.output, error))
        return false;
    explain_pgo_record(invocation->report, side, &request);
    return true;
}

const Command command_pgo_check = {
    .name = "pgo check",
    .operands = "",
    .summary = "Why a GCC profile does not fit this build",
    .description =
        "Compares the .gcda files that someone sent with the .gcno files of your build, and names "
        "the cause and the remedy for each function that does not fit. That includes counts that "
        "GCC would silently put on the wrong edges. Reads the files of GCC 11 to 15; with --notes "
        "it needs neither source nor compiler.",
    .examples = "whyslower pgo check --profile sent --notes build\n"
                "whyslower pgo check --profile sent --build 'make -B'",
    .groups = {&fit_options},
    .run = run_check,
};

const Command command_pgo_record = {
    .name = "pgo record",
    .operands = "",
    .summary = "Make a GCC profile that can be checked and repaired elsewhere",
    .description =
        "Builds with atomic counters, trains, and saves the counts with their notes and a manifest "
        "of the compiler, its expanded flags and the hash of every header and source. The build "
        "runs in the current folder, which gets its programs, objects and profiles back "
        "afterwards.",
    .examples = "whyslower pgo record --build 'make -B' --train './program input.txt' -o profile",
    .groups = {&record_options, &recorded_options},
    .run = run_record,
};

const Command command_pgo_repair = {
    .name = "pgo repair",
    .operands = "",
    .summary = "Rewrite a GCC profile so that it fits this build",
    .description =
        "Where a function's graph is the same in both builds, solves the flow with the sender's "
        ".gcno files and writes the counts for the edges, paths and lines of your build. The "
        "original is never changed.",
    .examples = "whyslower pgo repair --profile sent --notes build -o repaired",
    .groups = {&fit_options, &repaired_options},
    .run = run_repair,
};
