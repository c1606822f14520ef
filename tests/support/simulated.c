#include "support/simulated.h"

typedef struct {
    Sampler interface;
    SimulatedRun *model;
    void *data;
    gsl_rng *rng;
    double now_s;
} SimulatedSampler;

static bool run(Sampler *self, Subject *subject, G_GNUC_UNUSED const Conditions *conditions,
                LaunchResult *result, G_GNUC_UNUSED GError **error)
{
    SimulatedSampler *sampler = (SimulatedSampler *)self;
    double seconds = sampler->model(subject, sampler->now_s, sampler->rng, sampler->data);
    sampler->now_s += seconds;
    *result = (LaunchResult){.observation = observation_blank()};
    double *values = result->observation.values;
    values[METRIC_WALL] = values[METRIC_CPU] = values[METRIC_USER] = seconds;
    values[METRIC_SYSTEM] = 0;
    return true;
}

static bool run_hook(G_GNUC_UNUSED Sampler *self, G_GNUC_UNUSED Subject *subject,
                     G_GNUC_UNUSED const char *command, G_GNUC_UNUSED GError **error)
{
    return true;
}

static char *const *code_files(G_GNUC_UNUSED Sampler *self, G_GNUC_UNUSED Subject *subject)
{
    return NULL;
}

static double now_s(Sampler *self)
{
    return ((SimulatedSampler *)self)->now_s;
}

static void simulated_sampler_free(Sampler *self)
{
    gsl_rng_free(((SimulatedSampler *)self)->rng);
    g_free(self);
}

Sampler *sampler_new_simulated(SimulatedRun *model, void *data, guint32 seed)
{
    SimulatedSampler *sampler = g_new(SimulatedSampler, 1);
    *sampler = (SimulatedSampler){
        .interface = {run, run_hook, code_files, now_s, simulated_sampler_free},
        .model = model,
        .data = data,
        .rng = random_new(seed),
    };
    return &sampler->interface;
}
