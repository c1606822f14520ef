/* The code that one process has mapped. */
#pragma once

#include "profile/images.h"
#include <sys/types.h>

typedef struct Space Space;

Space *space_new(Images *images);
Space *space_copy(const Space *space);
void space_free(Space *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Space, space_free)

/* A later mapping hides earlier ones. */
void space_map(Space *space, guint64 start, guint64 size, guint64 offset, const char *path);

/* Replaces the mappings with the executable ones that a live process has now. */
void space_read(Space *space, pid_t pid);

bool space_contains(const Space *space, guint64 address);
Place space_place(Space *space, guint64 address);
