#include "measure/habits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

typedef struct __ptrace_syscall_info SystemCall;

static const char sleeps[] = "sleeps or waits";
static const char forks[] = "starts threads or processes, which one core would slow";
static const char writes[] = "changes or locks files, which the other side may use too";
static const char listens[] = "uses the network, where the sides could compete for a port";

static const struct {
    long number;
    const char *habit;
} telling_calls[] = {
    {SYS_nanosleep, sleeps},     {SYS_clock_nanosleep, sleeps},
    {SYS_pselect6, sleeps},      {SYS_epoll_pwait, sleeps},
    {SYS_rt_sigsuspend, sleeps}, {SYS_rt_sigtimedwait, sleeps},
    {SYS_clone, forks},          {SYS_clone3, forks},
    {SYS_bind, listens},         {SYS_unlinkat, writes},
    {SYS_mkdirat, writes},       {SYS_renameat, writes},
    {SYS_renameat2, writes},     {SYS_flock, writes},
#ifdef SYS_fork /* the older calls, which AArch64 never had */
    {SYS_select, sleeps},        {SYS_epoll_wait, sleeps},
    {SYS_pause, sleeps},         {SYS_fork, forks},
    {SYS_vfork, forks},          {SYS_creat, writes},
    {SYS_unlink, writes},        {SYS_mkdir, writes},
    {SYS_rename, writes},
#endif
};

void habits_clear(Habits *habits)
{
    g_clear_pointer(&habits->unfit, g_free);
}

static const char *habit_of(const SystemCall *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(telling_calls); i++)
        if ((long)call->entry.nr == telling_calls[i].number)
            return telling_calls[i].habit;
    /* glibc itself tries local sockets, to look up names. */
    return call->entry.nr == SYS_socket && call->entry.args[0] != AF_UNIX ? listens : NULL;
}

static bool opens(long number)
{
#ifdef SYS_open
    if (number == SYS_open)
        return true;
#endif
    return number == SYS_openat || number == SYS_openat2;
}

/* The link in /proc has the owner's write bit if the descriptor is open for writing. */
static char *file_open_for_writing(pid_t pid, long fd)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%ld", pid, fd);
    struct stat mode, target;
    if (lstat(link, &mode) != 0 || !(mode.st_mode & S_IWUSR) || stat(link, &target) != 0 ||
        !S_ISREG(target.st_mode))
        return NULL;
    return g_file_read_link(link, NULL);
}

static double status_bytes(const char *status, const char *field)
{
    const char *line = strstr(status, field);
    return line ? 1024 * g_ascii_strtod(line + strlen(field), NULL) : 0;
}

/* Mapped files are taken for code, little of which is hot, up to a size that code seldom has. */
static double data_bytes(pid_t pid)
{
    const double code_limit_bytes = 8 << 20;
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return 0;
    return status_bytes(status, "\nVmHWM:") -
           MIN(status_bytes(status, "\nRssFile:"), code_limit_bytes);
}

/* `entered` is the number of the call that is under way. */
static void observe_call(pid_t pid, long *entered, Habits *habits)
{
    SystemCall call = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call);
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY) {
        *entered = call.entry.nr;
        habits->unfit = g_strdup(habit_of(&call));
        if (*entered == SYS_exit_group)
            habits->data_bytes = data_bytes(pid);
    } else if (call.op == PTRACE_SYSCALL_INFO_EXIT && opens(*entered) && !call.exit.is_error) {
        g_autofree char *path = file_open_for_writing(pid, call.exit.rval);
        if (path)
            habits->unfit = g_strdup_printf("writes to %s, which the other side may use too", path);
    }
}

/* Lets go of the process at the first unfit habit, and it runs to its end undisturbed. */
static void follow(pid_t pid, Habits *habits)
{
    const int call_stop = SIGTRAP | 0x80;
    long entered = -1;
    for (int status;
         TEMP_FAILURE_RETRY(waitpid(pid, &status, __WALL)) == pid && WIFSTOPPED(status);) {
        bool delivers_signal = WSTOPSIG(status) != call_stop && status >> 16 == 0;
        if (WSTOPSIG(status) == call_stop && !habits->unfit)
            observe_call(pid, &entered, habits);
        long signal = delivers_signal ? WSTOPSIG(status) : 0;
        ptrace(habits->unfit ? PTRACE_DETACH : PTRACE_SYSCALL, pid, NULL, signal);
        if (habits->unfit)
            return;
    }
}

bool habits_watch(Launcher *launcher, G_GNUC_UNUSED Subject *subject, const Launch *launch,
                  LaunchResult *result, void *data, GError **error)
{
    Habits *habits = data;
    Launch held = *launch;
    held.held = true;
    pid_t pid;
    if (!launcher_start(launcher, &held, &pid, error))
        return false;
    /* The stop at its exec is where following begins. */
    if (ptrace(PTRACE_SEIZE, pid, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC) != 0)
        habits->unfit = g_strdup_printf("cannot be watched with ptrace (%s)", g_strerror(errno));
    else if (launch->output == OUTPUT_FILE)
        habits->unfit = g_strdup("writes its output to a file, as the other side would");
    if (!launcher_release(launcher, error))
        return false;
    follow(pid, habits);
    return launcher_finish(launcher, result, error);
}
