/* Built with and without -DNEW. Every function whose name starts with `changed_` must be reported
 * as changed, and none other. NEW also puts ballast in every section, so that everything moves. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef NEW
#define PICK(old, new) new
#else
#define PICK(old, new) old
#endif
#define KEPT __attribute__((noinline, used))

extern int counter, other_counter, pair[2];
extern __thread int local_a, local_b;
int leaf(int), other_leaf(int);

KEPT int changed_immediate(int x)
{
    return x * PICK(1234, 1235);
}

KEPT long changed_large_immediate(long x)
{
    return x + PICK(0x401000, 0x401010);
}

KEPT double changed_double(double x)
{
    return x * PICK(1.2345678, 1.2345679);
}

KEPT double same_double(double x)
{
    return x * 3.3456789;
}

KEPT int changed_string(void)
{
    return puts(PICK("a string that ends in 1", "a string that ends in 2"));
}

KEPT int same_string(void)
{
    return puts("a string that stays");
}

KEPT long changed_after_nul(FILE *file)
{
    return fwrite(PICK("first\0second", "first\0secant"), 1, 13, file);
}

KEPT int changed_table(int i)
{
    static const short table[] = {65, 0, 3, 5, 8, 13, 21, PICK(34, 35)};
    return table[i];
}

KEPT int same_table(int i)
{
    static const short table[] = {66, 0, 4, 6, 9, 14, 22, 36};
    return table[i];
}

KEPT const char *changed_through_pointer(int i)
{
    static const char *const names[] = {"zero", "one", PICK("two", "too"), "three"};
    return names[i];
}

KEPT const char *same_through_pointer(int i)
{
    static const char *const names[] = {"north", "east", "south", "west"};
    return names[i];
}

KEPT int changed_dispatch(int i)
{
    static int (*const handlers[])(int) = {leaf, abs, PICK(leaf, other_leaf), other_leaf};
    return handlers[i](i) + 1;
}

KEPT int changed_callee(int x)
{
    return PICK(leaf, other_leaf)(x) + 2;
}

KEPT int changed_import(char *text)
{
    return PICK(remove, system)(text) + 3;
}

KEPT int same_caller_of_changed(int x)
{
    return changed_immediate(x) + 4;
}

KEPT int changed_variable(void)
{
    return PICK(counter, other_counter) + 5;
}

KEPT int same_variables(void)
{
    return counter * other_counter + pair[0] * pair[1];
}

KEPT int changed_element(void)
{
    return pair[PICK(0, 1)] + 6;
}

KEPT int changed_thread_local(void)
{
    return PICK(local_a, local_b) + 7;
}

KEPT int same_thread_local(void)
{
    return local_a * local_b;
}

KEPT int changed_nops(int x)
{
    x = leaf(x) * 5;
    __asm__ volatile(PICK("", "nop; nop; nop") : "+r"(x));
    return leaf(x) + 8;
}

/* clang-format off */
#define SWITCH(first, second)                    \
    switch (x) {                                 \
    case first: return leaf(y) + 1;              \
    case second: return other_leaf(y) * 3;       \
    case 2: return leaf(y + 1) - 7;              \
    case 3: return other_leaf(y * y) ^ 5;        \
    case 4: return leaf(y >> 1) | 9;             \
    case 5: return leaf(-y) * 11;                \
    case 6: return other_leaf(y - 9) & 77;       \
    case 7: return leaf(y ^ 3) << 2;             \
    case 8: return leaf(y | 6) - 13;             \
    case 9: return other_leaf(y & 12) + 17;      \
    case 10: return leaf(y * 19) ^ 23;           \
    case 11: return other_leaf(y + 29) >> 3;     \
    }
/* clang-format on */

KEPT int changed_switch(int x, int y)
{
    SWITCH(PICK(0, 1), PICK(1, 0))
    return -1;
}

KEPT int same_switch(int x, int y)
{
    SWITCH(0, 1)
    return -2;
}

KEPT int same_loop(const int *values, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += leaf(values[i]);
    return sum;
}
