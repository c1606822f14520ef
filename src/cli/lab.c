/* Where a command measures: here, on another machine, on each of several, or spread over them. */
#include "base/interrupt.h"
#include "cli/machines.h"
#include "explain/machines.h"
#include "measure/jobs.h"
#include "measure/lockstep.h"
#include "measure/machine.h"
#include "run/via.h"
#include "study/remote.h"

enum { MAX_JOBS = 128 };

/* A cluster with fewer free places than --jobs would never grant the last while we hold the first.
 */
static const double further_job_patience_s = 20;

const OptionGroup remote_options = {
    "Other machines",
    (const Option[]){
        {"via", 0, OPTION_TEXT, "CMD",
         "Measure through a command that carries standard input and output, such as 'ssh HOST', "
         "'srun -C zen4' or 'docker exec -i NAME'. Repeat it for a verdict on each machine",
         .repeats = true},
        {"send", 0, OPTION_PATH, "PATH",
         "With --via, also copy this file or folder; files that the commands name go by themselves",
         .repeats = true},
        {"jobs", 0, OPTION_INTEGER, "N",
         "Spread the comparisons of a suite or a search over N connections, taking each --via in "
         "turn",
         NULL, 1, MAX_JOBS},
        {0},
    },
};

/* A search keeps one journal and has one answer, so it cannot run on each machine in turn. */
static bool check_spreading(const char *command, guint vias, guint jobs, GError **error)
{
    bool searches = g_str_equal(command, "bisect") || g_str_equal(command, "factors");
    if (jobs > 1 && !searches && !g_str_equal(command, "suite"))
        return fail_usage(error, "only suite, bisect and factors have comparisons to spread over "
                                 "--jobs; without it, each --via gets a verdict of its own");
    if (vias > 1 && !jobs && searches)
        return fail_usage(error,
                          "add --jobs %u to spread the search over these machines, or search "
                          "on one at a time",
                          vias);
    if (jobs && jobs < vias)
        return fail_usage(error, "--jobs %u would leave some of the %u --via unused", jobs, vias);
    return true;
}

static bool check_options(const Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    guint vias = g_strv_length(arguments_list(arguments, "via"));
    guint jobs = (guint)arguments_number(arguments, "jobs");
    if (!vias && jobs > 1)
        return fail_usage(error,
                          "--jobs needs --via, since comparisons on one machine disturb each "
                          "other: try --via srun, or one --via for each host");
    if (!vias && arguments_given(arguments, "send"))
        return fail_usage(error, "--send needs --via");
    if (vias && invocation->lab.policy.lockstep)
        return fail_usage(error, "--lockstep works on this machine only, so not with --via");
    for (char **path = arguments_list(arguments, "send"); *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return fail(error, "--send: there is no file or folder '%s'", *path);
    return check_spreading(invocation->command->name, vias, jobs, error);
}

static Sampler *open_remote(Invocation *invocation, const char *via, double patience_s,
                            GError **error)
{
    char **extras = arguments_list(invocation->arguments, "send");
    return sampler_new_remote(via, extras, patience_s, error);
}

static bool open_members(Invocation *invocation, guint jobs, GPtrArray *members, GError **error)
{
    char **vias = arguments_list(invocation->arguments, "via");
    guint count = g_strv_length(vias);
    g_autofree bool *full = g_new0(bool, count);
    for (guint i = 0; i < jobs; i++) {
        if (full[i % count])
            continue;
        g_autoptr(GError) failure = NULL;
        Sampler *member =
            open_remote(invocation, vias[i % count], i ? further_job_patience_s : 0, &failure);
        if (member) {
            g_ptr_array_add(members, member);
        } else if (!(full[i % count] = g_error_matches(failure, VIA_TOO_SLOW, WS_ERROR_FAILED))) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}

static Sampler *open_pool(Invocation *invocation, guint jobs, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)sampler_free);
    if (!open_members(invocation, jobs, members, error))
        return NULL;
    if (members->len < jobs)
        report_note(invocation->report,
                    "Only %u of the %u connections of `--jobs` came up within %.0f s each.",
                    members->len, jobs, further_job_patience_s);
    for (guint i = 0; i < members->len; i++)
        document_add_machine(invocation->report, remote_describe(members->pdata[i]));
    g_ptr_array_set_free_func(members, NULL);
    return sampler_new_pool((Sampler *const *)members->pdata, members->len, invocation->lab.rng);
}

static Sampler *open_single(Invocation *invocation, const char *via, GError **error)
{
    Sampler *sampler = open_remote(invocation, via, 0, error);
    if (sampler)
        document_add_machine(invocation->report, remote_describe(sampler));
    return sampler;
}

static Sampler *open_local(Invocation *invocation, GError **error)
{
    Launcher *launcher = launcher_open(error);
    if (!launcher)
        return NULL;
    json_object_object_add(invocation->report->document, "machine", machine_describe());
    Sampler *sampler = sampler_new_real(launcher);
    return invocation->lab.policy.lockstep ? sampler_new_lockstep(sampler) : sampler;
}

const Lab *invocation_lab(Invocation *invocation, GError **error)
{
    json_set_integer(invocation->report->document, "seed", invocation->seed);
    if (invocation->lab.sampler)
        return &invocation->lab;
    const char *via = arguments_list(invocation->arguments, "via")[0];
    guint jobs = (guint)arguments_number(invocation->arguments, "jobs");
    invocation->lab.sampler = !via       ? open_local(invocation, error)
                              : jobs > 1 ? open_pool(invocation, jobs, error)
                                         : open_single(invocation, via, error);
    return invocation->lab.sampler ? &invocation->lab : NULL;
}

static bool run_on_machine(Invocation *invocation, const char *via, guint index, GError **error)
{
    Sampler *sampler = invocation->lab.sampler = open_remote(invocation, via, 0, error);
    explain_machine_begin(invocation->report, index, sampler ? remote_describe(sampler) : NULL);
    bool answered = sampler && invocation->command->run(invocation, error);
    explain_machine_end(invocation->report, index, answered);
    g_clear_pointer(&invocation->lab.sampler, sampler_free);
    invocation_flush(invocation);
    return answered;
}

/* In turn, as two of them may be containers on one machine. One that fails does not stop the rest.
 */
static bool run_on_each(Invocation *invocation, char **vias, GError **error)
{
    g_autoptr(GString) failures = g_string_new(NULL);
    invocation->lab.policy.alpha /= g_strv_length(vias); /* it holds for all of them together */
    for (guint i = 0; vias[i] && !interrupt_requested(); i++) {
        g_autoptr(GError) failure = NULL;
        if (run_on_machine(invocation, vias[i], i, &failure) || error_is_interrupt(failure))
            continue;
        if (g_error_matches(failure, WS_ERROR, WS_ERROR_USAGE))
            return fail_usage(error, "%s", failure->message);
        g_string_append_printf(failures, "%smachine %u: %s", failures->len ? "\n" : "", i + 1,
                               failure->message);
    }
    explain_machines(invocation->report);
    return !failures->len || fail(error, "%s", failures->str);
}

bool invocation_on_each_machine(Invocation *invocation, GError **error)
{
    char **vias = arguments_list(invocation->arguments, "via");
    if (!check_options(invocation, error))
        return false;
    if (g_strv_length(vias) < 2 || arguments_given(invocation->arguments, "jobs"))
        return invocation->command->run(invocation, error);
    return run_on_each(invocation, vias, error);
}
