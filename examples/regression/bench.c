/* make-history writes passes.h, and changes it from commit to commit. */
#if __has_include("passes.h")
#include "passes.h"
#else
#define PASSES 4
#endif

int main(void)
{
    volatile unsigned long seed = 1;
    unsigned long sum = seed;
    for (long i = 0; i < PASSES * 1000000L; i++)
        sum = (sum ^ (sum >> 29)) * 0x9e3779b97f4a7c15;
    seed = sum;
    return 0;
}
