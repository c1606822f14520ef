#include "launcher/lookup.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Searching costs as much as a twentieth of a very short run. */
enum { REMEMBERED = 8 };

typedef struct {
    char *folders, *program;
} Memory;

static Memory memories[REMEMBERED];
static unsigned memory_count;

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool recall(const char *name, const char *folders, char *program)
{
    for (const Memory *memory = memories; memory < memories + memory_count; memory++)
        if (strcmp(strrchr(memory->program, '/') + 1, name) == 0 &&
            strcmp(memory->folders, folders) == 0)
            return access(strcpy(program, memory->program), X_OK) == 0;
    return false;
}

static void remember(const char *folders, const char *program)
{
    if (memory_count == REMEMBERED)
        lookup_forget();
    Memory memory = {strdup(folders), strdup(program)};
    if (!memory.folders || !memory.program)
        exit(1);
    memories[memory_count++] = memory;
}

static bool search(const char *name, const char *folders, char *program)
{
    bool depends_on_directory = false;
    const char *folder = folders;
    do {
        int length = strcspn(folder, ":");
        depends_on_directory |= *folder != '/';
        snprintf(program, PATH_MAX, "%.*s/%s", length ? length : 1, length ? folder : ".", name);
        if (is_program(program)) {
            if (!depends_on_directory)
                remember(folders, program);
            return true;
        }
        folder += length;
    } while (*folder++);
    errno = ENOENT;
    return false;
}

bool lookup_program(const char *name, const char *folders, char program[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(program, PATH_MAX, "%s", name) > 0;
    if (!folders)
        folders = "/usr/local/bin:/usr/bin:/bin";
    return recall(name, folders, program) || search(name, folders, program);
}

void lookup_forget(void)
{
    while (memory_count > 0) {
        free(memories[--memory_count].folders);
        free(memories[memory_count].program);
    }
}
