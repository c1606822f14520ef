#include "measure/jobs.h"

#include "base/progress.h"

typedef struct {
    Sampler sampler;
    guint count;
    Lab *labs; /* own their Samplers and generators; the Policy is set for each jobs_run() */
} Pool;

static Sampler *pool_first(Sampler *self)
{
    return ((Pool *)self)->labs[0].sampler;
}

static bool pool_run(Sampler *self, Subject *subject, const Conditions *conditions,
                     LaunchResult *result, GError **error)
{
    return pool_first(self)->run(pool_first(self), subject, conditions, result, error);
}

/* Goes on after a failure, so that one lost machine does not leave the others uncleaned. */
static bool pool_run_hook(Sampler *self, Subject *subject, const char *command, GError **error)
{
    Pool *pool = (Pool *)self;
    bool ok = true;
    for (guint i = 0; i < pool->count; i++) {
        Sampler *member = pool->labs[i].sampler;
        ok = member->run_hook(member, subject, command, ok ? error : NULL) && ok;
    }
    return ok;
}

static char *const *pool_code_files(Sampler *self, Subject *subject)
{
    return pool_first(self)->code_files(pool_first(self), subject);
}

static double pool_now_s(Sampler *self)
{
    return pool_first(self)->now_s(pool_first(self));
}

static void pool_free(Sampler *self)
{
    Pool *pool = (Pool *)self;
    for (guint i = 0; i < pool->count; i++) {
        pool->labs[i].sampler->free(pool->labs[i].sampler);
        gsl_rng_free(pool->labs[i].rng);
    }
    g_free(pool->labs);
    g_free(pool);
}

Sampler *sampler_new_pool(Sampler *const *members, guint count, gsl_rng *rng)
{
    Pool *pool = g_new0(Pool, 1);
    pool->sampler = (Sampler){.run = pool_run,
                              .run_hook = pool_run_hook,
                              .code_files = pool_code_files,
                              .now_s = pool_now_s,
                              .free = pool_free};
    pool->count = count;
    pool->labs = g_new0(Lab, count);
    for (guint i = 0; i < count; i++)
        pool->labs[i] = (Lab){.sampler = members[i], .rng = random_new(gsl_rng_get(rng))};
    return &pool->sampler;
}

static Pool *pool_of(const Lab *lab)
{
    return lab->sampler->free == pool_free ? (Pool *)lab->sampler : NULL;
}

guint jobs_width(const Lab *lab)
{
    return pool_of(lab) ? pool_of(lab)->count : 1;
}

typedef struct {
    Job *job;
    void *data;
    guint count;
    GMutex lock; /* guards the rest */
    GCond changed;
    guint next, finished, working;
    GError *error;
} Batch;

typedef struct {
    Batch *batch;
    const Lab *lab;
    guint index;
    GThread *thread;
} Worker;

/* Records how the worker's job ended, and gives it another if there is one. */
static bool worker_advance(Worker *worker, GError *error)
{
    Batch *batch = worker->batch;
    g_mutex_lock(&batch->lock);
    if (batch->error)
        g_clear_error(&error);
    else
        batch->error = error;
    batch->finished++;
    bool more = !batch->error && batch->next < batch->count;
    if (more)
        worker->index = batch->next++;
    else
        batch->working--;
    g_cond_signal(&batch->changed);
    g_mutex_unlock(&batch->lock);
    return more;
}

static void *worker_main(void *data)
{
    Worker *worker = data;
    GError *error = NULL;
    do {
        error = NULL;
        worker->batch->job(worker->lab, worker->index, worker->batch->data, &error);
    } while (worker_advance(worker, error));
    return NULL;
}

static void batch_wait(Batch *batch)
{
    g_mutex_lock(&batch->lock);
    while (batch->working) {
        progress_show("Measuring in %u place%s at once, %u of %u done", batch->working,
                      plural(batch->working), batch->finished, batch->count);
        g_cond_wait(&batch->changed, &batch->lock);
    }
    g_mutex_unlock(&batch->lock);
    progress_clear();
}

bool jobs_run(const Lab *lab, guint count, Job *job, void *data, GError **error)
{
    Pool *pool = pool_of(lab);
    if (!pool) {
        for (guint i = 0; i < count; i++)
            if (!job(lab, i, data, error))
                return false;
        return true;
    }
    guint width = MIN(count, pool->count);
    Batch batch = {.job = job, .data = data, .count = count, .next = width, .working = width};
    g_mutex_init(&batch.lock);
    g_cond_init(&batch.changed);
    g_autofree Worker *workers = g_new0(Worker, width);
    for (guint i = 0; i < width; i++) {
        pool->labs[i].policy = lab->policy;
        workers[i] = (Worker){.batch = &batch, .lab = &pool->labs[i], .index = i};
        workers[i].thread = g_thread_new("job", worker_main, &workers[i]);
    }
    batch_wait(&batch);
    for (guint i = 0; i < width; i++)
        g_thread_join(workers[i].thread);
    g_cond_clear(&batch.changed);
    g_mutex_clear(&batch.lock);
    if (batch.error)
        g_propagate_error(error, batch.error);
    return !batch.error;
}
