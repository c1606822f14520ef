/* Draws a layout from a seed. Pure: the same arguments give the same text. */
#pragma once

#include "build/links.h"
#include "build/pieces.h"

/* A linker script that orders and pads the pieces, for GNU ld or lld.
 * With the `other` side's pieces, each gets room for the larger of its two versions. Both sides
 * then have it at the same offset in its page, so the luck of a layout cancels in their ratio. */
char *arrange_script(GHashTable *pieces, GHashTable *other, Linker linker, guint32 seed);

/* The options that make lld or mold shuffle the sections by themselves. */
void arrange_add_shuffle(GStrvBuilder *options, Linker linker, guint32 seed);

/* C source for an object that shifts the heap, and with `padding` holds sections to shuffle in. */
char *arrange_source(guint32 seed, bool padding);
