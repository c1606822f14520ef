/* Trials as journal records. A search is a function of what has been measured, so one that is
 * given its old pairs again runs through to where it stopped without measuring. */
#include "study/trials_private.h"

#include <math.h>

/* A full disk costs the means to resume, not the search. */
static void append(Trials *trials, json_object *record)
{
    g_autoptr(GError) error = NULL;
    if (journal_append(trials->journal, record, &error))
        return;
    trials->journal = NULL;
    trials->journal_failure = g_strdup(error->message);
}

void trials_log_candidate(Trials *trials, const Candidate *candidate)
{
    if (!trials->journal)
        return;
    g_autoptr(json_object) record = json_object_new_object();
    json_set_text(record, "candidate", candidate->id);
    json_set_text(record, "failure", candidate->failure);
    json_set_number(record, "build_s", trials->build_s);
    append(trials, record);
}

/* Of the runs from index `first` on. */
static json_object *runs_record(const Trials *trials, const Match *match, const Dataset *runs,
                                guint first, bool of_test)
{
    json_object *record = json_object_new_object();
    json_set_text(record, "before", match->before->id);
    json_set_text(record, "after", match->after->id);
    json_set_integer(record, "test", of_test);
    json_set_number(record, "block_s", trials->block_s);
    for (guint i = first; i < runs->observations->len; i++) {
        const Observation *run = dataset_at(runs, i);
        json_object *entry = json_append_object(record, "runs");
        json_set_integer(entry, "side", run->side);
        json_set_integer(entry, "exit_code", run->exit_code);
        json_set_integer(entry, "leftovers", run->leftovers);
        json_set_integer(entry, "stale", run->stale_placement);
        json_set_number(entry, "stolen_s", run->stolen_s);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            if (isfinite(run->values[metric]))
                json_set_number(entry, metric_info(metric)->name, run->values[metric]);
    }
    return record;
}

void trials_log_block(Trials *trials, const Match *match, const Dataset *block, bool of_test)
{
    if (!trials->journal)
        return;
    g_autoptr(json_object) record = runs_record(trials, match, block, 0, of_test);
    append(trials, record);
}

/* May run in a job's thread, so it leaves a failure for the block's own record to meet. */
static bool scribe_run(Sampler *self, Subject *subject, const Conditions *conditions,
                       LaunchResult *result, GError **error)
{
    Scribe *scribe = (Scribe *)self;
    if (scribe->trials->journal && scribe->logged < scribe->runs->observations->len) {
        g_autoptr(json_object) record = runs_record(scribe->trials, scribe->match, scribe->runs,
                                                    scribe->logged, scribe->of_test);
        json_set_integer(record, "draft", 1);
        journal_append(scribe->trials->journal, record, NULL);
        scribe->logged = scribe->runs->observations->len;
    }
    return scribe->inner->run(scribe->inner, subject, conditions, result, error);
}

static char *const *scribe_code_files(Sampler *self, Subject *subject)
{
    Sampler *inner = ((Scribe *)self)->inner;
    return inner->code_files(inner, subject);
}

static double scribe_now_s(Sampler *self)
{
    Sampler *inner = ((Scribe *)self)->inner;
    return inner->now_s(inner);
}

Scribe trials_scribe(const Trials *trials, const Match *match, Sampler *inner, const Dataset *runs,
                     bool of_test)
{
    Sampler sampler = {.run = scribe_run, .code_files = scribe_code_files, .now_s = scribe_now_s};
    return (Scribe){sampler, inner, trials, match, runs, runs->observations->len, of_test};
}

/* A number from 0 to `most`, whatever a damaged record holds. */
static double bounded(json_object *object, const char *key, double most)
{
    return fmin(fmax(json_get_number(object, key), 0), most);
}

/* NULL unless the runs make whole pairs with a value of `judged` each. */
static Dataset *read_block(json_object *runs, Metric judged)
{
    g_autoptr(Dataset) block = dataset_new(2);
    size_t count = json_length(runs);
    for (guint i = 0; i < count; i++) {
        json_object *entry = json_at(runs, i);
        Observation run = observation_blank();
        run.side = bounded(entry, "side", 1);
        run.pair = i / 2;
        run.exit_code = bounded(entry, "exit_code", 255);
        run.leftovers = bounded(entry, "leftovers", G_MAXINT);
        run.stale_placement = bounded(entry, "stale", 1) > 0;
        run.stolen_s = bounded(entry, "stolen_s", G_MAXINT);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            run.values[metric] = json_get_number(entry, metric_info(metric)->name);
        if (!isfinite(run.values[judged]) || (i % 2 && dataset_at(block, i - 1)->side == run.side))
            return NULL;
        dataset_add(block, &run);
    }
    return count && count % 2 == 0 ? g_steal_pointer(&block) : NULL;
}

static void recover_block(Trials *trials, json_object *record)
{
    const char *before = json_get_text(record, "before"), *after = json_get_text(record, "after");
    g_autoptr(Dataset) block = read_block(json_get(record, "runs"), trials->lab.policy.metric);
    if (!before || !after || g_str_equal(before, after) || !block)
        return;
    Match *match = trials_ensure_match(trials, trials_candidate(trials, before),
                                       trials_candidate(trials, after));
    trials_absorb(trials, match, block);
    trials->block_s = bounded(record, "block_s", G_MAXINT);
    trials->recovered_pairs += dataset_pairs(block);
    if (bounded(record, "test", 1) > 0) {
        if (!match->recovered)
            match->recovered = dataset_new(2);
        dataset_extend(match->recovered, block, 0);
    }
}

static void recover_candidate(Trials *trials, const char *id, json_object *record)
{
    Candidate *candidate = trials_candidate(trials, id);
    g_free(candidate->failure);
    candidate->failure = g_strdup(json_get_text(record, "failure"));
    candidate->state = candidate->failure ? CANDIDATE_BROKEN : CANDIDATE_WORKS;
    trials->build_s = bounded(record, "build_s", G_MAXINT);
}

/* Makes a block of the drafts that end the journal, which a kill left without their own record. */
static void recover_drafts(Trials *trials, json_object *records)
{
    size_t count = json_length(records), first = count;
    while (first > 0 && json_get(json_at(records, first - 1), "draft"))
        first--;
    if (first == count)
        return;
    json_object *block = json_at(records, first);
    for (size_t i = first + 1; i < count; i++) {
        json_object *runs = json_get(json_at(records, i), "runs");
        for (size_t j = 0; j < json_length(runs); j++)
            json_object_array_add(json_ensure_array(block, "runs"),
                                  json_object_get(json_at(runs, j)));
    }
    json_object_object_del(block, "draft");
    recover_block(trials, block);
    append(trials, block);
}

void trials_keep_journal(Trials *trials, Journal *journal)
{
    json_object *records = journal_records(journal);
    for (size_t i = 0; i < json_length(records); i++) {
        json_object *record = json_at(records, i);
        const char *id = json_get_text(record, "candidate");
        if (id)
            recover_candidate(trials, id, record);
        else if (!json_get(record, "draft"))
            recover_block(trials, record);
    }
    trials->journal = journal;
    recover_drafts(trials, records);
}
