/* The user's private cache: a folder for each key, held by one process at a time.
 * All its folders have paths of the same length. */
#pragma once

#include "base/error.h"

enum { CACHE_KEY_LENGTH = 24 };

#define CACHE_MANIFEST "manifest" /* an entry's last file to be written */

typedef struct {
    char *folder;
    int lock;
} CacheEntry;

/* Takes the key's folder, as it was left, or else empty. While another process holds it, a second
 * folder is used. */
bool cache_claim(const char *key, CacheEntry *entry, GError **error);
void cache_release(CacheEntry *entry);

/* The folder that cache_claim() would try first, or NULL. */
char *cache_peek(const char *key);

/* Notes how large the entry now is, and evicts others to make room. */
void cache_account(const CacheEntry *entry);

/* Evicts entries that nobody holds, the least recently used first, down to the limit. */
void cache_trim(void);

/* A private folder for small things that eviction leaves alone. `name` is a short word. */
char *cache_folder(const char *name, GError **error);
