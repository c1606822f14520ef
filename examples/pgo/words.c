/* Counts the words in files. Build it with -Iolder or -Inewer to choose its <stdio.h>. */
#include <stdio.h>

static __attribute__((noinline)) int is_space(int c)
{
    return c == ' ' || c == '\n';
}

long count_words(const char *path)
{
    FILE *stream = fopen(path, "r");
    if (!stream)
        return 0;
    rewind(stream);
    long words = 0;
    for (int c, previous = ' '; (c = fgetc(stream)) >= 0; previous = c)
        if (is_space(previous) && !is_space(c))
            words++;
    fclose(stream);
    return words;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        printf("%ld %s\n", count_words(argv[i]), argv[i]);
    return 0;
}
