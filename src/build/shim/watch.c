/* Runs a build under ptrace, with a seccomp filter that stops it only where it names a file, as
 * `strace --seccomp-bpf` does. Seccomp's own notifications would be cheaper, but let a signal
 * fail open() and stat() with EINTR, which no shell expects. */
#include "build/shim/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t time_is_up;

static void end_grace(int number __attribute__((unused)))
{
    time_is_up = true;
}

/* What outlives the command gets a moment to finish, and is killed when we exit. */
static void start_grace(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_grace}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 200000}}, NULL);
}

static pid_t start_traced(char *const *argv)
{
    int gate[2];
    pid_t child = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        die(argv[0]);
    if (child == 0) {
        char byte;
        if (close(gate[1]) != 0 || read(gate[0], &byte, 1) != 1)
            exit(1);
        if (!calls_trap())
            watch_give_up("seccomp is not available");
        execvp(argv[0], argv);
        die(argv[0]);
    }
    long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, child, 0, options) != 0)
        watch_give_up("ptrace is not available");
    if (write(gate[1], "", 1) != 1)
        die(argv[0]);
    return child;
}

static void resume(pid_t pid, int status)
{
    int event = status >> 16;
    long number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP)
        calls_inspect(pid);
    else if (event == PTRACE_EVENT_EXEC)
        calls_inspect_program(pid);
    bool suspended = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(suspended ? PTRACE_LISTEN : PTRACE_CONT, pid, 0, event ? 0 : number);
}

int act_as_watcher(const char *folder, char *const *argv)
{
    /* See BUILD_LOG. */
    flock(STDOUT_FILENO, LOCK_SH);
    sights_begin(folder);
    pid_t command = start_traced(argv);
    /* These reach the build too, and make should get to remove what it has half written. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    int result = 1;
    while (!time_is_up) {
        int status;
        pid_t pid = waitpid(-1, &status, __WALL);
        if (pid < 0 && errno != EINTR)
            break;
        if (pid > 0 && WIFSTOPPED(status)) {
            resume(pid, status);
        } else if (pid == command) {
            result = exit_code_of(status);
            start_grace();
        }
    }
    return result;
}
