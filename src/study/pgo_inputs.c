#include "study/pgo_inputs.h"

#include "base/interrupt.h"
#include "build/inputs.h"
#include "run/launcher.h"

typedef struct {
    GArray *inputs;
    gint next;
} Queue;

static void inputs_clear(void *data)
{
    CompileInputs *inputs = data;
    g_clear_pointer(&inputs->jobs, g_ptr_array_unref);
    g_clear_pointer(&inputs->files, g_ptr_array_unref);
}

/* Both outputs of `program arguments... last...`, or "" if it fails: a configure probe's source,
 * for one, is gone by now. */
static char *ask(Launcher *launcher, const CompileRecord *record, const char *redirection,
                 const char *program, GStrv arguments, const char *const *last)
{
    static char *const plain_english[] = {"LC_ALL=C", NULL};
    g_autofree char *script = g_strconcat("exec \"$0\" \"$@\" ", redirection, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c", script, program, NULL);
    g_strv_builder_addv(words, (const char **)arguments);
    g_strv_builder_addv(words, (const char **)last);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    Launch launch = {.argv = argv,
                     .env = plain_english,
                     .directory = record->directory,
                     .output = OUTPUT_CAPTURE};
    g_auto(LaunchResult) result = {0};
    bool ok = launcher_run(launcher, &launch, &result, NULL) && launch_result_check(&result, NULL);
    return g_strdup(ok ? result.output->str : "");
}

static GPtrArray *find_files(Launcher *launcher, const CompileRecord *record, const CompileJob *job)
{
    const char *const last[] = {"-E", "-quiet", "-M", "-MT", "x", job->source, NULL};
    g_autofree char *rule =
        job->source ? ask(launcher, record, "", job->program, job->arguments, last) : g_strdup("");
    GPtrArray *files = rule_prerequisites(rule);
    if (!files->len && job->source) /* a language without a preprocessor */
        g_ptr_array_add(files, g_strdup(job->source));
    return files;
}

static void find_inputs(Launcher *launcher, CompileInputs *inputs)
{
    const CompileRecord *record = inputs->record;
    const char *const last[] = {"-###", NULL};
    g_autofree char *text =
        ask(launcher, record, "2>&1", record->compiler, record->arguments, last);
    inputs->jobs = compile_jobs_parse(text);
    inputs->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < inputs->jobs->len; i++)
        g_ptr_array_add(inputs->files, find_files(launcher, record, inputs->jobs->pdata[i]));
}

/* Returns a GError or NULL. */
static void *work(void *data)
{
    Queue *queue = data;
    GError *error = NULL;
    g_autoptr(Launcher) launcher = launcher_open(&error);
    while (launcher && interrupt_check(&error)) {
        guint index = g_atomic_int_add(&queue->next, 1);
        if (index >= queue->inputs->len)
            break;
        find_inputs(launcher, &g_array_index(queue->inputs, CompileInputs, index));
    }
    return error;
}

GArray *pgo_inputs_find(const GPtrArray *records, GError **error)
{
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(CompileInputs));
    g_array_set_clear_func(inputs, inputs_clear);
    for (guint i = 0; i < records->len; i++) {
        CompileInputs next = {.record = records->pdata[i]};
        if (!next.record->is_clang)
            g_array_append_val(inputs, next);
    }
    Queue queue = {.inputs = inputs};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    while (threads->len < MIN(g_get_num_processors(), inputs->len))
        g_ptr_array_add(threads, g_thread_new("inputs", work, &queue));
    bool ok = true;
    for (guint i = 0; i < threads->len; i++) {
        GError *failure = g_thread_join(threads->pdata[i]);
        if (failure)
            g_propagate_error(ok ? error : NULL, failure);
        ok = ok && !failure;
    }
    return ok ? g_steal_pointer(&inputs) : NULL;
}
