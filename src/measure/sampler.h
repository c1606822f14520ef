/* Runs a Subject once: here, elsewhere or in simulation. */
#pragma once

#include "model/dataset.h"
#include "model/subject.h"
#include "run/launcher.h"

/* Stands in for launcher_run(), to watch or alter the run of a Subject's own command. */
typedef bool Runner(Launcher *launcher, Subject *subject, const Launch *launch,
                    LaunchResult *result, void *data, GError **error);

/* The luck of one run. Both sides of a pair get the same. */
typedef struct {
    guint32 offset_seed; /* shifts the environment and the stack */
    guint32 placement;   /* a new number asks for fresh memory; 0 leaves files where they lie */
    bool capture;        /* keep standard output and the channel */
    bool start_will_do;  /* as in Launch */
    Runner *runner;      /* or NULL */
    void *runner_data;
    Subject *const *sides; /* all sides of the pair, to tell shared files from a side's own */
    guint side_count;
} Conditions;

typedef struct Sampler Sampler;
struct Sampler {
    /* Runs the Subject between its --prepare and --conclude commands. A failure or a timeout is
     * an error that names the Subject. Sets the values of result->observation, not its keys. */
    bool (*run)(Sampler *self, Subject *subject, const Conditions *conditions, LaunchResult *result,
                GError **error);
    /* Runs a --setup or --cleanup command for the Subject. */
    bool (*run_hook)(Sampler *self, Subject *subject, const char *command, GError **error);
    /* The files that it was seen to run as code, main program first; NULL before a first run. */
    char *const *(*code_files)(Sampler *self, Subject *subject);
    /* Seconds from any fixed moment. Budgets use it, so that simulations need not wait. */
    double (*now_s)(Sampler *self);
    void (*free)(Sampler *self);
};

void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* Runs real processes through the Launcher, which it takes. */
Sampler *sampler_new_real(Launcher *launcher);
