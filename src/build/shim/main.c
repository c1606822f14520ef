/* Finds out from its name which program to stand in for. */
#include "build/shim/shim.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

char *in_folder(const char *name)
{
    static char *folder;
    if (!folder) {
        char *self = realpath("/proc/self/exe", NULL);
        if (!self)
            die("/proc/self/exe");
        folder = dirname(self);
    }
    return name ? format("%s/%s", folder, name) : format("%s", folder);
}

char *absolute(const char *path)
{
    return *path == '/' ? format("%s", path) : format("%s/%s", getcwd(NULL, 0), path);
}

/* Also keeps a compiler cache that poses as the compiler from finding the shim again. */
static void leave_path(void)
{
    const char *ours = in_folder(WRAP_COMPILERS);
    char *rest = getenv("PATH"), *kept = NULL;
    rest = strdup(rest ? rest : "/usr/local/bin:/usr/bin:/bin");
    for (char *folder; (folder = strsep(&rest, ":"));)
        if (!is(folder, ours))
            kept = kept ? format("%s:%s", kept, folder) : folder;
    setenv("PATH", kept ? kept : "", 1);
}

char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return absolute(name);
    char *rest = format("%s", getenv("PATH"));
    for (char *folder; (folder = strsep(&rest, ":"));) {
        char *path = format("%s/%s", *folder ? folder : ".", name), *real = realpath(path, NULL);
        if (real && access(real, X_OK) == 0 && !is(real, in_folder(WRAP_SHIM)))
            return absolute(path);
    }
    return NULL;
}

int exit_code_of(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run(char *const *argv, char **output)
{
    int capture = output ? memfd_create("output", MFD_CLOEXEC) : -1, status;
    pid_t child = fork();
    if (child == 0) {
        if (output)
            dup2(capture, STDOUT_FILENO);
        execvp(argv[0], argv);
        die(argv[0]);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        die(argv[0]);
    if (output && !(*output = read_file(format("/proc/self/fd/%d", capture), NULL)))
        die(argv[0]);
    return exit_code_of(status);
}

static char *real_compiler(const char *called, const char *name)
{
    char *named =
        strchr(called, '/') ? read_file(format("%s" WRAP_REAL_SUFFIX, called), NULL) : NULL;
    char *compiler = find_program(named ? named : name);
    errno = ENOENT;
    if (!compiler)
        die(name);
    return compiler;
}

int main(int argc, char **argv)
{
    const char *slash = strrchr(argv[0], '/'), *name = slash ? slash + 1 : argv[0];
    if (is(name, WRAP_SHIM) && argc > 3 && is(argv[1], SHIM_WATCH))
        return act_as_watcher(argv[2], argv + 3);
    leave_path();
    if (is(name, "ld") || after(name, "ld."))
        return act_as_linker(argv + 1);
    if (is(name, "lto-wrapper"))
        return act_as_lto_wrapper(argv);
    if (is(name, WRAP_SHIM) && argc > 1)
        return act_as_compiler(real_compiler("", argv[1]), argv + 2);
    return act_as_compiler(real_compiler(argv[0], name), argv + 1);
}
