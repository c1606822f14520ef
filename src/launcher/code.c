#include "launcher/code.h"

#include "launcher/lookup.h"
#include "launcher/stolen.h"
#include "launcher/tree.h"
#include "launcher/wire.h"
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 1024 };

typedef struct {
    char *path;
    bool named;
    int64_t seen_at_ns, busy_ns, running_ns;
} CodeFile;

static CodeFile files[MAX_FILES];
static unsigned file_count;
static int64_t look_ns, previous_look_ns;

/* NULL if there is no room. */
static CodeFile *find_or_add(const char *path)
{
    for (unsigned i = 0; i < file_count; i++)
        if (strcmp(files[i].path, path) == 0)
            return &files[i];
    if (file_count == MAX_FILES)
        return NULL;
    files[file_count] = (CodeFile){strdup(path)};
    return files[file_count].path ? &files[file_count++] : NULL;
}

static void add_named(const char *program)
{
    char path[PATH_MAX];
    CodeFile *file = realpath(program, path) ? find_or_add(path) : NULL;
    if (file)
        file->named = true;
}

void code_begin(const char *program)
{
    look_ns = 0;
    add_named(program);
}

static void add_if_binary(const char *path)
{
    char magic[SELFMAG];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0)
        add_named(path);
    close(fd);
}

static void add_paths(const char *text)
{
    if (strchr(text, '/'))
        add_if_binary(text);
    char *words = strdup(text), *rest = words;
    for (const char *word; (word = strsep(&rest, " \t\n'\"<>|&;()=`"));)
        if (strchr(word, '/'))
            add_if_binary(word);
    free(words);
}

/* The first word of each simple command, after `exec` and assignments. */
static void add_commands(const char *script, const char *folders)
{
    char *commands = strdup(script), *rest = commands, program[PATH_MAX];
    for (char *command; (command = strsep(&rest, "\n|&;(`"));) {
        const char *word = strtok(command, " \t<>)");
        while (word && (strcmp(word, "exec") == 0 || strchr(word, '=')))
            word = strtok(NULL, " \t<>)");
        if (word && lookup_program(word, folders, program))
            add_if_binary(program);
    }
    free(commands);
}

void code_add_named(char *const *argv, const char *folders)
{
    for (char *const *word = argv; *word; word++)
        add_paths(*word);
    if (fnmatch("*sh", argv[0], 0) == 0 && argv[1] && strcmp(argv[1], "-c") == 0 && argv[2])
        add_commands(argv[2], folders);
}

/* Looks add up many brief processes. They are few, though, and may all find one stage of a pipeline
 * waiting, so the CPU time of its process counts too. */
static void add_sighting(const char *path, bool idle, int64_t running_ns)
{
    CodeFile *file = find_or_add(path);
    if (!file)
        return;
    file->running_ns = MAX(file->running_ns, running_ns);
    if (!idle && file->seen_at_ns != look_ns) {
        file->seen_at_ns = look_ns;
        file->busy_ns += look_ns - previous_look_ns;
    }
}

static void look_at(pid_t pid, void *unused __attribute__((unused)))
{
    char line[PATH_MAX + 128];
    snprintf(line, sizeof line, "/proc/%d/maps", pid);
    FILE *maps = fopen(line, "re");
    if (!maps)
        return;
    bool idle = tree_is_idle(pid);
    int64_t running_ns = scheduling_of(pid).running_ns;
    /* "START-END r-xp OFFSET DEVICE INODE PATH" */
    while (fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (path && strstr(line, " r-xp ") && !strstr(path, " (deleted)"))
            add_sighting(path, idle, running_ns);
    }
    fclose(maps);
}

void code_look(pid_t pid, bool whole_tree, int64_t elapsed_ns)
{
    previous_look_ns = look_ns;
    look_ns = elapsed_ns;
    look_at(pid, NULL);
    if (whole_tree)
        tree_visit(look_at, NULL);
}

/* A script's `sleep` or brief `cat` on one side only would otherwise pass for that side's code. */
static bool is_passing_tool(const CodeFile *file, int64_t wall_ns)
{
    const char *below_usr = strncmp(file->path, "/usr/", 5) == 0 ? file->path + 4 : file->path;
    return !file->named && strncmp(below_usr, "/bin/", 5) == 0 &&
           MAX(file->busy_ns, file->running_ns) < wall_ns / 10;
}

void code_report(int64_t wall_ns)
{
    for (unsigned i = 0; i < file_count; i++) {
        if (!is_passing_tool(&files[i], wall_ns))
            wire_send(FRAME_CODE_FILE, files[i].path, strlen(files[i].path));
        free(files[i].path);
    }
    file_count = 0;
}
