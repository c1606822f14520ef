/* The rollback journal is used rather than a write-ahead log: between writes the history is then
 * one file, which can be cached, copied or read from a read-only folder. */
#include "store/history_db.h"

#include "base/interrupt.h"
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>

#define APPLICATION_ID 0x77687973 /* "whys" */
#define SCHEMA_VERSION 1
#define BUSY_PAUSE_US 10000
#define BUSY_TRIES 60000
#define BATCH 40 /* readings in one statement, which costs more to start than a row does */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

#define SET_PRAGMA(name, value) "PRAGMA " name " = " G_STRINGIFY(value) ";"

static const char schema[] =
    "CREATE TABLE series (id INTEGER PRIMARY KEY, name TEXT NOT NULL, machine TEXT NOT NULL,"
    " metric TEXT NOT NULL, unit TEXT NOT NULL, per_second INTEGER NOT NULL, better TEXT NOT NULL,"
    " UNIQUE (name, machine, metric));"
    "CREATE TABLE commits (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, time REAL);"
    "CREATE TABLE readings (series_id INTEGER NOT NULL REFERENCES series,"
    " commit_id INTEGER NOT NULL REFERENCES commits, value REAL NOT NULL,"
    " position INTEGER NOT NULL, PRIMARY KEY (series_id, commit_id, value)) WITHOUT ROWID;"
    "CREATE TABLE counters (next_position INTEGER NOT NULL); INSERT INTO counters VALUES "
    "(0);" SET_PRAGMA("application_id", APPLICATION_ID) SET_PRAGMA("user_version", SCHEMA_VERSION);

static const char *const unit_names[] = {[UNIT_SECONDS] = "seconds",
                                         [UNIT_BYTES] = "bytes",
                                         [UNIT_COUNT] = "count",
                                         [UNIT_RATIO] = "ratio"};

bool history_db_recognise(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool found = fread(start, sizeof start, 1, file) == 1 && !memcmp(start, magic, sizeof magic);
    fclose(file);
    return found;
}

static bool db_fail(sqlite3 *db, GError **error)
{
    if (!interrupt_check(error))
        return false;
    int cause = sqlite3_errcode(db) == SQLITE_CANTOPEN ? sqlite3_system_errno(db) : 0;
    return fail(error, "%s", cause ? g_strerror(cause) : sqlite3_errmsg(db));
}

static bool db_exec(sqlite3 *db, const char *sql, GError **error)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || db_fail(db, error);
}

static bool db_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, GError **error)
{
    return sqlite3_prepare_v2(db, sql, -1, statement, NULL) == SQLITE_OK || db_fail(db, error);
}

/* Runs a statement, and stores the first column of its row unless `result` is NULL. */
static bool db_step(sqlite3_stmt *statement, gint64 *result, GError **error)
{
    int status = sqlite3_step(statement);
    if (result && status == SQLITE_ROW)
        *result = sqlite3_column_int64(statement, 0);
    if (sqlite3_reset(statement) != SQLITE_OK)
        return db_fail(sqlite3_db_handle(statement), error);
    return !result || status == SQLITE_ROW || fail(error, "the database is damaged");
}

static bool db_integer(sqlite3 *db, const char *sql, gint64 *result, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    return db_prepare(db, sql, &statement, error) && db_step(statement, result, error);
}

static int wait_for_lock(G_GNUC_UNUSED void *data, int tries)
{
    g_usleep(BUSY_PAUSE_US);
    return tries < BUSY_TRIES && !interrupt_requested();
}

/* Readers open for writing too where they may, so as to roll back what a killed writer left. */
static bool db_open(const char *path, int flags, sqlite3 **db, GError **error)
{
    /* SQLite would write to a device, and leave a journal beside it. */
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "it is not a regular file");
    /* As it is, a name such as ":memory:" or "file:x" would mean something else to SQLite. */
    g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    flags |= SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(plain, db, flags, NULL) != SQLITE_OK)
        return db_fail(*db, error);
    sqlite3_busy_handler(*db, wait_for_lock, NULL);
    sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    return db_exec(*db, "PRAGMA synchronous = EXTRA; PRAGMA cache_size = -32000", error);
}

static bool check_schema(sqlite3 *db, bool *empty, GError **error)
{
    gint64 application = 0, version = 0, tables = 0;
    if (!db_integer(db, "PRAGMA application_id", &application, error) ||
        !db_integer(db, "PRAGMA user_version", &version, error) ||
        !db_integer(db, "SELECT count(*) FROM sqlite_master", &tables, error))
        return false;
    *empty = application == 0 && tables == 0;
    if (*empty)
        return true;
    if (application != APPLICATION_ID)
        return fail(error, "this database is not a whyslower history");
    return version == SCHEMA_VERSION ||
           fail(error, "its schema has version %" G_GINT64_FORMAT ", and this whyslower knows %d",
                version, SCHEMA_VERSION);
}

