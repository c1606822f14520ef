/* A program that is sensitive to layout on every processor, because it is rigged to be: it works
 * half as much again when `hot_loop` starts in the second half of a cache line. */
#include <stdint.h>

#ifndef PADDING
#define PADDING 16
#endif
#ifndef WORK
#define WORK 100
#endif
#define QUOTE(text) #text
#define SKIP(bytes) ".text\n.balign 64\n.skip " QUOTE(bytes) "\n"

/* Stands for any unrelated code in front of the loop. */
__asm__(SKIP(PADDING));

__attribute__((noinline, aligned(16))) static void hot_loop(unsigned steps)
{
    for (unsigned i = 0, x = 1; i < steps; i++) {
        x = x * x + i;
        __asm__ volatile("" : "+r"(x));
    }
}

int main(void)
{
    hot_loop(WORK * ((uintptr_t)hot_loop % 64 < 32 ? 40000 : 60000));
    return 0;
}
