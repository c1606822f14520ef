#include "profile/space.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    guint64 start, size, offset;
    char *path; /* a GRefString */
    Image *image;
    bool opened; /* most libraries never get a sample, so opening waits for one */
} Mapping;

struct Space {
    Images *images;
    GArray *mappings; /* oldest first */
};

static void mapping_clear(Mapping *mapping)
{
    g_ref_string_release(mapping->path);
}

Space *space_new(Images *images)
{
    Space *space = g_new(Space, 1);
    space->images = images;
    space->mappings = g_array_new(false, false, sizeof(Mapping));
    g_array_set_clear_func(space->mappings, (GDestroyNotify)mapping_clear);
    return space;
}

Space *space_copy(const Space *space)
{
    Space *copy = space_new(space->images);
    g_array_append_vals(copy->mappings, space->mappings->data, space->mappings->len);
    for (guint i = 0; i < copy->mappings->len; i++)
        g_ref_string_acquire(g_array_index(copy->mappings, Mapping, i).path);
    return copy;
}

void space_free(Space *space)
{
    g_array_unref(space->mappings);
    g_free(space);
}

void space_map(Space *space, guint64 start, guint64 size, guint64 offset, const char *path)
{
    /* JIT compilers remap the same pages all the time. */
    for (guint i = space->mappings->len; i-- > 0;) {
        const Mapping *old = &g_array_index(space->mappings, Mapping, i);
        if (old->start >= start && old->start + old->size <= start + size)
            g_array_remove_index(space->mappings, i);
    }
    Mapping mapping = {start, size, offset, g_ref_string_new(path)};
    g_array_append_val(space->mappings, mapping);
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH, as proc(5) has it. */
static void read_maps_line(Space *space, char *line)
{
    char *rest;
    guint64 start = g_ascii_strtoull(line, &rest, 16);
    guint64 end = g_ascii_strtoull(rest + 1, &rest, 16);
    if (strlen(rest) < 6 || rest[3] != 'x')
        return;
    guint64 offset = g_ascii_strtoull(rest + 6, &rest, 16);
    for (int field = 0; field < 2; field++) {
        rest += strspn(rest, " ");
        rest += strcspn(rest, " ");
    }
    space_map(space, start, end - start, offset, rest + strspn(rest, " "));
}

void space_read(Space *space, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_array_set_size(space->mappings, 0);
    char *rest;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        read_maps_line(space, line);
}

static Mapping *mapping_at(const Space *space, guint64 address)
{
    for (guint i = space->mappings->len; i-- > 0;) {
        Mapping *mapping = &g_array_index(space->mappings, Mapping, i);
        if (address - mapping->start < mapping->size)
            return mapping;
    }
    return NULL;
}

bool space_contains(const Space *space, guint64 address)
{
    return mapping_at(space, address) != NULL;
}

Place space_place(Space *space, guint64 address)
{
    Mapping *mapping = mapping_at(space, address);
    if (mapping && !mapping->opened) {
        mapping->image = images_open(space->images, mapping->path);
        mapping->opened = true;
    }
    guint64 linked;
    if (mapping && mapping->image &&
        image_address_of_offset(mapping->image, address - mapping->start + mapping->offset,
                                &linked))
        return (Place){mapping->image, linked};
    return (Place){NULL, address};
}
