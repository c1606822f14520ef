#include "study/logged_run.h"

#include "base/files.h"
#include "jit/recorder.h"
#include "profile/profiler.h"
#include "run/command.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAMPLE_PERIOD_S 0.00025

typedef struct {
    guint offset; /* the output up to here had come by then */
    guint64 time_ns;
} Arrival;

/* Reads standard output as it comes, which dates the iterations that carry no timestamp. */
typedef struct {
    TempDir *folder;
    char *path;
    int reader, writer; /* our own writer holds off the end of the file */
    GThread *thread;
    GString *text;
    GArray *arrivals;
} Tap;

static guint64 now_ns(void)
{
    return g_get_monotonic_time() * 1000;
}

static void *tap_drain(void *data)
{
    Tap *tap = data;
    char buffer[1 << 16];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(tap->reader, buffer, sizeof buffer))) > 0;) {
        if (tap->text->len > ITERATIONS_MAX_OUTPUT)
            continue;
        g_string_append_len(tap->text, buffer, size);
        Arrival arrival = {tap->text->len, now_ns()};
        g_array_append_val(tap->arrivals, arrival);
    }
    return NULL;
}

static bool tap_open(Tap *tap, GError **error)
{
    *tap = (Tap){temp_dir_new(error),
                 NULL,
                 -1,
                 -1,
                 NULL,
                 g_string_new(NULL),
                 g_array_new(false, false, sizeof(Arrival))};
    if (!tap->folder)
        return false;
    tap->path = g_build_filename(tap->folder, "output", NULL);
    if (mkfifo(tap->path, 0600) != 0 || (tap->writer = open(tap->path, O_RDWR | O_CLOEXEC)) < 0 ||
        (tap->reader = open(tap->path, O_RDONLY | O_CLOEXEC)) < 0)
        return fail_errno(error, "cannot make the pipe %s", tap->path);
    tap->thread = g_thread_new("tap", tap_drain, tap);
    return true;
}

static void tap_stop(Tap *tap)
{
    if (tap->writer >= 0)
        close(tap->writer);
    tap->writer = -1;
    g_clear_pointer(&tap->thread, g_thread_join);
}

static void tap_clear(Tap *tap)
{
    tap_stop(tap);
    if (tap->reader >= 0)
        close(tap->reader);
    g_clear_pointer(&tap->folder, temp_dir_free);
    g_free(tap->path);
    g_string_free(tap->text, true);
    g_array_unref(tap->arrivals);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tap, tap_clear)

static int latest_first(const void *a, const void *b)
{
    guint left = (*(Iteration *const *)a)->offset, right = (*(Iteration *const *)b)->offset;
    return (left < right) - (left > right);
}

/* An iteration ended before its line arrived, and before the next one began. The second bound
 * dates the lines that waited in a buffer. A stamp from some other clock is not believed. */
static void date_iterations(GPtrArray *laps, const GArray *arrivals, guint64 start_ns)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint l = 0; l < laps->len; l++) {
        GArray *details = ((Lap *)laps->pdata[l])->details;
        for (guint i = 0; i < details->len; i++)
            g_ptr_array_add(all, &g_array_index(details, Iteration, i));
    }
    g_ptr_array_sort(all, latest_first);
    guint64 end_ns = now_ns(), bound_ns = end_ns;
    guint next = arrivals ? arrivals->len : 0;
    for (guint i = 0; i < all->len; i++) {
        Iteration *iteration = all->pdata[i];
        for (; next > 0 && g_array_index(arrivals, Arrival, next - 1).offset >= iteration->offset;
             next--)
            bound_ns = MIN(bound_ns, g_array_index(arrivals, Arrival, next - 1).time_ns);
        if (iteration->end_ns < start_ns || iteration->end_ns > end_ns)
            iteration->end_ns = bound_ns;
        bound_ns = iteration->end_ns - MIN((guint64)(iteration->span_s * 1e9), iteration->end_ns);
    }
}

/* V8 runs its built-ins from a second mapping of its executable, but logs them at the first. So a
 * sample in a file is moved to where that file was first seen in its process. */
