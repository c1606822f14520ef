/* Moves a file's cached pages to other physical memory. Where they lie decides which cache sets
 * its code competes for, and can steadily change its speed by a tenth. */
#pragma once

#include <stdbool.h>

/* False if most of the pages stayed: on tmpfs, or while another process maps them. */
bool placement_refresh(const char *path);
