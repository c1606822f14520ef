/* Linked before cases.c. With -DNEW its data is larger, which moves everything after it. */
#ifdef NEW
#define SIZE 5000
#else
#define SIZE 40
#endif

__thread int local_a = 1, local_ballast[SIZE / 10] = {1}, local_b = 2;
int counter = 1, ballast[SIZE] = {1}, other_counter = 2, pair[2] = {3, 4};
const char constant_ballast[SIZE] = "ballast";

int leaf(int x)
{
    return x + 1;
}

int other_leaf(int x)
{
    return x + 2;
}

int main(void)
{
    return 0;
}

#ifdef NEW
__asm__(".pushsection .text; .skip 4112; .popsection");
#endif
