#include "profile/probe.h"

void target_add_hit(Target *target, Space *space, Hit hit, const Registers *registers)
{
    Recording *recording = target->recording;
    Place place = space_place(space, registers->ip);
    hit.ip = registers->ip;
    hit.first = recording->places->len;
    hit.depth = 1;
    g_array_append_val(recording->places, place);
    g_array_append_val(recording->hits, hit);
}

void target_add_stack(Target *target, Space *space, Hit hit, const Registers *registers,
                      const void *stack, size_t stack_size)
{
    Recording *recording = target->recording;
    hit.ip = registers->ip;
    hit.first = recording->places->len;
    hit.whole = unwind(space, registers, stack, stack_size, recording->places);
    hit.depth = (guint16)(recording->places->len - hit.first);
    g_array_append_val(recording->stacks, hit);
}

GHashTable *spaces_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)space_free);
}

Space *spaces_get(GHashTable *spaces, const Target *target, guint32 pid)
{
    Space *space = g_hash_table_lookup(spaces, GUINT_TO_POINTER(pid));
    if (!space) {
        space = space_new(target->images);
        g_hash_table_insert(spaces, GUINT_TO_POINTER(pid), space);
    }
    return space;
}

guint64 monotonic_ns(void)
{
    return (guint64)g_get_monotonic_time() * 1000;
}