static void bind_texts(sqlite3_stmt *statement, const char *const *texts, int count)
{
    for (int i = 0; i < count; i++)
        sqlite3_bind_text(statement, i + 1, texts[i], -1, SQLITE_STATIC);
}

static bool store_commits(sqlite3 *db, const GPtrArray *commits, gint64 *ids, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = NULL;
    if (!db_prepare(db,
                    "INSERT INTO commits (name, time) VALUES (?, ?) ON CONFLICT (name)"
                    " DO UPDATE SET time = coalesce(time, excluded.time) RETURNING id",
                    &insert, error))
        return false;
    for (guint i = 0; i < commits->len; i++) {
        const Commit *commit = commits->pdata[i];
        sqlite3_bind_text(insert, 1, commit->id, -1, SQLITE_STATIC);
        sqlite3_bind_double(insert, 2, commit->time); /* NaN becomes NULL */
        if (!db_step(insert, &ids[i], error))
            return false;
    }
    return true;
}

typedef struct {
    sqlite3_stmt *add_series, *add_one, *add_batch;
    const gint64 *commit_ids;
    gint64 position;
    HistoryAdded *counts;
} Writer;

static bool prepare_insert(sqlite3 *db, guint rows, sqlite3_stmt **statement, GError **error)
{
    g_autoptr(GString) sql = g_string_new("INSERT OR IGNORE INTO readings VALUES ");
    for (guint i = 0; i < rows; i++)
        g_string_append_printf(sql, "%s(?1, ?, ?, ?)", i ? ", " : "");
    return db_prepare(db, sql->str, statement, error);
}

static bool store_values(Writer *writer, gint64 series_id, const GArray *readings, GError **error)
{
    for (guint i = 0; i < readings->len;) {
        int rows = readings->len - i >= BATCH ? BATCH : 1;
        sqlite3_stmt *insert = rows > 1 ? writer->add_batch : writer->add_one;
        sqlite3_bind_int64(insert, 1, series_id);
        for (int row = 0; row < rows; row++, i++) {
            const Reading *reading = &g_array_index(readings, Reading, i);
            sqlite3_bind_int64(insert, 3 * row + 2, writer->commit_ids[reading->commit->index]);
            sqlite3_bind_double(insert, 3 * row + 3, reading->value);
            sqlite3_bind_int64(insert, 3 * row + 4, writer->position + i);
        }
        if (!db_step(insert, NULL, error))
            return false;
        int added = sqlite3_changes(sqlite3_db_handle(insert));
        writer->counts->added += added;
        writer->counts->known += rows - added;
    }
    return interrupt_check(error);
}

static bool store_series(Writer *writer, const HistorySeries *series, GError **error)
{
    const Measure *measure = &series->measure;
    const char *better = measure->undirected ? "" : measure->higher_is_better ? "higher" : "lower";
    const char *texts[] = {series->name, series->machine, measure->metric,
                           unit_names[measure->unit], better};
    bind_texts(writer->add_series, texts, G_N_ELEMENTS(texts));
    sqlite3_bind_int(writer->add_series, 6, measure->per_second);
    gint64 id = 0;
    return db_step(writer->add_series, &id, error) &&
           store_values(writer, id, series->readings, error);
}

static bool store_readings(sqlite3 *db, const History *history, Writer writer, GError **error)
{
    g_autoptr(sqlite3_stmt) add_series = NULL, add_one = NULL, add_batch = NULL;
    if (!db_integer(db, "SELECT next_position FROM counters", &writer.position, error) ||
        !db_prepare(db,
                    "INSERT INTO series (name, machine, metric, unit, better, per_second)"
                    " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name, machine, metric) DO UPDATE"
                    " SET better = iif(excluded.better = '', better, excluded.better) RETURNING id",
                    &add_series, error) ||
        !prepare_insert(db, 1, &add_one, error) || !prepare_insert(db, BATCH, &add_batch, error))
        return false;
    writer.add_series = add_series;
    writer.add_one = add_one;
    writer.add_batch = add_batch;
    guint longest = 0;
    for (guint i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history->series->pdata[i];
        longest = MAX(longest, series->readings->len);
        if (series->readings->len && !store_series(&writer, series, error))
            return false;
    }
    g_autofree char *advance =
        g_strdup_printf("UPDATE counters SET next_position = next_position + %u", longest);
    return db_exec(db, advance, error);
}

