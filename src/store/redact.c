#include "store/redact.h"

/* A shorter word is no secret, and is likely to be part of a sentence too. */
enum { SHORTEST_SECRET = 6 };

/* Takes `text`, which may be NULL. */
static void add_text(GPtrArray *texts, GHashTable *seen, char *text)
{
    if (text && *text && !g_hash_table_contains(seen, text) && g_hash_table_add(seen, text))
        g_ptr_array_add(texts, text);
    else
        g_free(text);
}

/* The commands of a suite's file are in no recipe, but a failure quotes its own. Or NULL. */
static char *failed_command(json_object *failure)
{
    const char *message = json_get_text(failure, "message");
    const char *start = message ? strstr(message, "(`") : NULL;
    const char *end = start ? g_strrstr(start + 2, "`)") : NULL;
    return end ? g_strndup(start + 2, end - start - 2) : NULL;
}

GPtrArray *result_commands(json_object *document)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *commands = g_ptr_array_new_with_free_func(g_free);
    json_object *results = json_get(document, "results"), *errors = json_get(document, "errors");
    for (size_t i = 0; i < json_length(results); i++)
        add_text(commands, seen, g_strdup(json_get_text(json_at(results, i), "command")));
    for (size_t i = 0; i < json_length(errors); i++)
        add_text(commands, seen, failed_command(json_at(errors, i)));
    return commands;
}

typedef struct {
    GHashTable *commands; /* each whole command to what stands for it */
    GHashTable *words;
} Secrets;

static const char word_ends[] = " \t\n'\"`=,;:|&<>(){}?@";

static void add_secret(Secrets *secrets, const char *text, bool is_command)
{
    if (is_command && !g_hash_table_contains(secrets->commands, text))
        g_hash_table_insert(
            secrets->commands, g_strdup(text),
            g_strdup_printf("command %u", g_hash_table_size(secrets->commands) + 1));
    g_auto(GStrv) words = g_strsplit_set(text, word_ends, -1);
    for (char **word = words; *word; word++)
        if (strlen(*word) >= SHORTEST_SECRET && strspn(*word, "0123456789.") < strlen(*word))
            g_hash_table_add(secrets->words, g_strdup(*word));
}

static void add_secrets(Secrets *secrets, json_object *words, bool are_options)
{
    for (size_t i = 0; i < json_length(words); i++) {
        const char *text = json_object_get_string(json_at(words, i));
        bool is_name = are_options && text && g_str_has_prefix(text, "--") && !strpbrk(text, " =");
        if (text && !is_name)
            add_secret(secrets, text, !are_options || strchr(text, ' '));
    }
}

static void append_without_words(GString *out, const Secrets *secrets, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, word_ends), stop = length > 0 && text[length - 1] == '.';
        g_autofree char *word = g_strndup(text, length), *bare = g_strndup(text, length - stop);
        bool secret = g_hash_table_contains(secrets->words, word) ||
                      g_hash_table_contains(secrets->words, bare);
        g_string_append(out, secret ? "…" : word);
        text += length;
        if (*text)
            g_string_append_c(out, *text++);
    }
}

static char *redacted(const void *data, const char *text)
{
    const Secrets *secrets = data;
    const char *name = g_hash_table_lookup(secrets->commands, text);
    if (name)
        return g_strdup(name);
    g_auto(GStrv) pieces = g_strsplit(text, "`", -1);
    GString *out = g_string_new(NULL);
    for (guint i = 0; pieces[i]; i++) {
        g_string_append(out, i ? "`" : "");
        if ((name = g_hash_table_lookup(secrets->commands, pieces[i])))
            g_string_append(out, name);
        else
            append_without_words(out, secrets, pieces[i]);
    }
    return g_string_free(out, false);
}

/* The values of these keys are our own words, which readers rely on. */
static bool is_vocabulary(const char *key)
{
    static const char *const keys[] = {"block", "tone",      "tones",   "kind",   "unit",
                                       "style", "alignment", "verdict", "metric", "phase",
                                       "scope", "status",    "class",   "change", NULL};
    return g_strv_contains(keys, key);
}

void result_rewrite_texts(json_object *value, TextRewriter *rewrite, const void *data)
{
    if (json_object_is_type(value, json_type_string)) {
        g_autofree char *text = rewrite(data, json_object_get_string(value));
        json_object_set_string(value, text ? text : "");
    } else if (json_object_is_type(value, json_type_object)) {
        json_object_iter member;
        json_object_object_foreachC(value, member)
        {
            if (!is_vocabulary(member.key))
                result_rewrite_texts(member.val, rewrite, data);
        }
    }
    for (size_t i = 0, count = json_length(value); i < count; i++)
        result_rewrite_texts(json_at(value, i), rewrite, data);
}

void result_drop_commands(json_object *document)
{
    g_autoptr(GHashTable) commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Secrets secrets = {commands, words};
    json_object *results = json_get(document, "results"), *recipe = json_get(document, "recipe");
    g_autoptr(GPtrArray) lines = result_commands(document);
    for (guint i = 0; i < lines->len; i++)
        add_secret(&secrets, lines->pdata[i], true);
    for (size_t i = 0; i < json_length(results); i++)
        if (json_get(json_at(results, i), "parameters"))
            json_object_object_del(json_at(results, i), "parameters");
    add_secrets(&secrets, json_get(recipe, "operands"), false);
    add_secrets(&secrets, json_get(recipe, "options"), true);
    json_object_object_del(document, "recipe");

    /* Commands to copy are made of the user's own. */
    json_object *blocks = json_get(document, "report");
    for (size_t i = json_length(blocks); i-- > 0;)
        if (g_strcmp0(json_get_text(json_at(blocks, i), "block"), "verbatim") == 0 &&
            !json_get(json_at(blocks, i), "needs"))
            json_object_array_del_idx(blocks, i, 1);
    json_object_iter member;
    json_object_object_foreachC(document, member)
    {
        /* A CPU's name may share a word with a command, and is no secret for that. */
        if (!g_str_has_prefix(member.key, "machine"))
            result_rewrite_texts(member.val, redacted, &secrets);
    }
}
