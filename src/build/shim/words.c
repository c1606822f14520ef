#include "build/shim/shim.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_RESPONSE_FILES = 100 };

void die(const char *what)
{
    fprintf(stderr, "whyslower's compiler wrapper: %s: %m\n", what);
    exit(127);
}

char *format(const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    if (vasprintf(&text, pattern, arguments) < 0)
        die("memory");
    va_end(arguments);
    return text;
}

bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

const char *after(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

bool ends_with(const char *word, const char *suffix)
{
    return strlen(word) >= strlen(suffix) && is(word + strlen(word) - strlen(suffix), suffix);
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text, chunk[1 << 14];
    size_t length;
    FILE *memory = open_memstream(&text, &length);
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;)
        fwrite(chunk, 1, count, memory);
    fclose(memory);
    fclose(file);
    if (size)
        *size = length;
    return text;
}

void words_add(Words *words, const char *word)
{
    char **grown = reallocarray(words->at, words->count + 2, sizeof *grown);
    if (!grown)
        die("memory");
    grown[words->count++] = (char *)word;
    grown[words->count] = NULL;
    words->at = grown;
}

void words_add_all(Words *words, char *const *more)
{
    for (; more && *more; more++)
        words_add(words, *more);
}

/* Splits in place, by the rules under "@file" in GCC's manual. */
static Words split_response(char *text)
{
    Words words = {0};
    for (char *in = text; *(in += strspn(in, " \t\r\n\f\v"));) {
        char *out = in, quote = 0;
        words_add(&words, out);
        for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
            if (*in == '\\' && in[1])
                *out++ = *++in;
            else if (quote ? *in == quote : *in == '"' || *in == '\'')
                quote = quote ? 0 : *in;
            else
                *out++ = *in;
        }
        in += *in != 0;
        *out = 0;
    }
    return words;
}

static void expand_into(Words *result, char *const *words, int depth)
{
    for (; words && *words; words++) {
        char *text =
            **words == '@' && depth < MAX_RESPONSE_FILES ? read_file(*words + 1, NULL) : NULL;
        if (text)
            expand_into(result, split_response(text).at, depth + 1);
        else
            words_add(result, *words);
    }
}

Words words_expanded(char *const *words)
{
    Words result = {0};
    expand_into(&result, words, 0);
    return result;
}

/* In one write, so that the commands of a parallel build do not mix. */
void journal_append(const char *path, const Words *words)
{
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    fprintf(memory, "%zu%c", words->count, 0);
    for (size_t i = 0; i < words->count; i++)
        fprintf(memory, "%s%c", words->at[i], 0);
    fclose(memory);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || write(fd, text, size) != (ssize_t)size || close(fd) != 0)
        die(path);
    free(text);
}
