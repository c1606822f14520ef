#include "store/anonymise.h"

#include "store/redact.h"

typedef struct {
    GRegex *path_start, *user, *author;
    GHashTable *folders, *hosts; /* each name to its number */
} Masks;

static const char path_ends[] = " \t\n'\"`=,;:|&<>(){}";

/* A slash that starts a word or follows an option such as -I, unless a system's folder follows. */
static const char path_start_pattern[] =
    "(?:(?<![\\w.~}/-])|(?<=-[A-Za-z])|(?<=://)|(?=/home/))"
    "/(?!(?:usr|s?bin|lib\\d*|etc|proc|sys|dev(?!/shm/))(?:/|$|[^\\w.-]))(?=[^/\\s])";

/* As `bisect` describes a commit: TITLE (AUTHOR, DATE). */
static const char author_pattern[] =
    "(?<= \\()(?:[^()\\n]|\\([^()\\n]*\\))*, (?=\\d{4}-\\d\\d-\\d\\d\\))";

/* Takes `name`. */
static guint number_of(GHashTable *numbers, char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    number = number ? number : g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, name, GUINT_TO_POINTER(number));
    return number;
}

static bool is_folder(const char *text, size_t length)
{
    g_autofree char *path = g_strndup(text, length);
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_equal(path, "/Users");
}

/* How much of the text is a path's folder, or 0: '/x/d' may be a pattern for sed. Only the disk
 * can tell that a space is part of a name. */
static size_t folder_length(const char *text)
{
    size_t top = 1 + MIN(strcspn(text + 1, "/"), strcspn(text + 1, path_ends)), length = top;
    if (!is_folder(text, top))
        return 0;
    for (size_t end = top; text[end] && end <= length + NAME_MAX;) {
        size_t rest = MIN(strcspn(text + end + 1, "/"), strcspn(text + end + 1, path_ends));
        bool descends = text[end] == '/';
        if (descends && end > length && !is_folder(text, end))
            break;
        end += 1 + rest;
        if (rest && is_folder(text, end))
            length = end;
    }
    const char *last = memrchr(text + length, '/', strcspn(text + length, path_ends));
    length = last ? (size_t)(last - text) : length;
    return length == strlen("/tmp") && g_str_has_prefix(text, "/tmp") ? 0 : length;
}

static char *without_folders(const Masks *masks, const char *text)
{
    GString *out = g_string_new(NULL);
    int done = 0, start;
    for (int from = 0; strchr(text + from, '/');) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(masks->path_start, text, -1, from, 0, &match, NULL))
            break;
        g_match_info_fetch_pos(match, 0, &start, &from);
        size_t length = folder_length(text + start);
        if (!length)
            continue;
        g_string_append_printf(out, "%.*s" HIDDEN_FOLDER "%u", start - done, text + done,
                               number_of(masks->folders, g_strndup(text + start, length)));
        from = done = start + (int)length;
    }
    return g_string_free(g_string_append(out, text + done), false);
}

static char *without_hosts(const Masks *masks, const char *text)
{
    static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-";
    GString *out = g_string_new(NULL);
    while (*text) {
        size_t length = strspn(text, letters);
        while (length > 0 && text[length - 1] == '.')
            length--;
        g_autofree char *word = g_strndup(text, length = MAX(length, 1));
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(masks->hosts, word));
        if (number)
            g_string_append_printf(out, "HOST%u", number);
        else
            g_string_append(out, word);
        text += length;
    }
    return g_string_free(out, false);
}

static char *masked(const void *data, const char *text)
{
    const Masks *masks = data;
    g_autofree char *a = without_folders(masks, text);
    g_autofree char *b = g_regex_replace_literal(masks->user, a, -1, 0, "USER", 0, NULL);
    g_autofree char *c = b ? g_regex_replace_literal(masks->author, b, -1, 0, "", 0, NULL) : NULL;
    return c ? without_hosts(masks, c) : NULL;
}

/* Ours, and those that imported files and histories name. */
static void number_hosts(GHashTable *hosts, json_object *document)
{
    const char *ours = g_get_host_name();
    if (!g_str_has_prefix(ours, "localhost")) {
        number_of(hosts, g_strdup(ours));
        number_of(hosts, g_strndup(ours, strcspn(ours, ".")));
    }
    json_object *named = json_get(document, "hosts");
    for (size_t i = 0; i < json_length(named); i++)
        if (json_at(named, i))
            number_of(hosts, g_strdup(json_object_get_string(json_at(named, i))));
}

/* Names such as `root` and `test` are words too, so the user's counts only in `NAME@` or `~NAME`.
 */
static GRegex *find_user(void)
{
    g_autofree char *name = g_regex_escape_string(g_get_user_name(), -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s(?=@)|(?<=~)%s\\b", name, name);
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static void drop_file_facts(json_object *programs)
{
    for (size_t i = 0; i < json_length(programs); i++) {
        if (!json_get(json_at(programs, i), "path"))
            continue;
        json_object_object_del(json_at(programs, i), "path");
        json_object_object_del(json_at(programs, i), "modified");
    }
}

void result_anonymise(json_object *document)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_OPTIMIZE;
    g_autoptr(GRegex) path_start = g_regex_new(path_start_pattern, flags, 0, NULL);
    g_autoptr(GRegex) author = g_regex_new(author_pattern, flags, 0, NULL);
    g_autoptr(GRegex) user = find_user();
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    number_hosts(hosts, document);
    drop_file_facts(json_get(document, "programs"));
    result_rewrite_texts(document, masked, &(Masks){path_start, user, author, folders, hosts});
}
