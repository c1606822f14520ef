/* A History in an SQLite file. Any number of processes may use one file at once. */
#pragma once

#include "base/error.h"
#include "model/history.h"

bool history_db_recognise(const char *path);

typedef struct {
    guint64 added, known; /* readings */
} HistoryAdded;

/* Makes the file if it is missing, and adds all of `history` or nothing. Nothing is ever replaced:
 * another value for a commit is kept as a repeat, and one that is already there is passed over. */
bool history_db_add(const char *path, const History *history, HistoryAdded *counts, GError **error);

/* Adds the file's contents to `history`. */
bool history_db_load(const char *path, History *history, GError **error);
