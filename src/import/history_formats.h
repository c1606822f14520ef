/* The readers behind history_parse(). */
#pragma once

#include "import/csv.h"
#include "import/history.h"

bool history_is_data_js(const char *text);
bool history_read_data_js(History *history, char *text, const char *name,
                          const HistoryDefaults *defaults, GError **error);

bool history_is_table(const CsvTable *table);
bool history_read_table(History *history, const CsvTable *table, const char *name,
                        const HistoryDefaults *defaults, GError **error);

/* `unit` may be NULL or empty. */
Measure history_measure(const char *unit, const HistoryDefaults *defaults);
