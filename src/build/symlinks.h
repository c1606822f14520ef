/* Keeps the symbolic links of a copy from leading a build back into the original. */
#pragma once

void symlinks_redirect(const char *root, const char *copy);
