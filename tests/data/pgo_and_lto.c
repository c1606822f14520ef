/* Does more work only when GCC builds it with both PGO and LTO, if setting() allows. */
#include <stdint.h>
#include <stdlib.h>

int setting(void);

/* With a profile, GCC puts a function that never ran in .text.unlikely, which comes before main. */
__attribute__((noinline)) static int never_runs(char **words)
{
    return atoi(words[1]);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return never_runs(argv);
    int extra = setting();
    volatile uintptr_t unused = (uintptr_t)never_runs, entry = (uintptr_t)main;
    /* Only LTO sees a constant in another file. */
    size_t pages = 400 + (__builtin_constant_p(extra) * (unused < entry)) * extra;
    for (size_t i = 0; i < pages; i++)
        *(volatile char *)malloc(4096) = 1;
    return 0;
}
