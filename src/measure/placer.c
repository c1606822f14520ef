#include "measure/placer.h"

#include "binary/needed.h"

static const double shared_budget_fraction = 0.01, shared_budget_start_s = 0.002;

typedef struct {
    GStrv files;
    guint32 placement;
    bool stale;
} SubjectState;

struct Placer {
    GHashTable *subjects; /* Subject to SubjectState */
    GHashTable *immovable_libraries;
    guint32 shared_placement;
    double shared_budget_s;
};

static void subject_state_free(void *state)
{
    g_strfreev(((SubjectState *)state)->files);
    g_free(state);
}

Placer *placer_new(void)
{
    Placer *placer = g_new(Placer, 1);
    *placer = (Placer){
        .subjects =
            g_hash_table_new_full(NULL, NULL, (GDestroyNotify)subject_unref, subject_state_free),
        .immovable_libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .shared_budget_s = shared_budget_start_s,
    };
    return placer;
}

void placer_free(Placer *placer)
{
    g_hash_table_unref(placer->subjects);
    g_hash_table_unref(placer->immovable_libraries);
    g_free(placer);
}

char *const *placer_files(Placer *placer, Subject *subject)
{
    const SubjectState *state = g_hash_table_lookup(placer->subjects, subject);
    return state ? state->files : NULL;
}

/* A short run may end before its libraries are seen, and on one side only. */
static GStrv with_own_libraries(char *const *seen)
{
    GPtrArray *files = g_ptr_array_new();
    for (; *seen; seen++)
        g_ptr_array_add(files, g_strdup(*seen));
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GArray) libraries = own_libraries(files->pdata[i]);
        for (guint k = 0; k < libraries->len; k++) {
            g_autofree char *path = realpath(g_array_index(libraries, OwnLibrary, k).path, NULL);
            if (path && !g_ptr_array_find_with_equal_func(files, path, g_str_equal, NULL))
                g_ptr_array_add(files, g_steal_pointer(&path));
        }
    }
    g_ptr_array_add(files, NULL);
    return (GStrv)g_ptr_array_free(files, false);
}

void placer_record_run(Placer *placer, Subject *subject, const LaunchResult *result)
{
    placer->shared_budget_s += shared_budget_fraction * result->observation.values[METRIC_WALL];
    if (!result->code_files)
        return;
    SubjectState *state = g_new0(SubjectState, 1);
    state->files = with_own_libraries(result->code_files);
    g_hash_table_insert(placer->subjects, subject_ref(subject), state);
}

/* Other processes keep the likes of libc and the shell mapped. They are not the side's own code. */
static bool is_system_code(const char *path)
{
    static const char *const shells[] = {"sh", "dash", "bash", "zsh", "busybox", "env", NULL};
    const char *below_usr = g_str_has_prefix(path, "/usr/") ? path + strlen("/usr") : path;
    if (g_str_has_prefix(below_usr, "/bin/"))
        return g_strv_contains(shells, below_usr + strlen("/bin/"));
    return g_str_has_prefix(below_usr, "/lib") && strstr(path, ".so");
}

static bool is_shared(Placer *placer, const char *path, const Conditions *conditions)
{
    for (guint side = 0; side < conditions->side_count; side++) {
        char *const *files = placer_files(placer, conditions->sides[side]);
        if (files && !g_strv_contains((const char *const *)files, path))
            return false;
    }
    return conditions->side_count > 1;
}

static bool place_files(Placer *placer, Launcher *launcher, char *const *files, bool shared,
                        const Conditions *conditions, Placement *placement, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (; *files; files++)
        if (!g_hash_table_contains(placer->immovable_libraries, *files) &&
            is_shared(placer, *files, conditions) == shared && !(shared && is_system_code(*files)))
            g_ptr_array_add(chosen, *files);
    g_ptr_array_add(chosen, NULL);

    g_auto(LaunchResult) result = {0};
    if (!launcher_place(launcher, (char *const *)chosen->pdata, &result, error))
        return false;
    *placement = (Placement){.cost_s = result.placement_s};
    for (char **path = result.unplaced; path && *path; path++) {
        if (is_system_code(*path))
            g_hash_table_add(placer->immovable_libraries, g_strdup(*path));
        else
            placement->stale = true;
    }
    return true;
}

static bool place_shared_files(Placer *placer, Launcher *launcher, char *const *files,
                               const Conditions *conditions, GError **error)
{
    bool first_of_pair = placer->shared_placement != conditions->placement;
    placer->shared_placement = conditions->placement;
    if (!first_of_pair || placer->shared_budget_s <= 0)
        return true;
    Placement placement = {0};
    bool placed = place_files(placer, launcher, files, true, conditions, &placement, error);
    placer->shared_budget_s -= placement.cost_s;
    return placed;
}

bool placer_place(Placer *placer, Launcher *launcher, Subject *subject,
                  const Conditions *conditions, Placement *placement, GError **error)
{
    *placement = (Placement){0};
    SubjectState *state = g_hash_table_lookup(placer->subjects, subject);
    if (!state || !conditions->placement)
        return true;
    if (state->placement != conditions->placement) {
        if (!place_shared_files(placer, launcher, state->files, conditions, error) ||
            !place_files(placer, launcher, state->files, false, conditions, placement, error))
            return false;
        state->placement = conditions->placement;
        state->stale = placement->stale;
    }
    placement->stale = state->stale;
    return true;
}
