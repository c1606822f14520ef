/* The system calls through which a build learns something, and how to read them. */
#include "build/shim/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#ifdef __aarch64__
#define NATIVE AUDIT_ARCH_AARCH64
#else
#define NATIVE AUDIT_ARCH_X86_64
#endif

typedef enum { OPENS, OPENS_HOW, RUNS, LOOKS, READS_LINK, WRITES, CONNECTS, MOUNTS, TRACES } Deed;

typedef struct {
    unsigned number;
    Deed deed;
    int path;     /* which argument; if it is not the first, the one before may be its folder */
    bool at;      /* it is */
    int flags;    /* which argument decides whether the call matters, */
    unsigned bit; /* by this bit, if that is not 0 */
    bool if_set;
} Call;

static const Call calls[] = {
    {SYS_openat, OPENS, 1, true},
    {SYS_openat2, OPENS_HOW, 1, true},
    {SYS_execve, RUNS},
    {SYS_execveat, RUNS, 1, true},
    {SYS_newfstatat, LOOKS, 1, true, 3, AT_EMPTY_PATH}, /* glibc's fstat() sets that */
    {SYS_statx, LOOKS, 1, true},
    {SYS_faccessat, LOOKS, 1, true},
    {SYS_faccessat2, LOOKS, 1, true},
    {SYS_chdir, LOOKS},
    {SYS_linkat, LOOKS, 1, true},
    {SYS_readlinkat, READS_LINK, 1, true},
    {SYS_renameat, WRITES, 3, true},
    {SYS_renameat2, WRITES, 3, true},
#ifdef SYS_open
    {SYS_open, OPENS},
    {SYS_stat, LOOKS},
    {SYS_lstat, LOOKS},
    {SYS_access, LOOKS},
    {SYS_link, LOOKS},
    {SYS_readlink, READS_LINK},
    {SYS_rename, WRITES, 1},
#endif
    {SYS_connect, CONNECTS},
    {SYS_mount, MOUNTS},
    {SYS_move_mount, MOUNTS},
    {SYS_chroot, MOUNTS},
    {SYS_setns, MOUNTS},
    {SYS_ptrace, TRACES},
    {SYS_clone, TRACES, .bit = CLONE_UNTRACED, .if_set = true}, /* LeakSanitizer does this first */
};

enum { CALL_COUNT = sizeof calls / sizeof *calls, FOREIGN = CALL_COUNT };

#define STEP(...) (*step++ = (struct sock_filter)__VA_ARGS__)
#define LOAD(offset) STEP(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define JUMP(test, value, yes, no) STEP(BPF_JUMP(BPF_JMP | (test) | BPF_K, value, yes, no))
#define RETURN(action) STEP(BPF_STMT(BPF_RET | BPF_K, action))

static struct sock_filter *add_call(struct sock_filter *step, unsigned index)
{
    const Call *call = &calls[index];
    JUMP(BPF_JEQ, call->number, 0, call->bit ? 4 : 1);
    if (call->bit) {
        LOAD(offsetof(struct seccomp_data, args) + call->flags * sizeof(uint64_t));
        JUMP(BPF_JSET, call->bit, call->if_set, !call->if_set);
        RETURN(SECCOMP_RET_ALLOW);
    }
    RETURN(SECCOMP_RET_TRACE | index);
    return step;
}

