/* Causes as many page faults as its arguments add up to, and with -DPAGES=N that many more. */
#include <stdlib.h>
#include <sys/mman.h>

#ifndef PAGES
#define PAGES 0
#endif

int main(int argc, char **argv)
{
    long pages = PAGES;
    for (int i = 1; i < argc; i++)
        pages += atol(argv[i]);
    volatile char *memory = mmap(0, pages * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((char *)memory, pages * 4096, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * 4096] = 1;
    return 0;
}
