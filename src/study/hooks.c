#include "study/hooks.h"

#include <sys/stat.h>

/* The identity and age of each file that the Subject's command names. */
static char *named_files_state(const Subject *subject)
{
    const Recipe *recipe = subject->recipe;
    g_autofree char *text = g_strjoin(" ", recipe_command(recipe), recipe->input, NULL);
    g_auto(GStrv) words = g_strsplit_set(text, " \t\n'\"<>|&;()=", -1);
    GString *state = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, subject->directory);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            g_string_append_printf(state, "%ju %jd %jd.%ld\n", (uintmax_t)status.st_ino,
                                   (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec);
    }
    return g_string_free(state, false);
}

static bool differ_only_in_setup(const Subject *a, const Subject *b)
{
    return g_strcmp0(a->recipe->setup, b->recipe->setup) != 0 &&
           g_strcmp0(a->directory, b->directory) == 0 &&
           g_strv_equal((const char *const *)a->argv, (const char *const *)b->argv);
}

static bool setups_collide(const GPtrArray *subjects, const GPtrArray *states)
{
    for (guint i = 0; i < subjects->len; i++) {
        g_autofree char *state = named_files_state(subjects->pdata[i]);
        if (!g_str_equal(state, states->pdata[i]))
            return true;
        for (guint k = 0; k < i; k++)
            if (differ_only_in_setup(subjects->pdata[i], subjects->pdata[k]))
                return true;
    }
    return false;
}

bool hooks_set_up(const Lab *lab, const GPtrArray *subjects, GError **error)
{
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func(g_free);
    bool setups_differ = false;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i], *first = subjects->pdata[0];
        if (!lab->sampler->run_hook(lab->sampler, subject, subject->recipe->setup, error))
            return false;
        g_ptr_array_add(states, named_files_state(subject));
        setups_differ |= g_strcmp0(subject->recipe->setup, first->recipe->setup) != 0;
    }
    bool shared = setups_differ && setups_collide(subjects, states);
    for (guint i = 0; i < subjects->len; i++)
        ((Subject *)subjects->pdata[i])->recipe->shares_setup = shared;
    return true;
}

bool hooks_clean_up(const Lab *lab, const GPtrArray *subjects, GError **error)
{
    bool clean = true;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        clean &= lab->sampler->run_hook(lab->sampler, subject, subject->recipe->cleanup,
                                        clean ? error : NULL);
    }
    return clean;
}
