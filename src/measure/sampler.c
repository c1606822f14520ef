#include "measure/sampler.h"

#include "base/interrupt.h"
#include "measure/placer.h"
#include "run/command.h"

typedef struct {
    Sampler interface;
    Launcher *launcher;
    Placer *placer;
    Subject *set_up; /* whose --setup ran last */
} RealSampler;

void sampler_free(Sampler *sampler)
{
    if (sampler)
        sampler->free(sampler);
}

static bool blame(const Subject *subject, const char *command, bool ran, GError **error)
{
    const Recipe *recipe = subject->recipe;
    const char *joint = ran ? " " : ": ";
    if (error && error_is_interrupt(*error))
        return false;
    if (command == recipe_command(recipe))
        g_prefix_error(error, "%s (`%s`)%s", subject->label, command, joint);
    else
        g_prefix_error(error, "the %s command of %s (`%s`)%s",
                       command == recipe->setup     ? "--setup"
                       : command == recipe->prepare ? "--prepare"
                       : command == recipe->cleanup ? "--cleanup"
                                                    : "--conclude",
                       subject->label, command, joint);
    return false;
}

/* What a hook leaves running, such as a server, stays until the Sampler goes. */
static bool run_hook(Sampler *self, Subject *subject, const char *command, GError **error)
{
    RealSampler *sampler = (RealSampler *)self;
    if (!command)
        return true;
    g_auto(GStrv) argv = recipe_shell_argv(subject->recipe, command, error);
    if (!argv)
        return false;
    if (command == subject->recipe->setup) {
        subject_unref(sampler->set_up);
        sampler->set_up = subject_ref(subject);
    }
    Launch launch = {
        .argv = argv,
        .env = subject->recipe->env,
        .directory = subject->directory,
        .output =
            launch_for_subject(subject).output == OUTPUT_INHERIT ? OUTPUT_INHERIT : OUTPUT_NULL,
        .keep_leftovers = true,
        .despite_interrupt = command == subject->recipe->cleanup,
    };
    g_auto(LaunchResult) result = {0};
    if (!launcher_run(sampler->launcher, &launch, &result, error))
        return blame(subject, command, false, error);
    return launch_result_check(&result, error) || blame(subject, command, true, error);
}

static bool take_over_setup(RealSampler *sampler, Subject *subject, GError **error)
{
    Subject *previous = sampler->set_up;
    if (!subject->recipe->shares_setup || !previous ||
        g_strcmp0(previous->recipe->setup, subject->recipe->setup) == 0)
        return true;
    return run_hook(&sampler->interface, previous, previous->recipe->cleanup, error) &&
           run_hook(&sampler->interface, subject, subject->recipe->setup, error);
}

static bool run_command(RealSampler *sampler, Subject *subject, const Conditions *conditions,
                        LaunchResult *result, GError **error)
{
    Launch launch = launch_for_subject(subject);
    launch.offset_seed = conditions->offset_seed;
    launch.list_code = !placer_files(sampler->placer, subject);
    if (conditions->capture) {
        launch.output = OUTPUT_CAPTURE;
        launch.capture_channel = true;
        launch.start_will_do = conditions->start_will_do;
    }
    const char *command = recipe_command(subject->recipe);
    if (conditions->runner ? !conditions->runner(sampler->launcher, subject, &launch, result,
                                                 conditions->runner_data, error)
                           : !launcher_run(sampler->launcher, &launch, result, error))
        return blame(subject, command, false, error);
    placer_record_run(sampler->placer, subject, result);
    if (result->timed_out) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "timed out after %g s", launch.timeout_s);
        return blame(subject, command, true, error);
    }
    return subject->recipe->ignore_failure || launch_result_check(result, error) ||
           blame(subject, command, true, error);
}

/* Placing comes before --prepare, which may be there to empty the very caches that it fills. */
static bool run(Sampler *self, Subject *subject, const Conditions *conditions, LaunchResult *result,
                GError **error)
{
    RealSampler *sampler = (RealSampler *)self;
    Placement placement;
    if (!take_over_setup(sampler, subject, error) ||
        !placer_place(sampler->placer, sampler->launcher, subject, conditions, &placement, error) ||
        !run_hook(self, subject, subject->recipe->prepare, error) ||
        !run_command(sampler, subject, conditions, result, error))
        return false;
    result->placement_s = placement.cost_s;
    result->observation.stale_placement = placement.stale;
    return run_hook(self, subject, subject->recipe->conclude, error);
}

static char *const *code_files(Sampler *self, Subject *subject)
{
    return placer_files(((RealSampler *)self)->placer, subject);
}

static double now_s(G_GNUC_UNUSED Sampler *self)
{
    return awake_seconds();
}

static void real_sampler_free(Sampler *self)
{
    RealSampler *sampler = (RealSampler *)self;
    launcher_close(sampler->launcher);
    placer_free(sampler->placer);
    subject_unref(sampler->set_up);
    g_free(sampler);
}

Sampler *sampler_new_real(Launcher *launcher)
{
    RealSampler *sampler = g_new(RealSampler, 1);
    *sampler = (RealSampler){
        .interface = {run, run_hook, code_files, now_s, real_sampler_free},
        .launcher = launcher,
        .placer = placer_new(),
    };
    return &sampler->interface;
}
