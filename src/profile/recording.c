#include "profile/recording.h"

Recording *recording_new(void)
{
    Recording *recording = g_new0(Recording, 1);
    recording->hits = g_array_new(false, false, sizeof(Hit));
    recording->stacks = g_array_new(false, false, sizeof(Hit));
    recording->places = g_array_new(false, false, sizeof(Place));
    return recording;
}

void recording_free(Recording *recording)
{
    g_array_unref(recording->hits);
    g_array_unref(recording->stacks);
    g_array_unref(recording->places);
    g_free(recording);
}

const Place *recording_places(const Recording *recording, const Hit *hit)
{
    return &g_array_index(recording->places, Place, hit->first);
}
