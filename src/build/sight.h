/* What a build can learn from a path. Shared with the shim, so it uses only libc. */
#pragma once

typedef enum {
    SIGHT_CONTENT = 'c', /* it was read, run or listed */
    SIGHT_STATUS = 's',  /* it was looked up */
    SIGHT_LINK = 'l',    /* it was asked where it leads */
    SIGHT_WRITE = 'w',
} Sight;

/* A text, from malloc(), that changes whenever what the Sight would show does. */
char *sight_stamp(Sight sight, const char *path);
