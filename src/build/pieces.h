/* The pieces of a program that a linker can move one by one, read from its link map. */
#pragma once

#include <glib.h>

typedef enum { REGION_TEXT, REGION_RODATA, REGION_DATA, REGION_BSS, REGION_COUNT } Region;

typedef struct {
    char *pattern; /* selects it in a linker script */
    Region region;
    guint group; /* code that the compiler marked as cold, hot and so on stays together */
    guint64 size;
} Piece;

/* Maps each pattern, which the same piece has in other builds too, to its Piece.
 * `map` is the text that GNU ld or lld writes for -Map. */
GHashTable *pieces_from_map(const char *map);

/* ".text" and so on. */
const char *region_name(Region region);
