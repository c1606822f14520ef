#include "run/command.h"

static void close_launcher(void *launcher)
{
    launcher_close(launcher);
}

static GPrivate thread_launcher = G_PRIVATE_INIT(close_launcher);

bool command_try(const Launch *launch, LaunchResult *result, GError **error)
{
    Launcher *launcher = g_private_get(&thread_launcher);
    if (!launcher)
        g_private_set(&thread_launcher, launcher = launcher_open(error));
    return launcher && launcher_run(launcher, launch, result, error);
}

bool command_run(const Launch *launch, GError **error)
{
    g_auto(LaunchResult) result = {0};
    if (!command_try(launch, &result, error))
        return false;
    if (launch_result_check(&result, error))
        return true;
    g_autofree char *words = g_strjoinv(" ", (char **)launch->argv);
    g_prefix_error(error, "`%s` ", words);
    return false;
}

static OutputMode output_mode(const char *output)
{
    if (!output || g_str_equal(output, "null"))
        return OUTPUT_NULL;
    if (g_str_equal(output, "pipe"))
        return OUTPUT_PIPE;
    return g_str_equal(output, "inherit") ? OUTPUT_INHERIT : OUTPUT_FILE;
}

Launch launch_for_subject(const Subject *subject)
{
    const Recipe *recipe = subject->recipe;
    return (Launch){
        .argv = subject->argv,
        .env = recipe->env,
        .directory = subject->directory,
        .input = recipe->input,
        .output = output_mode(recipe->output),
        .output_path = recipe->output,
        .timeout_s = recipe->timeout_s,
    };
}