bool calls_trap(void)
{
    struct sock_filter steps[7 + 5 * CALL_COUNT], *step = steps;
    LOAD(offsetof(struct seccomp_data, arch));
    JUMP(BPF_JEQ, NATIVE, 1, 0);
    RETURN(SECCOMP_RET_TRACE | FOREIGN);
    LOAD(offsetof(struct seccomp_data, nr));
    /* A ring opens files unseen. Programs do without, as they must in most containers. */
    JUMP(BPF_JEQ, SYS_io_uring_setup, 0, 1);
    RETURN(SECCOMP_RET_ERRNO | ENOSYS);
    for (unsigned i = 0; i < CALL_COUNT; i++)
        step = add_call(step, i);
    RETURN(SECCOMP_RET_ALLOW);
    struct sock_fprog program = {step - steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0;
}

/* Up to a page. In two parts, since the second may not be mapped. */
static bool peek(pid_t pid, uint64_t address, void *buffer, size_t size)
{
    size_t first = 4096 - address % 4096 < size ? 4096 - address % 4096 : size;
    struct iovec parts[] = {{(void *)address, first}, {(char *)address + first, size - first}};
    if (process_vm_readv(pid, &(struct iovec){buffer, size}, 1, parts, 2, 0) > 0)
        return true;
    if (errno != EFAULT && errno != ESRCH)
        watch_lose_track("the memory of one of its processes cannot be read");
    return false;
}

/* NULL if the call names no path. */
static char *path_of(pid_t pid, const Call *call, const uint64_t *arguments)
{
    char name[PATH_MAX + 1] = "", link[64], base[PATH_MAX];
    if (!peek(pid, arguments[call->path], name, PATH_MAX) || !*name)
        return NULL;
    if (*name == '/')
        return strdup(name);
    int fd = call->at ? (int)arguments[call->path - 1] : AT_FDCWD;
    if (fd == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", pid, fd);
    ssize_t size = readlink(link, base, sizeof base);
    return size > 0 && *base == '/' ? format("%.*s/%s", (int)size, base, name) : NULL;
}

static void note_open(const char *path, uint64_t flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY || flags & O_CREAT)
        sights_note(SIGHT_WRITE, path);
    if (flags & O_PATH)
        sights_note(SIGHT_STATUS, path);
    else if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC))
        sights_note(SIGHT_CONTENT, path);
}

/* Such as sudo or snap-confine, which would be denied their privileges. */
static bool is_privileged(const char *program)
{
    struct stat status;
    return stat(program, &status) == 0 &&
           ((status.st_mode & S_ISUID && status.st_uid != geteuid()) ||
            (status.st_mode & S_ISGID && status.st_gid != getegid()) ||
            (geteuid() != 0 && getxattr(program, "security.capability", NULL, 0) > 0));
}

static void note_path(pid_t pid, const Call *call, const uint64_t *arguments)
{
    char *path = path_of(pid, call, arguments);
    uint64_t flags = arguments[call->path + 1];
    if (!path)
        return;
    if (call->deed == RUNS && is_privileged(path))
        watch_give_up(format("it runs %s, which is privileged", path));
    if (call->deed == OPENS || (call->deed == OPENS_HOW && peek(pid, flags, &flags, sizeof flags)))
        note_open(path, flags);
    else
        sights_note(call->deed == READS_LINK ? SIGHT_LINK
                    : call->deed == WRITES   ? SIGHT_WRITE
                                             : SIGHT_STATUS,
                    path);
    free(path);
}

/* Any server may hand the build an input, except those that look up names and keep logs. */
static bool is_server(pid_t pid, const uint64_t *arguments)
{
    union {
        struct sockaddr_in internet; /* IPv6 has its port in the same place */
        struct sockaddr_un local;
        char padded[sizeof(struct sockaddr_un) + 1];
    } address = {.padded = ""};
    size_t size = (socklen_t)arguments[2];
    if (size > sizeof address.local || !peek(pid, arguments[1], &address, size))
        return false;
    int family = address.local.sun_family, port = ntohs(address.internet.sin_port);
    if (family != AF_UNIX)
        return (family == AF_INET || family == AF_INET6) && port != 0 && port != 53;
    const char *path = address.local.sun_path;
    return *path != '/' ||
           (access(path, F_OK) == 0 && !strstr(path, "/nscd/") && !after(path, "/run/systemd/") &&
            !after(path, "/var/lib/sss/") && !is(path, "/dev/log"));
}

void calls_inspect(pid_t pid)
{
    struct __ptrace_syscall_info info;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) < 0) {
        if (errno != ESRCH)
            watch_give_up("watching it needs Linux 5.3");
        return;
    }
    if (info.seccomp.ret_data >= FOREIGN)
        watch_give_up("it runs a 32-bit program");
    const Call *call = &calls[info.seccomp.ret_data];
    if (call->deed == TRACES)
        watch_give_up("it uses ptrace itself");
    if (call->deed == MOUNTS)
        watch_lose_track("it changes its view of the files");
    else if (call->deed != CONNECTS)
        note_path(pid, call, info.seccomp.args);
    else if (is_server(pid, info.seccomp.args))
        watch_lose_track("it talks to a server");
}

/* The kernel opens a script's interpreter by itself, and puts its path first among the words. */
void calls_inspect_program(pid_t pid)
{
    char *name = format("/proc/%d/cmdline", pid), *words = read_file(name, NULL);
    if (words && *words == '/' && strlen(words) < PATH_MAX)
        sights_note(SIGHT_STATUS, words);
    free(words);
    free(name);
}
