/* Joins the trial to real links. */
#include "study/layout.h"

#include "build/opened.h"
#include "build/variants.h"
#include "study/layout_trial.h"

/* Later variants come from the same objects by the same linker. */
enum { CHECKED_VARIANTS = 2 };

/* A Sampler that puts a Subject's layout in place, and then runs the side that it is one of. */
typedef struct {
    Sampler interface;
    Sampler *inner;
    Subject *sides[2];
    GHashTable *variants_of_new; /* a set of Subjects */
    Variants *variants;
    LayoutStudy *study;
    guint made[2];
    guint moved[2];
} Relinker;

static guint side_of(const Relinker *relinker, const Subject *subject)
{
    return subject == relinker->sides[1] ||
           g_hash_table_contains(relinker->variants_of_new, subject);
}

static bool run_in_layout(Sampler *self, Subject *subject, const Conditions *conditions,
                          LaunchResult *result, GError **error)
{
    Relinker *relinker = (Relinker *)self;
    guint side = side_of(relinker, subject);
    Conditions mapped = *conditions;
    /* Two layouts of one side are different files at one path, and each needs placing. */
    bool one_side =
        side_of(relinker, conditions->sides[0]) == side_of(relinker, conditions->sides[1]);
    mapped.sides = relinker->sides + (one_side ? side : 0);
    mapped.side_count = one_side ? 1 : 2;
    mapped.placement += conditions->placement ? subject->layout_seed : 0;
    if (!variants_install(relinker->variants, side, subject->layout_seed, error))
        return false;
    if (relinker->inner->run(relinker->inner, relinker->sides[side], &mapped, result, error))
        return true;
    if (subject->layout_seed)
        g_prefix_error(error, "in the layout with seed %u, ", subject->layout_seed);
    return false;
}

static double now_s(Sampler *self)
{
    Sampler *inner = ((Relinker *)self)->inner;
    return inner->now_s(inner);
}

static bool check_movement(Relinker *relinker, guint side, Movement movement, GError **error)
{
    relinker->moved[side] += movement.moved;
    if (side == 1) {
        relinker->study->functions = movement.functions;
        relinker->study->moved = movement.moved;
    }
    return relinker->moved[side] > 0 ||
           fail(error, "relinking %s moved none of its functions", relinker->sides[side]->label);
}

static Subject *make_variant(void *data, guint side, guint32 seed, GError **error)
{
    Relinker *relinker = data;
    Movement movement = {0};
    bool checked = relinker->made[side]++ < CHECKED_VARIANTS;
    if (!variants_make(relinker->variants, side, seed, checked ? &movement : NULL, error) ||
        (checked && !check_movement(relinker, side, movement, error)))
        return NULL;
    Subject *variant = subject_copy(relinker->sides[side]);
    variant->layout_seed = seed;
    if (side == 1)
        g_hash_table_add(relinker->variants_of_new, subject_ref(variant));
    return variant;
}

static void drop_variants(void *data, guint32 seed)
{
    variants_drop(((Relinker *)data)->variants, seed);
}

/* The Sampler looks at a run's processes now and then, and so may miss parts of a brief one. */
static GStrv code_files_of(const Comparison *as_built, guint side)
{
    const double brief_s = 0.2;
    Sampler *sampler = as_built->lab.sampler;
    Subject *subject = as_built->subjects->pdata[side];
    char *const *seen = sampler->code_files(sampler, subject);
    const Workspace *workspace = workspace_of(subject);
    if (!workspace || dataset_mean(as_built->dataset, side, METRIC_WALL) > brief_s)
        return g_strdupv((char **)seen);
    g_autoptr(OpenWatch) watch = open_watch_new(workspace->tree);
    g_auto(LaunchResult) result = {0};
    sampler->run(sampler, subject, &(Conditions){0}, &result, NULL);
    return open_watch_files(watch, seen);
}

LayoutStudy *layout_study_new(const Comparison *as_built, guint side)
{
    const Subject *before = as_built->subjects->pdata[0], *after = as_built->subjects->pdata[side];
    LayoutStudy *study = g_new(LayoutStudy, 1);
    *study = (LayoutStudy){
        .metric = as_built->lab.policy.metric,
        .labels = {g_strdup(before->label), g_strdup(after->label)},
        .name = g_strdup(after->recipe->name ? after->recipe->name : after->recipe->side),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .as_built = as_built->verdicts[side],
        .seeds = g_array_new(false, false, sizeof(guint32)),
    };
    return study;
}

void layout_study_free(LayoutStudy *study)
{
    if (!study)
        return;
    for (int side = 0; side < 2; side++) {
        g_free(study->labels[side]);
        g_clear_pointer(&study->values[side], g_array_unref);
    }
    g_free(study->name);
    g_free(study->obstacle);
    g_ptr_array_unref(study->notes);
    g_array_unref(study->seeds);
    g_free(study->best.options);
    g_free(study);
}

LayoutStudy *layout_study_run(const Comparison *as_built, guint side, guint layouts)
{
    LayoutStudy *study = layout_study_new(as_built, side);
    study->forced = layouts > 0;
    Sampler *inner = as_built->lab.sampler;
    g_autoptr(GHashTable) variants_of_new =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)subject_unref, NULL);
    Relinker relinker = {.interface = {.run = run_in_layout, .now_s = now_s},
                         .inner = inner,
                         .sides = {as_built->subjects->pdata[0], as_built->subjects->pdata[side]},
                         .variants_of_new = variants_of_new,
                         .study = study};
    g_auto(GStrv) old_files = code_files_of(as_built, 0), new_files = code_files_of(as_built, side);
    char *const *code_files[] = {old_files, new_files};
    g_autoptr(GError) cause = NULL;
    g_autoptr(Variants) variants = variants_open(relinker.sides, code_files, study->notes, &cause);
    if (!variants) {
        study->obstacle = g_strdup(cause->message);
        study->stop = error_is_interrupt(cause) ? STOP_INTERRUPTED : STOP_NOT_YET;
        return study;
    }
    relinker.variants = variants;
    layout_trial_run(study, as_built, side, layouts,
                     &(LayoutMaker){&relinker.interface, make_variant, drop_variants, &relinker});
    if (study->best.seed)
        study->best.options = variants_options(variants, 1, study->best.seed, NULL);
    return study;
}
