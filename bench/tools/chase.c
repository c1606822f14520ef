/* usage: chase KIB STEPS. Follows pointers through a working set of a chosen size. */
#include <stdlib.h>

enum { WORDS_IN_LINE = 8, LINES_IN_KIB = 16 };

int main(int argc, char **argv)
{
    size_t lines = argc == 3 ? atol(argv[1]) * LINES_IN_KIB : 0;
    volatile size_t *next = lines ? calloc(lines * WORDS_IN_LINE, sizeof *next) : NULL;
    if (!next)
        return 2;
    /* Putting each line behind a random earlier one makes a single random cycle. */
    for (size_t line = 1; line < lines; line++) {
        size_t earlier = random() % line * WORDS_IN_LINE;
        next[line * WORDS_IN_LINE] = next[earlier];
        next[earlier] = line * WORDS_IN_LINE;
    }
    size_t at = 0;
    for (long steps = atol(argv[2]); steps > 0; steps--)
        at = next[at];
    return 0;
}
