#include "run/launcher.h"

#include "base/embedded.h"
#include "base/interrupt.h"
#include "run/result.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

EMBEDDED_DECLARE(launcher);

/* A page: enough to give the stack every alignment that caches and store forwarding see. */
enum { MAX_ENVIRONMENT_OFFSET = 4096 };

/* How long a launcher that was told to stop may stay silent before we give it up. */
enum { STOP_PATIENCE_MS = 8000 };

/* One byte less, or the terminating zero would double the buffer. */
enum { WHOLE_CAPTURE_BYTES = (256 << 20) - 1, START_CAPTURE_BYTES = (32 << 20) - 1 };

struct Launcher {
    Link link;
    pid_t pid; /* 0 if adopted */
    LaunchResult result;
    RunReply reply;
    Room room;
    FrameType last_frame;
    pid_t held_pid;
    bool stopping, despite_interrupt;
    char *step_subjects[STEP_EXEC + 1]; /* the path that each StartStep is about */
};

Launcher *launcher_adopt(int to_launcher, int from_launcher)
{
    Launcher *launcher = g_new0(Launcher, 1);
    launcher->link = link_open(to_launcher, from_launcher);
    return launcher;
}

/* Runs the embedded launcher from memory, so no folder has to be writable or executable. */
static int spawn_launcher(int image_fd, int socket_fd, pid_t *pid)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", image_fd);
    g_autofree char *fd_text = g_strdup_printf("%d", socket_fd);
    char *argv[] = {"whyslower-run", fd_text, fd_text, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket_fd, socket_fd); /* clears close-on-exec */
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigfillset(&defaults);
    sigdelset(&defaults, SIGHUP); /* nohup holds for the commands too */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawn(pid, path, &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int start_embedded(int socket_fd, pid_t *pid)
{
    int image_fd = memfd_create("whyslower-run", MFD_CLOEXEC);
    if (image_fd < 0)
        return errno;
    ssize_t size = EMBEDDED_SIZE(launcher);
    errno = EFBIG;
    int failure = write(image_fd, embedded_launcher, size) == size
                      ? spawn_launcher(image_fd, socket_fd, pid)
                      : errno;
    close(image_fd);
    return failure;
}

Launcher *launcher_open(GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(error, "cannot start the launcher");
        return NULL;
    }
    g_autoptr(Launcher) launcher = launcher_adopt(ends[0], ends[0]);
    int failure = start_embedded(ends[1], &launcher->pid);
    close(ends[1]);
    if (failure) {
        errno = failure;
        error_set_errno(error, "cannot start the launcher");
        return NULL;
    }
    suspend_forward_to(launcher->pid);
    return g_steal_pointer(&launcher);
}

void launcher_close(Launcher *launcher)
{
    if (!launcher)
        return;
    link_close(&launcher->link);
    if (launcher->pid) {
        suspend_stop_forwarding(launcher->pid);
        waitpid(launcher->pid, NULL, 0);
    }
    launch_result_clear(&launcher->result);
    for (int step = 0; step <= STEP_EXEC; step++)
        g_free(launcher->step_subjects[step]);
    g_free(launcher);
}

int launcher_fd(const Launcher *launcher)
{
    return launcher->link.from_fd;
}

static void take_frames(Launcher *launcher)
{
    Frame frame;
    while (link_next(&launcher->link, &frame)) {
        launcher->last_frame = frame.type;
        if (frame.type == FRAME_HELD)
            launcher->held_pid = cursor_u32(&frame.payload);
        else if (frame.type == FRAME_ENDED)
            launcher->link.lost = !launch_result_end(&launcher->result, &frame, &launcher->reply);
        else
            launcher->link.lost = !launch_result_add(&launcher->result, &frame, &launcher->room);
    }
}

static bool check_interrupt(const Launcher *launcher, GError **error)
{
    return launcher->despite_interrupt || interrupt_check(error);
}