bool history_db_add(const char *path, const History *history, HistoryAdded *counts, GError **error)
{
    g_autoptr(sqlite3) db = NULL; /* closing it rolls back */
    g_autofree gint64 *commit_ids = g_new0(gint64, history->commits->len + 1);
    bool empty = false;
    *counts = (HistoryAdded){0};
    if (db_open(path, SQLITE_OPEN_CREATE, &db, error) && db_exec(db, "BEGIN IMMEDIATE", error) &&
        check_schema(db, &empty, error) && (!empty || db_exec(db, schema, error)) &&
        store_commits(db, history->commits, commit_ids, error) &&
        store_readings(db, history, (Writer){.commit_ids = commit_ids, .counts = counts}, error) &&
        db_exec(db, "COMMIT", error))
        return true;
    g_prefix_error(error, "nothing was added to %s: ", path);
    return false;
}

static const char *column_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

/* `by_id` maps each row's id to its Commit. */
static bool load_commits(sqlite3 *db, History *history, GHashTable *by_id, GError **error)
{
    g_autoptr(sqlite3_stmt) row = NULL;
    if (!db_prepare(db, "SELECT id, name, time FROM commits ORDER BY id", &row, error))
        return false;
    while (sqlite3_step(row) == SQLITE_ROW) {
        Commit *commit = history_commit(history, column_text(row, 1));
        if (sqlite3_column_type(row, 2) != SQLITE_NULL)
            commit->time = sqlite3_column_double(row, 2);
        g_hash_table_insert(by_id, GINT_TO_POINTER(sqlite3_column_int(row, 0)), commit);
    }
    return sqlite3_reset(row) == SQLITE_OK || db_fail(db, error);
}

static HistorySeries *series_in(sqlite3_stmt *row, History *history)
{
    Measure measure = {.metric = measure_intern(column_text(row, 3)),
                       .unit = UNIT_COUNT,
                       .scale = 1,
                       .per_second = sqlite3_column_int(row, 5),
                       .higher_is_better = g_str_equal(column_text(row, 6), "higher"),
                       .undirected = !*column_text(row, 6)};
    for (guint unit = 0; unit < G_N_ELEMENTS(unit_names); unit++)
        if (g_str_equal(column_text(row, 4), unit_names[unit]))
            measure.unit = unit;
    return history_series(history, column_text(row, 1), column_text(row, 2), measure);
}

typedef struct {
    gint64 position;
    Reading reading;
} Placed;

static int by_position(gconstpointer a, gconstpointer b)
{
    gint64 left = ((const Placed *)a)->position, right = ((const Placed *)b)->position;
    return (left > right) - (left < right);
}

static bool load_readings(sqlite3_stmt *row, GHashTable *commits, HistorySeries *series,
                          GError **error)
{
    g_autoptr(GArray) placed = g_array_new(false, false, sizeof(Placed));
    while (sqlite3_step(row) == SQLITE_ROW) {
        Commit *commit = g_hash_table_lookup(commits, GINT_TO_POINTER(sqlite3_column_int(row, 0)));
        Placed next = {sqlite3_column_int64(row, 2), {commit, sqlite3_column_double(row, 1)}};
        if (commit)
            g_array_append_val(placed, next);
    }
    if (sqlite3_reset(row) != SQLITE_OK)
        return db_fail(sqlite3_db_handle(row), error);
    g_array_sort(placed, by_position);
    for (guint i = 0; i < placed->len; i++) {
        Reading reading = g_array_index(placed, Placed, i).reading;
        history_series_add(series, reading.commit, reading.value);
    }
    return interrupt_check(error);
}

static bool load_all(sqlite3 *db, History *history, GError **error)
{
    g_autoptr(GHashTable) commits = g_hash_table_new(NULL, NULL);
    g_autoptr(sqlite3_stmt) row = NULL, readings = NULL;
    if (!load_commits(db, history, commits, error) ||
        !db_prepare(db,
                    "SELECT id, name, machine, metric, unit, per_second, better FROM series"
                    " ORDER BY id",
                    &row, error) ||
        !db_prepare(db, "SELECT commit_id, value, position FROM readings WHERE series_id = ?",
                    &readings, error))
        return false;
    while (sqlite3_step(row) == SQLITE_ROW) {
        sqlite3_bind_int64(readings, 1, sqlite3_column_int64(row, 0));
        if (!load_readings(readings, commits, series_in(row, history), error))
            return false;
    }
    return sqlite3_reset(row) == SQLITE_OK || db_fail(db, error);
}

bool history_db_load(const char *path, History *history, GError **error)
{
    g_autoptr(sqlite3) db = NULL;
    bool empty = false;
    if (db_open(path, 0, &db, error) && db_exec(db, "BEGIN", error) &&
        check_schema(db, &empty, error) && (empty || load_all(db, history, error)))
        return true;
    g_prefix_error(error, "cannot read %s: ", path);
    return false;
}
