#include "pgo/differences.h"

#include "pgo/manifest.h"

/* One thing that went into an object. An object's Facts are keyed so that counterparts meet. */
typedef struct {
    DifferenceKind kind;
    const char *shown; /* borrowed from the manifest */
    GString *value;
} Fact;

typedef struct {
    const PgoCheck *check;
    GHashTable *found;  /* Differences by key */
    GPtrArray *list;    /* owns them */
    GHashTable *hashes; /* of local files, by path */
} Survey;

static void fact_free(void *fact)
{
    g_string_free(((Fact *)fact)->value, true);
    g_free(fact);
}

static void difference_free(void *data)
{
    Difference *difference = data;
    g_free(difference->subject);
    g_free(difference->sender);
    g_free(difference->receiver);
    g_free(difference);
}

static GHashTable *facts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, fact_free);
}

/* Takes `key`. Of two flags for one setting the last wins; two headers of one name both count. */
static void facts_add(GHashTable *facts, DifferenceKind kind, char *key, const char *shown,
                      const char *value)
{
    Fact *fact = kind == DIFFERS_HEADER ? g_hash_table_lookup(facts, key) : NULL;
    if (fact) {
        g_string_append(fact->value, value);
        g_free(key);
        return;
    }
    fact = g_new(Fact, 1);
    *fact = (Fact){kind, shown, g_string_new(value)};
    g_hash_table_insert(facts, key, fact);
}

/* The setting that a flag is for: -O2 and -O3 share one, as do -mavx and -mno-avx. */
static char *flag_key(const char *flag)
{
    if (g_str_has_prefix(flag, "-O"))
        return g_strdup("-O");
    size_t start = g_str_has_prefix(flag, "--param") ? strlen("--param") + 1 : 0;
    start = MIN(start, strlen(flag));
    GString *key = g_string_new_len(flag, (gssize)(start + strcspn(flag + start, "=")));
    if (g_str_has_prefix(flag, "-fno-") || g_str_has_prefix(flag, "-mno-"))
        g_string_erase(key, 2, 3);
    return g_string_free(key, false);
}

/* System headers lie in other folders on other systems, so they go by what a program includes. */
static char *file_key(const char *path)
{
    const char *include = path[0] == '/' ? g_strrstr(path, "/include/") : NULL;
    if (!include)
        return g_strconcat("\"", path, NULL);
    const char *name = include + strlen("/include/");
    const char *triplet = strstr(name, "-linux-");
    const char *rest = triplet ? strchr(triplet, '/') : NULL;
    return g_strconcat("<", rest && rest == strchr(name, '/') ? rest + 1 : name, NULL);
}

static void facts_add_file(GHashTable *facts, size_t index, const char *path, const char *hash)
{
    if (path && hash)
        facts_add(facts, index ? DIFFERS_HEADER : DIFFERS_SOURCE,
                  index ? file_key(path) : g_strdup("source"), path, hash);
}

static void facts_add_settings(GHashTable *facts, json_object *object)
{
    const char *compiler = json_get_text(object, "compiler");
    if (compiler)
        facts_add(facts, DIFFERS_COMPILER, g_strdup("compiler"), compiler, compiler);
    json_object *flags = json_get(object, "flags");
    for (size_t i = 0; i < json_length(flags); i++) {
        const char *flag = json_object_get_string(json_at(flags, i));
        if (flag && flag[0] == '-')
            facts_add(facts, DIFFERS_FLAG, flag_key(flag), flag, flag);
    }
}

static GHashTable *recorded_facts(json_object *manifest, json_object *object)
{
    GHashTable *facts = facts_new();
    facts_add_settings(facts, object);
    for (size_t i = 0; i < json_length(json_get(object, "files")); i++) {
        json_object *file = manifest_file(manifest, object, i);
        facts_add_file(facts, i, json_get_text(file, "path"), json_get_text(file, "sha256"));
    }
    return facts;
}

static const char *local_hash(Survey *survey, const char *root, const char *path)
{
    char *local = path[0] == '/' ? g_strdup(path) : g_build_filename(root, path, NULL);
    void *hash = NULL;
    if (g_hash_table_lookup_extended(survey->hashes, local, NULL, &hash))
        g_free(local);
    else
        g_hash_table_insert(survey->hashes, local, hash = manifest_hash(local));
    return hash;
}

/* The sender's Facts, with the hashes of the files that lie at the same paths here. A file that is
 * not found may only lie elsewhere, so it is given the benefit of the doubt. */
