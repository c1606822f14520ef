#include "launcher/spawn.h"

#include "launcher/lookup.h"
#include "launcher/tree.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pid_t process_group;
static int null_fd, home_fd;
static bool away_from_home;
static volatile int *exec_errno; /* shared with the child */

bool spawn_init(pid_t group)
{
    process_group = group;
    null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    home_fd = open(".", O_PATH | O_CLOEXEC);
    exec_errno = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return null_fd >= 0 && exec_errno != MAP_FAILED;
}

static char *next_string(char **cursor)
{
    char *string = *cursor;
    *cursor += strlen(string) + 1;
    return string;
}

static char **new_list(size_t count)
{
    char **list = calloc(count + 1, sizeof *list);
    if (!list)
        exit(1);
    return list;
}

/* The entry for the name that `setting` starts with, or the end of the list. */
static char **find_variable(char **env, const char *setting)
{
    size_t length = strcspn(setting, "=");
    while (*env && (strncmp(*env, setting, length) != 0 || (*env)[length] != '='))
        env++;
    return env;
}

static char **changed_environment(char **cursor, size_t change_count)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **env = memcpy(new_list(count + change_count), environ, count * sizeof *env);
    for (size_t i = 0; i < change_count; i++) {
        char *change = next_string(cursor), **entry = find_variable(env, change);
        if (strchr(change, '=')) {
            count += !*entry;
            *entry = change;
        } else if (*entry) {
            *entry = env[--count];
            env[count] = NULL;
        }
    }
    return env;
}

const char *spawn_path(const Spawn *spawn)
{
    const char *setting = *find_variable(spawn->env, "PATH");
    return setting ? setting + strlen("PATH=") : NULL;
}

static bool find_program(Spawn *spawn)
{
    bool found = lookup_program(spawn->argv[0], spawn_path(spawn), spawn->program);
    if (spawn->request.flags & RUN_KEEP_LEFTOVERS)
        lookup_forget(); /* a hook may switch the program that a name stands for */
    return found;
}

static int open_output(Spawn *spawn, const char *path)
{
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
    switch (spawn->request.output) {
    case OUTPUT_PIPE:
        return stream_write_end(STREAM_DROPPED);
    case OUTPUT_CAPTURE:
        return stream_write_end(STREAM_OUTPUT);
    case OUTPUT_INHERIT:
        spawn->fds[STDERR_FILENO] = STDERR_FILENO;
        return STDOUT_FILENO;
    case OUTPUT_FILE:
        return spawn->opened_fds[1] = open(path, flags | O_TRUNC, 0666);
    case OUTPUT_LOG:
        spawn->opened_fds[1] = open(path, flags | O_APPEND, 0666);
        return spawn->fds[STDERR_FILENO] = spawn->opened_fds[1];
    default:
        return null_fd;
    }
}

static StartStep open_streams(Spawn *spawn, const char *input, const char *output)
{
    uint32_t flags = spawn->request.flags;
    spawn->errors = flags & RUN_KEEP_LEFTOVERS ? STREAM_SPARED_ERRORS : STREAM_ERRORS;
    spawn->fds[STDERR_FILENO] = stream_write_end(spawn->errors);
    spawn->fds[CHANNEL_FD] = flags & RUN_CHANNEL ? stream_write_end(STREAM_CHANNEL) : -1;
    spawn->fds[STDIN_FILENO] = null_fd;
    if (*input)
        spawn->fds[STDIN_FILENO] = spawn->opened_fds[0] = open(input, O_RDONLY | O_CLOEXEC);
    if (spawn->fds[STDIN_FILENO] < 0)
        return STEP_INPUT;
    spawn->fds[STDOUT_FILENO] = open_output(spawn, output);
    return spawn->fds[STDOUT_FILENO] < 0 ? STEP_OUTPUT : STEP_NONE;
}

StartStep spawn_prepare(Spawn *spawn, char *payload)
{
    *spawn = (Spawn){.opened_fds = {-1, -1}, .gate = {-1, -1}};
    memcpy(&spawn->request, payload, sizeof spawn->request);
    char *cursor = payload + sizeof spawn->request;
    const char *directory = next_string(&cursor);
    const char *input = next_string(&cursor);
    const char *output = next_string(&cursor);
    spawn->argv = new_list(spawn->request.argument_count);
    for (uint32_t i = 0; i < spawn->request.argument_count; i++)
        spawn->argv[i] = next_string(&cursor);
    spawn->env = changed_environment(&cursor, spawn->request.env_count);

    StartStep failed = open_streams(spawn, input, output);
    if (failed)
        return failed;
    away_from_home = *directory;
    if (away_from_home && chdir(directory) != 0)
        return STEP_DIRECTORY;
    if (!spawn->argv[0] || !find_program(spawn))
        return STEP_EXEC;
    bool held = spawn->request.flags & RUN_HELD;
    return held && pipe2(spawn->gate, O_CLOEXEC) != 0 ? STEP_EXEC : STEP_NONE;
}

void spawn_clear(Spawn *spawn)
{
    free(spawn->argv);
    free(spawn->env);
    for (int i = 0; i < 2; i++) {
        if (spawn->opened_fds[i] >= 0)
            close(spawn->opened_fds[i]);
        if (spawn->gate[i] >= 0)
            close(spawn->gate[i]);
    }
    if (away_from_home && fchdir(home_fd) == 0)
        away_from_home = false;
}

static int become_command(void *data)
{
    const Spawn *spawn = data;
    char byte;
    setpgid(0, process_group);
    if (spawn->gate[0] >= 0 && (close(spawn->gate[1]) != 0 || read(spawn->gate[0], &byte, 1) != 1))
        return 127;
    for (int fd = 0; fd <= CHANNEL_FD; fd++)
        if (spawn->fds[fd] >= 0)
            dup2(spawn->fds[fd], fd);
    if (spawn->request.flags & RUN_KEEP_LEFTOVERS)
        tree_mark_self();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvpe(spawn->program, spawn->argv, spawn->env); /* unlike execve, runs scripts without #! */
    *exec_errno = errno;
    return 127;
}

pid_t spawn_start(Spawn *spawn)
{
    static _Alignas(16) char stack[1 << 20];
    int sharing = spawn->request.flags & RUN_HELD ? 0 : CLONE_VM | CLONE_VFORK;
    *exec_errno = 0;
    return clone(become_command, stack + sizeof stack, sharing | SIGCHLD, spawn);
}

int spawn_exec_errno(void)
{
    return *exec_errno;
}
