/* usage: sort [ITERATIONS]. Compiled ahead of time, so its iterations should be flat. */
#include <whyslower.h>

enum { COUNT = 4000 };

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

int main(int argc, char **argv)
{
    static int values[COUNT];
    unsigned state = 1;
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 100; left > 0; left--) {
        for (int i = 0; i < COUNT; i++)
            values[i] = (int)((state = state * 1664525 + 1013904223) >> 8);
        long long start = whyslower_now();
        qsort(values, COUNT, sizeof *values, ascending);
        whyslower_report(NULL, start);
    }
    return 0;
}
