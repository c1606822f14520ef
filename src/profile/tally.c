#include "profile/tally.h"

static void site_free(Site *site)
{
    g_free(site->name);
    g_free(site->method);
    g_array_unref(site->seconds);
    g_array_unref(site->spots);
    g_free(site);
}

static void call_free(Call *call)
{
    g_ptr_array_unref(call->callees);
    g_free(call);
}

static Call *call_new(Site *site)
{
    Call *call = g_new0(Call, 1);
    call->site = site;
    call->callees = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    return call;
}

Tally *tally_new(void)
{
    Tally *tally = g_new0(Tally, 1);
    tally->sites = g_ptr_array_new_with_free_func((GDestroyNotify)site_free);
    tally->images = g_ptr_array_new();
    tally->whole = call_new(NULL);
    tally->cut = call_new(NULL);
    tally->user_s = g_array_new(false, false, sizeof(double));
    tally->by_key = g_hash_table_new(NULL, NULL);
    tally->by_method = g_hash_table_new(g_str_hash, g_str_equal);
    return tally;
}

void tally_free(Tally *tally)
{
    g_hash_table_unref(tally->by_method);
    g_hash_table_unref(tally->by_key);
    g_array_unref(tally->user_s);
    call_free(tally->cut);
    call_free(tally->whole);
    g_ptr_array_unref(tally->images);
    g_ptr_array_unref(tally->sites);
    g_free(tally);
}

void tally_add_image(Tally *tally, Image *image)
{
    if (image && !g_ptr_array_find(tally->images, image, NULL))
        g_ptr_array_add(tally->images, image);
}

/* Takes `name`. */
static Site *add_site(Tally *tally, char *name)
{
    Site *site = g_new0(Site, 1);
    site->name = name;
    site->seconds = g_array_new(false, true, sizeof(double));
    g_array_set_size(site->seconds, tally->runs);
    site->spots = g_array_new(false, false, sizeof(Spot));
    g_ptr_array_add(tally->sites, site);
    return site;
}

static Site *site_of_method(Tally *tally, const JitCode *code)
{
    Site *site = g_hash_table_lookup(tally->by_method, code->identity);
    if (!site) {
        site = add_site(tally, g_strdup(code->method));
        site->method = g_strdup(code->identity);
        g_hash_table_insert(tally->by_method, site->method, site);
    }
    return site;
}

static Site *site_of_place(Tally *tally, Place place)
{
    Binary *binary = place.image ? image_binary(place.image) : NULL;
    const Function *function = binary ? binary_function_at(binary, place.address) : NULL;
    gpointer key = function ? (gpointer)function : (gpointer)place.image;
    Site *site = g_hash_table_lookup(tally->by_key, key);
    if (site)
        return site;
    site = add_site(tally, function      ? g_strdup(function_name(function))
                           : place.image ? g_strdup_printf("[%s]", image_name(place.image))
                                         : g_strdup("[generated code]"));
    site->image = place.image;
    site->function = function;
    tally_add_image(tally, place.image);
    g_hash_table_insert(tally->by_key, key, site);
    return site;
}

static const JitCode *code_at(JitLog *log, const Hit *hit, Place place)
{
    return log && !place.image ? jit_log_find(log, hit->pid, place.address, hit->time_ns) : NULL;
}

/* Boyer and Moore's majority vote, with weights, finds the early tier that has most time. */
static void add_tier_time(Site *site, const JitTier *tier, double seconds)
{
    if (tier->last) {
        site->last_tier_s += seconds;
        return;
    }
    site->early_tier_s += seconds;
    site->early_tier_lead_s += tier == site->early_tier ? seconds : -seconds;
    if (site->early_tier_lead_s < 0) {
        site->early_tier = tier;
        site->early_tier_lead_s = -site->early_tier_lead_s;
    }
}

/* How many threads ran at once from hit `first` on. Sets *end to where that stretch ends. */
static double threads_running(const GArray *hits, guint first, guint *end)
{
    const double stretch_s = 4e-3;
    const Hit *all = (const Hit *)hits->data;
    double cpu_s = 0;
    bool several = false;
    for (*end = first; *end < hits->len; ++*end) {
        if ((double)all[*end].time_ns > (double)all[first].time_ns + stretch_s * 1e9)
            break;
        cpu_s += MIN(all[*end].seconds, stretch_s);
        several |= all[*end].tid != all[first].tid;
    }
    return several ? MAX(1, cpu_s / stretch_s) : 1;
}

/* Returns its user-mode time. */
static double add_hit(Tally *tally, const Hit *hit, Place place, JitLog *log, double threads)
{
    const JitCode *code = code_at(log, hit, place);
    Site *site = code ? site_of_method(tally, code) : site_of_place(tally, place);
    if (hit->in_kernel) {
        site->kernel_s += hit->seconds;
        return 0;
    }
    tally->hits++;
    site->user_s += hit->seconds;
    site->wall_s += hit->seconds / threads;
    g_array_index(site->seconds, double, tally->runs - 1) += hit->seconds;
    if (code && code->tier)
        add_tier_time(site, code->tier, hit->seconds);
    if (site->function) {
        Spot spot = {place.address, hit->seconds};
        g_array_append_val(site->spots, spot);
    }
    return hit->seconds;
}

static Call *callee_of(Call *caller, Site *site)
{
    for (guint i = 0; i < caller->callees->len; i++) {
        Call *callee = caller->callees->pdata[i];
        if (callee->site == site)
            return callee;
    }
    Call *callee = call_new(site);
    callee->caller = caller;
    g_ptr_array_add(caller->callees, callee);
    return callee;
}

static void add_stack(Tally *tally, const Hit *hit, const Place *places, JitLog *log)
{
    Call *call = hit->whole ? tally->whole : tally->cut;
    call->seconds += hit->seconds;
    for (guint i = hit->depth; i-- > 0;) {
        const JitCode *code = code_at(log, hit, places[i]);
        Site *site = code ? site_of_method(tally, code) : site_of_place(tally, places[i]);
        if (site == call->site)
            continue; /* direct recursion is one frame, at whatever depth it was caught */
        call = callee_of(call, site);
        call->seconds += hit->seconds;
    }
    *(hit->in_kernel ? &call->kernel_s : &call->user_s) += hit->seconds;
}

void tally_add(Tally *tally, const Recording *recording, JitLog *log)
{
    tally->runs++;
    for (guint i = 0; i < tally->sites->len; i++)
        g_array_set_size(((Site *)tally->sites->pdata[i])->seconds, tally->runs);

    double user_s = 0, threads = 1;
    for (guint i = 0, stretch_end = 0; i < recording->hits->len; i++) {
        if (i == stretch_end)
            threads = threads_running(recording->hits, i, &stretch_end);
        const Hit *hit = &g_array_index(recording->hits, Hit, i);
        user_s += add_hit(tally, hit, *recording_places(recording, hit), log, threads);
    }
    g_array_append_val(tally->user_s, user_s);
    for (guint i = 0; i < recording->stacks->len; i++) {
        const Hit *hit = &g_array_index(recording->stacks, Hit, i);
        add_stack(tally, hit, recording_places(recording, hit), log);
    }
}
