/* The order of a History's commits. */
#pragma once

#include "model/history.h"

/* Gives the commits that the repository in `directory` knows their rank, and returns how many
 * those are: 0 without git or a repository. */
guint history_rank_commits(History *history, const char *directory);

/* Gives those commits their time, and completes abbreviated hashes, for storing them. */
void history_complete_commits(History *history, const char *directory);

/* One Reading for each commit, with the median of its values. They go by date if all have one, and
 * else as they came; those that git knows then trade places so as to be in its order. */
GArray *series_points(const HistorySeries *series);
