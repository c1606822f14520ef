/* Commands for people to copy. */
#pragma once

/* `word` as one word of a shell command, quoted only if it has to be. */
char *shell_quote(const char *word);
