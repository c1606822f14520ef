/* The launcher's descendants. It is a subreaper, so none can leave the tree. */
#pragma once

#include "launcher/protocol.h"
#include <sys/resource.h>
#include <sys/types.h>

typedef void TreeVisitor(pid_t pid, void *data);

/* Visits each descendant that is not spared, parents first, and returns their number. */
unsigned tree_visit(TreeVisitor *visit, void *data);
unsigned tree_signal(int number);

/* Lets the present descendants live until tree_end_all(). */
void tree_spare(void);

/* A server that is spared may yet fork and exit, to become a daemon. So a command whose leftovers
 * may stay marks itself before its exec, and its later orphans are spared by that mark. */
void tree_mark_self(void);
void tree_spare_marked(void);

/* Adds the usage of a child that was reaped, unless it was a spared one. */
void tree_account(pid_t pid, const struct rusage *usage, RunReply *total);

/* Reaps the children that have exited, and adds their usage. Returns whether any child is left. */
bool tree_reap(RunReply *usage);

/* Ends and reaps the descendants that are not spared, and returns how many there were. */
unsigned tree_end(RunReply *usage);
void tree_end_all(void);

/* Whether the process is asleep, and has no other thread that could be at work. */
bool tree_is_idle(pid_t pid);
