/* Stands in for a benchmark that only a compiler with both PGO and LTO makes slower. */
#include <stdint.h>
#include <stdlib.h>

int extra_checks(void); /* in settings.c, which make-history changes from commit to commit */

static volatile uint64_t sum = 1;

static inline void mix(long rounds)
{
    uint64_t value = sum;
    for (long i = 0; i < rounds; i++)
        value = (value ^ (value >> 29)) * 0x9e3779b97f4a7c15;
    sum = value;
}

__attribute__((noinline)) static void checksum(void)
{
    mix(10000000);
}

__attribute__((noinline)) static void check_again(void)
{
    mix(1000000);
}

__attribute__((noinline)) static int never_runs(char **words)
{
    return atoi(words[1]);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return never_runs(argv);
    /* With a profile, GCC puts a function that never ran before main. */
    volatile uintptr_t unused = (uintptr_t)never_runs, entry = (uintptr_t)main;
    /* Only LTO sees a constant in another file. */
    int checks = extra_checks();
    checksum();
    if (__builtin_constant_p(checks) * (unused < entry) * checks)
        check_again();
    return 0;
}
