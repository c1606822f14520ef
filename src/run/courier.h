/* Copies files to the far end of a Via, between the launcher's runs. A file with the absolute path
 * P here gets the path courier_root() + P there, so relative paths keep their meaning. */
#pragma once

#include "run/via.h"

typedef struct Courier Courier;

Courier *courier_new(const Via *via);
void courier_free(Courier *courier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Courier, courier_free)

const char *courier_root(const Courier *courier);

/* Each does nothing for a path that was already sent. Paths are absolute and canonical. */
bool courier_send_file(Courier *courier, const char *path, GError **error);
void courier_make_folder(Courier *courier, const char *path);
void courier_make_link(Courier *courier, const char *path, const char *target);

/* Waits until all is stored. */
bool courier_flush(Courier *courier, GError **error);

typedef enum { FAR_ABSENT, FAR_OTHER, FAR_SAME } FarFile;

/* What the far end has at that very path: the same folder, or the same version of a file. */
FarFile courier_compare(Courier *courier, const char *path);
