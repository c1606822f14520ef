/* An append-only list of JSON records that survives Ctrl-C and a kill. */
#pragma once

#include "base/json.h"

typedef struct Journal Journal;

/* Opens or makes the journal that `key` names in `folder`, and removes long-abandoned ones.
 * Fails if another process has it open. */
Journal *journal_open(const char *folder, const char *key, GError **error);
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

/* The whole records that it held when opened, as a JSON array. */
json_object *journal_records(const Journal *journal);

bool journal_append(Journal *journal, json_object *record, GError **error);

/* Forgets every record. A journal that is closed empty leaves no file. */
bool journal_clear(Journal *journal, GError **error);
