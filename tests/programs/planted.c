/* A program with a known cause for each test: macros set how much of each thing it does. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_FUNCTION __attribute__((noipa, aligned(64)))

#ifndef PARSE
#define PARSE 1 /* the work of parse_row */
#endif
#ifndef CALLS
#define CALLS 1 /* how often main calls checksum */
#endif
#ifndef STEP
#define STEP OWN_FUNCTION /* or static inline */
#endif
#ifndef PAGES
#define PAGES 0 /* touched for the first time */
#endif

enum { UNIT = 400000 };

static volatile uint64_t sink;

static inline __attribute__((always_inline)) void spin(long count)
{
    uint64_t state = sink;
    for (long i = 0; i < count; i++)
        state = (state ^ (state >> 7)) * 0x9e3779b97f4a7c15 + 1;
    sink = state;
}

#ifdef PADDING
OWN_FUNCTION void padding(void)
{
    __asm__(".skip 32");
}
#endif

/* Does more work at every other address, so that layout has a known effect on any processor. */
OWN_FUNCTION void at_the_mercy_of_layout(void)
{
    spin((uintptr_t)at_the_mercy_of_layout & 64 ? 16 * UNIT : UNIT);
}

OWN_FUNCTION void parse_row(void)
{
    spin(PARSE * UNIT);
}

OWN_FUNCTION void checksum(long units)
{
    spin(units * UNIT);
}

STEP void step(void)
{
    spin(12 * UNIT);
}

OWN_FUNCTION void walk(void)
{
    step();
    sink++;
}

OWN_FUNCTION void touch_pages(long count)
{
    for (long i = 0; i < count; i += 256) {
        char *memory = mmap(NULL, 256 << 12, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (long page = 0; page < 256; page++)
            memory[page << 12] = 1;
        munmap(memory, 256 << 12);
    }
}

OWN_FUNCTION void *in_thread(void *unused)
{
    parse_row();
    sink++;
    return unused;
}

/* parse_row, in a thread of a child process. */
OWN_FUNCTION void far_away(void)
{
    pthread_t thread;
    if (fork() == 0)
        _exit(pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL));
    wait(NULL);
}

OWN_FUNCTION void *brief(void *unused)
{
    spin(PARSE * UNIT / 200);
    return unused;
}

/* Each is far shorter than the usual time between two samples. */
OWN_FUNCTION void in_brief_threads(void)
{
    pthread_t threads[100];
    int count = 0;
    while (count < 100 && pthread_create(&threads[count], NULL, brief, NULL) == 0)
        count++;
    while (count > 0)
        pthread_join(threads[--count], NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "far") == 0)
        far_away();
    else if (strcmp(mode, "brief") == 0)
        in_brief_threads();
    else if (strcmp(mode, "layout") == 0)
        at_the_mercy_of_layout();
    else
        parse_row();
    for (volatile int i = 0; i < CALLS; i++)
        checksum(1 + atoi(mode));
    if (strcmp(mode, "walk") == 0)
        walk();
    touch_pages(PAGES);
    return 0;
}
