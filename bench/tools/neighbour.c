/* usage: neighbour greedy|chatty. On every core, bursts of memory traffic between spells of rest.
 * A greedy one takes the core for a whole burst, like a compiler. A chatty one wakes thousands of
 * times a second, like a busy server, and mostly costs others their caches.
 * It runs until it is killed or its parent goes. */
#include <glib.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>

enum { BUFFER_WORDS = 8 << 20, MEAN_BURST_US = 60000, MEAN_REST_US = 90000 };
enum { TOUCHES = 4000, CHATTY_PAUSE_US = 50 };

static gboolean chatty;

static gint64 random_spell_us(double mean_us)
{
    return -mean_us * log(1 - g_random_double());
}

/* Left to the scheduler, a chatty thread would wake on an idle core. */
static void stay_on(guint core)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static void *disturb(void *core)
{
    if (chatty)
        stay_on(GPOINTER_TO_UINT(core));
    volatile guint64 *buffer = g_new0(guint64, BUFFER_WORDS);
    for (guint64 position = 1;;) {
        gint64 end_us = g_get_monotonic_time() + random_spell_us(MEAN_BURST_US);
        while (g_get_monotonic_time() < end_us) {
            for (int i = 0; i < TOUCHES; i++) {
                position = position * 6364136223846793005 + 1;
                buffer[(position >> 32) % BUFFER_WORDS]++;
            }
            if (chatty)
                g_usleep(CHATTY_PAUSE_US);
        }
        g_usleep(random_spell_us(MEAN_REST_US));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    chatty = g_str_equal(argv[1], "chatty");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (guint core = 1, cores = g_get_num_processors(); core < cores; core++)
        g_thread_new("neighbour", disturb, GUINT_TO_POINTER(core));
    disturb(NULL);
}
