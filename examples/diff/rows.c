/* Build with and without -DNEW: one function gains a check, one a constant, and one only moves. */
#include <stdio.h>

#ifdef NEW
#define TOLERANCE 0.25
#else
#define TOLERANCE 0.5
#endif

__attribute__((noipa)) int parse_row(const char *text)
{
    int value = 0;
    for (; *text; text++) {
#ifdef NEW
        if (*text < '0' || *text > '9')
            return -1;
#endif
        value = value * 10 + *text - '0';
    }
    return value;
}

__attribute__((noipa)) int is_close(double a, double b)
{
    return a - b < TOLERANCE;
}

__attribute__((noipa)) int sum_rows(char **rows, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += parse_row(rows[i]);
    return sum;
}

int main(int argc, char **argv)
{
    int sum = sum_rows(argv + 1, argc - 1);
    printf("%d %d\n", sum, is_close(sum, argc));
    return 0;
}
