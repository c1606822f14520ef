/* Sorts and sums made-up rows. Built with -DNEW, parse_row checks each amount for overflow. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100000, WIDTH = 20 };

static char rows[ROWS][WIDTH];
static long amounts[ROWS];
static volatile long base = 10;

__attribute__((noinline)) long parse_row(const char *text)
{
    long amount = 0;
    for (; *text; text++) {
#ifdef NEW
        if (amount > (LONG_MAX - (*text - '0')) / base)
            return -1;
#endif
        amount = amount * base + (*text - '0');
    }
    return amount;
}

static int by_amount(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(void)
{
    for (long i = 0; i < ROWS; i++)
        snprintf(rows[i], WIDTH, "%ld", i * 2654435761 % 1000000007 * 1000003);
    for (long i = 0; i < ROWS; i++)
        amounts[i] = parse_row(rows[i]);
    qsort(amounts, ROWS, sizeof *amounts, by_amount);
    printf("median %ld\n", amounts[ROWS / 2]);
    return 0;
}
