/* Which of a tree's programs and libraries get opened, however briefly. */
#pragma once

#include <glib.h>

typedef struct OpenWatch OpenWatch;

OpenWatch *open_watch_new(const char *tree);
void open_watch_free(OpenWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenWatch, open_watch_free)

/* `known`, which may be NULL, and then the paths of the other files that were opened. */
GStrv open_watch_files(OpenWatch *watch, char *const *known);
