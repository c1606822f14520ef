#include "model/measure.h"

#include <glib.h>

/* g_intern_string() abandons its table each time it grows, which a file of many units makes dear.
 */
const char *measure_intern(const char *metric)
{
    static GMutex lock;
    static GStringChunk *names;
    g_mutex_lock(&lock);
    if (!names)
        names = g_string_chunk_new(1024);
    const char *interned = g_string_chunk_insert_const(names, metric);
    g_mutex_unlock(&lock);
    return interned;
}

const char *measure_key(const Measure *measure)
{
    return g_str_equal(measure->metric, "time") ? "wall" : measure->metric;
}