static void keep_hits(LoggedRun *run, const Recording *recording)
{
    g_autoptr(GHashTable) biases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < recording->hits->len; i++) {
        Hit hit = g_array_index(recording->hits, Hit, i);
        const Place *place = recording_places(recording, &hit);
        if (hit.depth > 0 && place->image) {
            g_autofree char *key = g_strdup_printf("%u %p", hit.pid, (void *)place->image);
            guint64 bias = hit.ip - place->address, *first = g_hash_table_lookup(biases, key);
            if (first)
                hit.ip = place->address + *first;
            else
                g_hash_table_insert(biases, g_steal_pointer(&key), g_memdup2(&bias, sizeof bias));
        }
        g_array_append_val(run->hits, hit);
    }
}

static bool launch(LoggedRun *run, const Subject *subject, const Tap *tap, bool sampled,
                   LaunchResult *result, GError **error)
{
    g_autoptr(Launcher) launcher = launcher_open(error);
    if (!launcher)
        return false;
    Launch how = launch_for_subject(subject);
    how.output = OUTPUT_FILE;
    how.output_path = tap->path;
    how.capture_channel = true;
    if (!sampled)
        return launcher_run(launcher, &how, result, error);
    g_autoptr(Images) images = images_new();
    Profiler profiler = {PROFILER_AUTO, SAMPLE_PERIOD_S, images};
    g_autoptr(Recording) recording = profiler_run(&profiler, launcher, &how, result, error);
    if (recording)
        keep_hits(run, recording);
    return recording != NULL;
}

static bool record(LoggedRun *run, const Subject *subject, const IterationFormat *format,
                   bool sampled, GError **error)
{
    g_auto(Tap) tap = {0};
    g_auto(LaunchResult) result = {0};
    guint64 start_ns = now_ns();
    if (!tap_open(&tap, error) || !launch(run, subject, &tap, sampled, &result, error))
        return false;
    tap_stop(&tap);
    if ((run->timed_out = result.timed_out))
        return true;
    if (!subject->recipe->ignore_failure && !launch_result_check(&result, error))
        return false;
    bool on_channel;
    GPtrArray *laps = iterations_of_run(result.channel, tap.text, format,
                                        (now_ns() - start_ns) * 1e-9, &on_channel, error);
    if (!laps)
        return false;
    g_ptr_array_extend_and_steal(run->laps, laps);
    date_iterations(run->laps, on_channel ? NULL : tap.arrivals, start_ns);
    return true;
}

static bool run_hook(const Lab *lab, Subject *subject, const char *command, GError **error)
{
    return !command || lab->sampler->run_hook(lab->sampler, subject, command, error);
}

LoggedRun *logged_run_new(const Lab *lab, const Runtime *runtime, Subject *subject,
                          const IterationFormat *format, bool sampled, GError **error)
{
    g_autoptr(JitRecorder) recorder = jit_recorder_new(runtime, subject, error);
    if (!recorder)
        return NULL;
    Subject *logging = jit_recorder_subject(recorder);
    if (runtime->kind == RUNTIME_PYPY)
        subject_set_variable(logging, "PYTHONUNBUFFERED", "1");
    g_autoptr(LoggedRun) run = g_new(LoggedRun, 1);
    *run = (LoggedRun){runtime, NULL, laps_new(), g_array_new(false, false, sizeof(Hit))};
    if (!run_hook(lab, subject, subject->recipe->prepare, error) ||
        !record(run, logging, format, sampled, error) ||
        !run_hook(lab, subject, subject->recipe->conclude, error))
        return NULL;
    run->log = jit_recorder_collect(recorder);
    return g_steal_pointer(&run);
}

void logged_run_free(LoggedRun *run)
{
    if (!run)
        return;
    jit_log_free(run->log);
    g_ptr_array_unref(run->laps);
    g_array_unref(run->hits);
    g_free(run);
}

const Lap *logged_run_lap(const LoggedRun *run, const char *label)
{
    for (guint i = 0; i < run->laps->len; i++)
        if (g_str_equal(((const Lap *)run->laps->pdata[i])->label, label))
            return run->laps->pdata[i];
    return NULL;
}
