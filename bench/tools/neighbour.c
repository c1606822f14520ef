/* A bursty neighbour: on every core, spells of heavy memory traffic between spells of rest.
 * It runs until it is killed or its parent goes. */
#include <glib.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>

enum { BUFFER_WORDS = 8 << 20, MEAN_BURST_US = 60000, MEAN_REST_US = 90000 };

static gint64 random_spell_us(double mean_us)
{
    return -mean_us * log(1 - g_random_double());
}

static void *disturb(G_GNUC_UNUSED void *data)
{
    volatile guint64 *buffer = g_new0(guint64, BUFFER_WORDS);
    for (guint64 position = 1;;) {
        gint64 end_us = g_get_monotonic_time() + random_spell_us(MEAN_BURST_US);
        while (g_get_monotonic_time() < end_us) {
            for (int i = 0; i < 1000; i++) {
                position = position * 6364136223846793005 + 1;
                buffer[(position >> 32) % BUFFER_WORDS]++;
            }
        }
        g_usleep(random_spell_us(MEAN_REST_US));
    }
    return NULL;
}

int main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (guint core = 1; core < g_get_num_processors(); core++)
        g_thread_new("neighbour", disturb, NULL);
    disturb(NULL);
}
