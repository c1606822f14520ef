/* A loop of a length that the compiler cannot know, which GCC vectorises at -O3 but not at -O2. */
#include <stddef.h>

__attribute__((noinline)) static void scale(short *restrict out, const short *restrict in,
                                            size_t count, short factor)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (short)(out[i] + in[i] * factor);
}

int main(int argc, char **argv)
{
    static short in[4096], out[4096];
    in[0] = (short)*argv[0];
    for (int round = 0; round < 6000; round++)
        scale(out, in, 4000 + (size_t)argc, (short)round);
    volatile short result = out[0];
    (void)result;
    return 0;
}
