/* The stand-in for compilers and linkers. It lives for one command, so it frees nothing. */
#pragma once

#include "build/protocol.h"
#include <stdlib.h>

/* `at` ends with NULL once there is a word. */
typedef struct {
    char **at;
    size_t count;
} Words;

void words_add(Words *words, const char *word);
void words_add_all(Words *words, char *const *more);
/* The words with each @FILE replaced by the words in it. */
Words words_expanded(char *const *words);
void journal_append(const char *path, const Words *words);

_Noreturn void die(const char *what);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
bool is(const char *word, const char *other);
/* What follows `prefix`, or NULL. */
const char *after(const char *word, const char *prefix);
bool ends_with(const char *word, const char *suffix);
char *absolute(const char *path);
/* NULL if it cannot be read. `size` may be NULL. */
char *read_file(const char *path, size_t *size);

/* The wrappers' folder, or a name in it. */
char *in_folder(const char *name);

/* The first program of that name in PATH that is not the shim, or NULL. */
char *find_program(const char *name);
int exit_code_of(int status);
/* Returns the exit status. With `output`, collects standard output. */
int run(char *const *argv, char **output);

int act_as_compiler(const char *compiler, char *const *arguments);
int act_as_linker(char *const *arguments);
int act_as_lto_wrapper(char **argv);
int act_as_watcher(const char *folder, char *const *argv);