static GHashTable *local_facts(Survey *survey, json_object *object)
{
    json_object *manifest = survey->check->sender->manifest;
    const char *source = json_get_text(manifest_file(manifest, object, 0), "path");
    const char *root = survey->check->receiver->folder;
    if (!root || !source || !local_hash(survey, root, source))
        root = ".";
    GHashTable *facts = facts_new();
    facts_add_settings(facts, object);
    for (size_t i = 0; i < json_length(json_get(object, "files")); i++) {
        json_object *file = manifest_file(manifest, object, i);
        const char *path = json_get_text(file, "path");
        const char *hash = path ? local_hash(survey, root, path) : NULL;
        facts_add_file(facts, i, path, hash ? hash : json_get_text(file, "sha256"));
    }
    return facts;
}

static void count_difference(Survey *survey, const PgoObject *object, const char *key,
                             DifferenceKind kind, const char *sent, const char *own)
{
    char *identity = g_strdup_printf("%s\n%s", sent ? sent : "", own ? own : "");
    Difference *difference = g_hash_table_lookup(survey->found, identity);
    if (!difference) {
        bool file = kind == DIFFERS_SOURCE || kind == DIFFERS_HEADER;
        difference = g_new(Difference, 1);
        *difference = (Difference){.kind = kind,
                                   .subject = g_strdup(!file ? key
                                                       : own ? own
                                                             : sent),
                                   .sender = g_strdup(sent),
                                   .receiver = g_strdup(own)};
        g_ptr_array_add(survey->list, difference);
    }
    g_hash_table_insert(survey->found, identity, difference);
    difference->objects++;
    difference->misfits += object->misfits;
}

static void compare_facts(Survey *survey, const PgoObject *object, GHashTable *sent,
                          GHashTable *own)
{
    GHashTableIter iterator;
    void *key;
    const Fact *fact;
    g_hash_table_iter_init(&iterator, sent);
    while (g_hash_table_iter_next(&iterator, &key, (void **)&fact)) {
        const Fact *twin = g_hash_table_lookup(own, key);
        if (!twin || !g_string_equal(fact->value, twin->value))
            count_difference(survey, object, key, fact->kind, fact->shown,
                             twin ? twin->shown : NULL);
    }
    g_hash_table_iter_init(&iterator, own);
    while (g_hash_table_iter_next(&iterator, &key, (void **)&fact))
        if (!g_hash_table_contains(sent, key))
            count_difference(survey, object, key, fact->kind, NULL, fact->shown);
}

static void survey_object(Survey *survey, const PgoObject *object)
{
    const PgoSide *sender = survey->check->sender, *receiver = survey->check->receiver;
    json_object *theirs = manifest_object(sender->manifest, object->counts->name);
    json_object *ours = manifest_object(receiver->manifest, object->notes->name);
    if (!theirs)
        return;
    g_autoptr(GHashTable) sent = recorded_facts(sender->manifest, theirs);
    g_autoptr(GHashTable) own =
        ours ? recorded_facts(receiver->manifest, ours) : local_facts(survey, theirs);
    compare_facts(survey, object, sent, own);
}

/* -march=native implies hundreds of -m flags and cache sizes, which only follow from -march. */
static int rank_of(const Difference *difference)
{
    const char *subject = difference->subject;
    bool implied = difference->kind == DIFFERS_FLAG &&
                   ((g_str_has_prefix(subject, "-m") && !g_str_equal(subject, "-march")) ||
                    g_str_has_prefix(subject, "--param"));
    bool lone_header =
        difference->kind == DIFFERS_HEADER && !(difference->sender && difference->receiver);
    return (int)difference->kind + (implied || lone_header ? DIFFERS_HEADER + 1 : 0);
}

/* The likeliest cause is in the most objects that fail, and then in the fewest that do not. */
static int compare_differences(const void *a, const void *b)
{
    const Difference *x = *(Difference *const *)a, *y = *(Difference *const *)b;
    if (x->misfits != y->misfits)
        return (int)y->misfits - (int)x->misfits;
    if (rank_of(x) != rank_of(y))
        return rank_of(x) - rank_of(y);
    if (x->objects != y->objects)
        return (int)x->objects - (int)y->objects;
    return strcmp(x->subject, y->subject);
}

GPtrArray *pgo_differences(const PgoCheck *check)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Survey survey = {check, found, g_ptr_array_new_with_free_func(difference_free), hashes};
    for (guint i = 0; i < check->receiver->notes->len; i++)
        if (check->objects[i].counts)
            survey_object(&survey, &check->objects[i]);
    g_ptr_array_sort(survey.list, compare_differences);
    return survey.list;
}
