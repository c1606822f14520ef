#include "run/via.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLEAN_UP_PATIENCE_MS = 10000, TERMINATE_PATIENCE_MS = 1000 };

/* It stays in our process group, so that ssh can ask for a password. Ctrl-C must not end it, as
 * --cleanup has yet to run. */
static void prepare_child(G_GNUC_UNUSED void *data)
{
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
}

/* `ssh host` joins its arguments for a shell, while `srun` and `docker exec` run them as they are.
 * The one word `sh` means the same to both, and the script follows on standard input. */
static bool start(Via *via, const char *command, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        return fail_usage(error, "it is not a command; try --via 'ssh HOST'");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add(builder, "sh");
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return g_spawn_async_with_pipes(NULL, argv, NULL,
                                    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                    NULL, &via->pid, &via->to_fd, &via->from_fd, NULL, error);
}

Via *via_open(const char *command, double patience_s, GError **error)
{
    g_autoptr(Via) via = g_new(Via, 1);
    *via = (Via){.to_fd = -1, .from_fd = -1};
    if (start(via, command, error) && via_handshake(via, patience_s, error)) {
        fcntl(via->to_fd, F_SETFD, FD_CLOEXEC);
        fcntl(via->from_fd, F_SETFD, FD_CLOEXEC);
        return g_steal_pointer(&via);
    }
    g_prefix_error(error, "--via `%s`: ", command);
    return NULL;
}

static bool has_exited(const Via *via, int patience_ms)
{
    for (int waited_ms = 0; waited_ms < patience_ms; waited_ms += 2) {
        if (waitpid(via->pid, NULL, WNOHANG) != 0)
            return true;
        g_usleep(2000);
    }
    return false;
}

/* Without a folder it may still be queueing, and has little to clean up. */
static void end_command(const Via *via)
{
    if (has_exited(via, via->folder ? CLEAN_UP_PATIENCE_MS : TERMINATE_PATIENCE_MS))
        return;
    kill(via->pid, SIGTERM);
    if (has_exited(via, TERMINATE_PATIENCE_MS))
        return;
    kill(via->pid, SIGKILL);
    waitpid(via->pid, NULL, 0);
}

void via_close(Via *via)
{
    if (!via)
        return;
    if (via->to_fd >= 0)
        close(via->to_fd);
    if (via->pid)
        end_command(via);
    if (via->from_fd >= 0)
        close(via->from_fd);
    g_free(via->folder);
    g_free(via->architecture);
    g_free(via->kernel);
    g_free(via->cpu);
    g_free(via);
}

bool via_is_lost(const Via *via)
{
    struct pollfd watches[] = {{via->from_fd, 0, 0}, {via->to_fd, 0, 0}};
    return poll(watches, 2, 100) > 0;
}
