/* Options as data. Parsing, --help, the man page and completions all read these tables. */
#pragma once

#include "base/error.h"

typedef enum { OPTION_FLAG, OPTION_TEXT, OPTION_PATH, OPTION_NUMBER, OPTION_INTEGER } OptionType;

typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* or 0 */
    OptionType type;
    const char *values; /* "PCT"; each word takes one argument, so "NAME V1,V2" takes two */
    const char *help;
    const char *fallback; /* the default, as it would be typed, or NULL */
    double min, max;      /* for numbers */
    const char *choices;  /* "a|b|c", or NULL for any text */
    bool repeats;         /* otherwise a second use is an error */
} Option;

typedef struct {
    const char *title;
    const Option *options; /* ends with an empty one */
} OptionGroup;

/* How many words follow the option. */
guint option_arity(const Option *option);

typedef struct Arguments Arguments;

/* `groups` ends with NULL. argv[0] is the first word to parse; the words must outlive the result.
 */
Arguments *arguments_parse(const OptionGroup *const *groups, int argc, char **argv, GError **error);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

/* An option that the command does not have counts as not given. */
bool arguments_given(const Arguments *arguments, const char *name);
const char *arguments_text(const Arguments *arguments, const char *name); /* or default, or NULL */
double arguments_number(const Arguments *arguments, const char *name);    /* or default, or 0 */
/* Every value given, in order, and a NULL. Never NULL itself. */
char **arguments_list(const Arguments *arguments, const char *name);
/* The words that are not options, and a NULL. */
char **arguments_operands(const Arguments *arguments);
