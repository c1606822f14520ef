/* A loop that runs at one iteration a cycle only if the processor can fetch it in one go. */
#ifndef ROUNDS
#define ROUNDS 100
#define PADDING 64
#endif
#define QUOTE(text) #text
#define SKIP(bytes) ".text\n.balign 64\n.skip " QUOTE(bytes) "\n"
__asm__(SKIP(PADDING));

__attribute__((noinline)) static void hot_loop(long steps)
{
    for (long a = 0, b = 0; steps > 0; steps--) {
        a += 0x12345678;
        b ^= 0x7654321;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(steps));
    }
}

int main(void)
{
    volatile long steps = ROUNDS * 400000L;
    hot_loop(steps);
    return 0;
}