/* Returns whether anything arrived. An interrupt stops the command, which then ends as usual. */
static bool receive(Launcher *launcher, bool wait)
{
    if (!check_interrupt(launcher, NULL) && !launcher->stopping) {
        launcher->stopping = true;
        link_send(&launcher->link, FRAME_STOP, "", 0);
    }
    bool deaf = launcher->stopping || launcher->despite_interrupt;
    struct pollfd watches[] = {{launcher_fd(launcher), POLLIN, 0},
                               {deaf ? -1 : interrupt_fd(), POLLIN, 0}};
    int timeout_ms = !wait ? 0 : launcher->stopping ? STOP_PATIENCE_MS : -1;
    if (poll(watches, 2, timeout_ms) == 0 && wait)
        launcher->link.lost = true;
    if (!watches[0].revents)
        return false;
    link_receive(&launcher->link);
    take_frames(launcher);
    return true;
}

static bool has_ended(const Launcher *launcher)
{
    return launcher->link.lost || launcher->last_frame == FRAME_ENDED;
}

static bool await(Launcher *launcher, FrameType wanted, GError **error)
{
    while (launcher->last_frame != wanted && !has_ended(launcher))
        receive(launcher, true);
    if (!check_interrupt(launcher, error))
        return false;
    return !launcher->link.lost || fail(error, "the connection to the launcher was lost");
}

static bool send_request(Launcher *launcher, FrameType type, const GString *payload, GError **error)
{
    if (payload->len > FRAME_MAX_SIZE)
        return fail(error, "the command and its environment are larger than the limit of %s",
                    format_bytes(FRAME_MAX_SIZE).text);
    if (!check_interrupt(launcher, error))
        return false;
    launcher->last_frame = type;
    launcher->stopping = false;
    link_send(&launcher->link, type, payload->str, payload->len);
    return true;
}

static void append_string(GString *payload, const char *text)
{
    g_string_append(payload, text ? text : "");
    g_string_append_c(payload, '\0');
}

static guint append_strings(GString *payload, char *const *texts)
{
    guint count = 0;
    for (; texts && texts[count]; count++)
        append_string(payload, texts[count]);
    return count;
}

static bool place(Launcher *launcher, char *const *files, GError **error)
{
    g_autoptr(GString) payload = g_string_new(NULL);
    return !append_strings(payload, files) ||
           (send_request(launcher, FRAME_PLACE, payload, error) &&
            await(launcher, FRAME_PLACED, error));
}

static void hand_over_result(Launcher *launcher, LaunchResult *result)
{
    *result = launcher->result;
    launcher->result = (LaunchResult){0};
}

bool launcher_place(Launcher *launcher, char *const *files, LaunchResult *result, GError **error)
{
    launch_result_clear(&launcher->result);
    bool placed = place(launcher, files, error);
    hand_over_result(launcher, result);
    return placed;
}

/* Returns the number of changes. */
static guint append_environment(GString *payload, const Launch *launch)
{
    guint count = 0;
    if (launch->directory && g_path_is_absolute(launch->directory)) {
        g_string_append_printf(payload, "PWD=%s%c", launch->directory, '\0');
        count++;
    }
    if (launch->offset_seed) {
        g_autofree char *padding = g_strnfill(launch->offset_seed % MAX_ENVIRONMENT_OFFSET, '0');
        g_string_append(payload, "WHYSLOWER_OFFSET=");
        append_string(payload, padding);
        count++;
    }
    return count + append_strings(payload, launch->env);
}

