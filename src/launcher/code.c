#include "launcher/code.h"

#include "launcher/wire.h"
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 1024 };

static char *files[MAX_FILES];
static unsigned file_count;

static void report(const char *path)
{
    for (unsigned i = 0; i < file_count; i++)
        if (strcmp(files[i], path) == 0)
            return;
    if (file_count < MAX_FILES && (files[file_count] = strdup(path))) {
        file_count++;
        wire_send(FRAME_CODE_FILE, path, strlen(path));
    }
}

void code_begin(const char *program)
{
    while (file_count > 0)
        free(files[--file_count]);
    char path[PATH_MAX];
    if (realpath(program, path))
        report(path);
}

static void report_if_binary(const char *word)
{
    char path[PATH_MAX], magic[SELFMAG];
    struct stat status;
    if (!strchr(word, '/') || !realpath(word, path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0)
        report(path);
    close(fd);
}

void code_add_named(char *const *argv)
{
    for (; *argv; argv++) {
        report_if_binary(*argv);
        char *words = strdup(*argv), *rest = words;
        for (const char *word; (word = strsep(&rest, " \t\n'\"<>|&;()=`"));)
            report_if_binary(word);
        free(words);
    }
}

void code_look_at(pid_t pid, void *unused __attribute__((unused)))
{
    char line[PATH_MAX + 128];
    snprintf(line, sizeof line, "/proc/%d/maps", pid);
    FILE *maps = fopen(line, "re");
    if (!maps)
        return;
    /* "START-END r-xp OFFSET DEVICE INODE PATH" */
    while (fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (path && strstr(line, " r-xp ") && !strstr(path, " (deleted)"))
            report(path);
    }
    fclose(maps);
}
