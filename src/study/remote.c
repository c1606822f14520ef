#include "study/remote.h"

#include "base/interrupt.h"
#include "study/far_side.h"
#include <fcntl.h>

typedef struct {
    Sampler interface;
    Via *via;
    Sampler *real;
    FarPlace place;
    GHashTable *far_sides; /* by the Subject here */
    double sending_s;
} Remote;

static Subject *far_side(Remote *remote, Subject *subject, GError **error)
{
    Subject *far = g_hash_table_lookup(remote->far_sides, subject);
    if (far)
        return far;
    double start_s = awake_seconds();
    far = far_side_new(&remote->place, subject, error);
    remote->sending_s += awake_seconds() - start_s;
    if (far)
        g_hash_table_insert(remote->far_sides, subject_ref(subject), far);
    return far;
}

/* Says where a failure happened, but names no host: the message may be saved. Always false. */
static bool locate_failure(const Remote *remote, Subject *subject, GError **error)
{
    if (!error || error_is_interrupt(*error))
        return false;
    g_autoptr(GError) cause = g_steal_pointer(error);
    if (via_is_lost(remote->via))
        return interrupt_check(error) && fail(error, "the connection of --via was lost");
    bool few_files = !remote->place.in_place && !subject->recipe->build &&
                     g_hash_table_contains(remote->far_sides, subject);
    g_set_error(
        error, cause->domain, cause->code, "at the far end, %s%s", cause->message,
        few_files ? "\nOnly files that the commands name were sent; --send PATH adds others." : "");
    return false;
}

/* What setups do to a folder that we cannot see is unknown, so any that differ may collide. */
static bool shares_setup(const Remote *remote, const Subject *subject, const Conditions *conditions)
{
    bool shares = subject->recipe->shares_setup;
    for (guint i = 0; !remote->place.in_place && i < conditions->side_count; i++)
        shares |= subjects_differ_in_setup(subject, conditions->sides[i]);
    return shares;
}

static bool run(Sampler *self, Subject *subject, const Conditions *conditions, LaunchResult *result,
                GError **error)
{
    Remote *remote = (Remote *)self;
    if (conditions->runner)
        return fail(error, "runs cannot be profiled or traced through --via");
    g_autofree Subject **sides = g_new(Subject *, conditions->side_count + 1);
    for (guint i = 0; i < conditions->side_count; i++)
        if (!(sides[i] = far_side(remote, conditions->sides[i], error)))
            return locate_failure(remote, subject, error);
    Conditions there = *conditions;
    there.sides = sides;
    Subject *far = far_side(remote, subject, error);
    if (far)
        far->recipe->shares_setup = shares_setup(remote, subject, conditions);
    return (far && remote->real->run(remote->real, far, &there, result, error)) ||
           locate_failure(remote, subject, error);
}

static bool run_hook(Sampler *self, Subject *subject, const char *command, GError **error)
{
    Remote *remote = (Remote *)self;
    if (!command)
        return true;
    Subject *far = far_side(remote, subject, error);
    if (far && command == subject->recipe->setup)
        command = far->recipe->setup;
    else if (far && command == subject->recipe->cleanup)
        command = far->recipe->cleanup;
    return (far && remote->real->run_hook(remote->real, far, command, error)) ||
           locate_failure(remote, subject, error);
}

/* The paths that the far end saw mean other files here. */
static char *const *code_files(G_GNUC_UNUSED Sampler *self, G_GNUC_UNUSED Subject *subject)
{
    return NULL;
}

/* Like building, sending does not count against --max-time. */
static double now_s(Sampler *self)
{
    return awake_seconds() - ((Remote *)self)->sending_s;
}

static void remote_free(Sampler *self)
{
    Remote *remote = (Remote *)self;
    sampler_free(remote->real);
    courier_free(remote->place.courier);
    via_close(remote->via);
    g_hash_table_unref(remote->far_sides);
    g_free(remote->place.here);
    g_free(remote);
}

Sampler *sampler_new_remote(const char *via_command, char *const *extras, double patience_s,
                            GError **error)
{
    Via *via = via_open(via_command, patience_s, error);
    if (!via)
        return NULL;
    Launcher *launcher = launcher_adopt(fcntl(via->to_fd, F_DUPFD_CLOEXEC, 0),
                                        fcntl(via->from_fd, F_DUPFD_CLOEXEC, 0));
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){
        .interface = {run, run_hook, code_files, now_s, remote_free},
        .via = via,
        .real = sampler_new_real(launcher),
        .place = {.courier = courier_new(via), .extras = extras, .here = g_get_current_dir()},
        .far_sides = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)subject_unref,
                                           (GDestroyNotify)subject_unref),
    };
    remote->place.in_place =
        !*extras && courier_compare(remote->place.courier, remote->place.here) == FAR_SAME;
    return &remote->interface;
}

json_object *remote_describe(const Sampler *remote)
{
    const Via *via = ((const Remote *)remote)->via;
    json_object *machine = json_object_new_object();
    json_set_text(machine, "architecture", via->architecture);
    json_set_text(machine, "kernel", via->kernel);
    json_set_text(machine, "cpu", via->cpu);
    json_set_integer(machine, "cpus", via->cpus);
    json_set_bool(machine, "remote", true);
    return machine;
}