static GString *encode(const Launch *launch)
{
    RunRequest request = {
        .timeout_ns = launch->timeout_s * 1e9,
        .output = launch->output,
        .flags = (launch->held ? RUN_HELD : 0) | (launch->capture_channel ? RUN_CHANNEL : 0) |
                 (launch->keep_leftovers ? RUN_KEEP_LEFTOVERS : 0) |
                 (launch->list_code ? RUN_LIST_CODE : 0),
    };
    GString *payload = g_string_set_size(g_string_sized_new(256), sizeof request);
    append_string(payload, launch->directory);
    append_string(payload, launch->input);
    append_string(payload, launch->output_path);
    request.argument_count = append_strings(payload, launch->argv);
    request.env_count = append_environment(payload, launch);
    memcpy(payload->str, &request, sizeof request);
    return payload;
}

static void expect_result(Launcher *launcher, const Launch *launch)
{
    launch_result_clear(&launcher->result);
    launcher->room = (Room){launch->start_will_do ? START_CAPTURE_BYTES : WHOLE_CAPTURE_BYTES};
    if (launch->output == OUTPUT_CAPTURE)
        launcher->result.output = g_string_new(NULL);
    if (launch->capture_channel)
        launcher->result.channel = g_string_new(NULL);
    const char *subjects[] = {[STEP_INPUT] = launch->input,
                              [STEP_OUTPUT] = launch->output_path,
                              [STEP_DIRECTORY] = launch->directory,
                              [STEP_EXEC] = launch->argv[0]};
    for (int step = 0; step <= STEP_EXEC; step++) {
        g_free(launcher->step_subjects[step]);
        launcher->step_subjects[step] = g_strdup(subjects[step]);
    }
}

static bool check_started(const Launcher *launcher, GError **error)
{
    static const char *const verbs[] = {[STEP_INPUT] = "read",
                                        [STEP_OUTPUT] = "write",
                                        [STEP_DIRECTORY] = "enter",
                                        [STEP_EXEC] = "run"};
    StartStep step = MIN(launcher->reply.failed_step, STEP_EXEC);
    if (step == STEP_NONE)
        return true;
    const char *subject = launcher->step_subjects[step] ? launcher->step_subjects[step] : "";
    errno = launcher->reply.failed_errno;
    if (step == STEP_EXEC && errno == ENOENT && !strchr(subject, '/'))
        return fail(error, "cannot run '%s': command not found", subject);
    return fail_errno(error, "cannot %s '%s'", verbs[step], subject);
}

bool launcher_start(Launcher *launcher, const Launch *launch, pid_t *pid, GError **error)
{
    expect_result(launcher, launch);
    launcher->despite_interrupt = launch->despite_interrupt;
    g_autoptr(GString) payload = encode(launch);
    if ((launch->placement && !place(launcher, launch->placed_files, error)) ||
        !send_request(launcher, FRAME_RUN, payload, error))
        return false;
    if (!launch->held)
        return true;
    if (!await(launcher, FRAME_HELD, error) ||
        (has_ended(launcher) && !check_started(launcher, error)))
        return false;
    *pid = launcher->held_pid;
    return true;
}

bool launcher_release(Launcher *launcher, GError **error)
{
    link_send(&launcher->link, FRAME_RELEASE, "", 0);
    return !launcher->link.lost || fail(error, "the connection to the launcher was lost");
}

bool launcher_ended(Launcher *launcher)
{
    while (!has_ended(launcher) && receive(launcher, false))
        continue;
    return has_ended(launcher);
}

static bool check_captured(const Launcher *launcher, GError **error)
{
    return !launcher->room.overflowed || launcher->room.bytes == START_CAPTURE_BYTES ||
           fail(error, "it printed more than the limit of 256 MiB");
}

bool launcher_finish(Launcher *launcher, LaunchResult *result, GError **error)
{
    bool finished = await(launcher, FRAME_ENDED, error) && check_started(launcher, error) &&
                    check_captured(launcher, error);
    hand_over_result(launcher, result);
    return finished;
}

bool launcher_run(Launcher *launcher, const Launch *launch, LaunchResult *result, GError **error)
{
    pid_t pid;
    return launcher_start(launcher, launch, &pid, error) &&
           launcher_finish(launcher, result, error);
}
