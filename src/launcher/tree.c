#include "launcher/tree.h"

#include "launcher/clock.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PROCESSES = 1 << 18, MAX_SPARED = 1024 };
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_THREADS = 20 };

/* Time for a SIGTERM handler to remove its temporary files, and for SIGKILL to take effect. */
static const int64_t grace_ns = 300 * (int64_t)NS_PER_MS, patience_ns = 5 * (int64_t)NS_PER_S;

typedef struct {
    pid_t pid, parent;
} Process;

static Process processes[MAX_PROCESSES];
static pid_t spared[MAX_SPARED];
static unsigned spared_count;

static pid_t *find_spared(pid_t pid)
{
    for (unsigned i = 0; i < spared_count; i++)
        if (spared[i] == pid)
            return &spared[i];
    return NULL;
}

/* A field of /proc/PID/stat, numbered as in proc(5); empty if the process is gone. */
static const char *stat_field(pid_t pid, int number)
{
    static char stat[512];
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return "";
    ssize_t size = read(fd, stat, sizeof stat - 1);
    close(fd);
    stat[size > 0 ? size : 0] = '\0';
    const char *before = strrchr(stat, ')'); /* the name, which is field 2, may hold spaces */
    for (int field = 2; before && field < number; field++)
        before = strchr(before + 1, ' ');
    return before ? before + 1 : "";
}

bool tree_is_idle(pid_t pid)
{
    return *stat_field(pid, STAT_STATE) == 'S' && atoi(stat_field(pid, STAT_THREADS)) == 1;
}

/* Not every kernel has /proc/PID/task/TID/children, so all of /proc is read. */
static unsigned list_processes(void)
{
    unsigned count = 0;
    DIR *proc = opendir("/proc");
    if (!proc)
        return 0;
    for (struct dirent *entry; count < MAX_PROCESSES && (entry = readdir(proc));) {
        pid_t pid = atoi(entry->d_name);
        if (pid > 0 && !find_spared(pid))
            processes[count++] = (Process){pid, atoi(stat_field(pid, STAT_PARENT))};
    }
    closedir(proc);
    return count;
}

/* Swaps the children of `parent` forward to position `found`, and returns the next position. */
static unsigned gather_children(pid_t parent, unsigned found, unsigned count)
{
    for (unsigned i = found; i < count; i++) {
        if (processes[i].parent == parent) {
            Process child = processes[i];
            processes[i] = processes[found];
            processes[found++] = child;
        }
    }
    return found;
}

unsigned tree_visit(TreeVisitor *visit, void *data)
{
    unsigned count = list_processes();
    unsigned found = gather_children(getpid(), 0, count);
    for (unsigned i = 0; i < found; i++) {
        visit(processes[i].pid, data);
        found = gather_children(processes[i].pid, found, count);
    }
    return found;
}

static void send_signal(pid_t pid, void *number)
{
    kill(pid, *(int *)number);
}

unsigned tree_signal(int number)
{
    return tree_visit(send_signal, &number);
}

static void spare(pid_t pid, void *unused __attribute__((unused)))
{
    if (spared_count < MAX_SPARED)
        spared[spared_count++] = pid;
}

void tree_spare(void)
{
    tree_visit(spare, NULL);
}

/* Linux has ignored this limit since 2.4.25, and it survives fork, exec and setsid, so it can mark
 * a family. The launcher's pid keeps the mark apart from that of a whyslower around this one. */
static rlim_t mark_of(pid_t launcher)
{
    return (rlim_t)1 << 30 | launcher;
}

void tree_mark_self(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_LOCKS, &limit) == 0)
        setrlimit(RLIMIT_LOCKS, &(struct rlimit){mark_of(getppid()), limit.rlim_max});
}

static void spare_if_marked(pid_t pid, void *unused)
{
    struct rlimit limit;
    if (prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_cur == mark_of(getpid()))
        spare(pid, unused);
}

void tree_spare_marked(void)
{
    tree_visit(spare_if_marked, NULL);
}

static int64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * (int64_t)NS_PER_S + time.tv_usec * NS_PER_US;
}

void tree_account(pid_t pid, const struct rusage *usage, RunReply *total)
{
    pid_t *entry = find_spared(pid);
    if (entry) {
        *entry = spared[--spared_count];
        return;
    }
    total->user_ns += timeval_ns(usage->ru_utime);
    total->system_ns += timeval_ns(usage->ru_stime);
    total->faults += usage->ru_minflt + usage->ru_majflt;
    total->switches += usage->ru_nvcsw + usage->ru_nivcsw;
    if (usage->ru_maxrss * 1024 > total->peak_bytes)
        total->peak_bytes = usage->ru_maxrss * 1024;
}

bool tree_reap(RunReply *usage)
{
    struct rusage child_usage;
    pid_t pid;
    while ((pid = wait4(-1, NULL, WNOHANG, &child_usage)) > 0)
        tree_account(pid, &child_usage, usage);
    return pid == 0;
}

unsigned tree_end(RunReply *usage)
{
    unsigned leftovers = tree_reap(usage) ? tree_signal(SIGTERM) : 0;
    if (!leftovers)
        return 0;
    tree_signal(SIGCONT);
    int64_t start_ns = clock_ns(), waited_ns = 0;
    while (tree_reap(usage) && waited_ns < patience_ns &&
           tree_signal(waited_ns < grace_ns ? 0 : SIGKILL)) {
        usleep(1000);
        waited_ns = clock_ns() - start_ns;
    }
    return leftovers;
}

void tree_end_all(void)
{
    RunReply ignored = {0};
    spared_count = 0;
    tree_end(&ignored);
}
