/* The files that one side needs at the far end, with the libraries that its programs load. */
#pragma once

#include "run/courier.h"

typedef struct {
    Courier *courier;
    GHashTable *seen;
    GPtrArray *library_folders; /* there, for libraries that programs seek by an absolute path */
} Parcel;

Parcel parcel_new(Courier *courier);
void parcel_clear(Parcel *parcel);

/* Sends a file, or a folder with all but `.git` in it. `path` is absolute and canonical. */
bool parcel_add(Parcel *parcel, const char *path, GError **error);

/* Whether a path belongs to the operating system, and so means the far machine's own file. */
bool is_system_path(const char *path);
