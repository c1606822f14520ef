#include "base/shell.h"

#include <glib.h>

char *shell_quote(const char *word)
{
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_";
    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}
