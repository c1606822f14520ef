/* The client of the launcher, the small process that starts, times and reaps every command.
 * Timeouts, Ctrl-C, Ctrl-Z and our own death reach the command's whole process tree. */
#pragma once

#include "launcher/protocol.h"
#include "model/dataset.h"
#include <sys/types.h>

/* The descriptor on which a command may report to us; see Launch.capture_channel. */
#define LAUNCH_CHANNEL_FD CHANNEL_FD

typedef struct {
    char *const *argv;     /* argv[0] is looked up in the command's PATH */
    char *const *env;      /* changes to the environment: NAME=VALUE sets, NAME unsets */
    const char *directory; /* or NULL */
    const char *input;     /* NULL for /dev/null */
    OutputMode output;
    const char *output_path;
    bool capture_channel; /* collect what it writes to LAUNCH_CHANNEL_FD */
    bool start_will_do;   /* keep 32 MiB of what is captured; otherwise over 256 MiB is an error */
    double timeout_s;     /* 0 for none */
    bool held;            /* wait before exec for launcher_release(), so a profiler can attach */
    bool keep_leftovers;  /* processes that outlive it may stay until the launcher closes */
    bool despite_interrupt; /* for cleaning up after Ctrl-C */
    bool list_code;         /* watch which files its processes map as code */
    guint32 offset_seed;    /* if not 0, shifts the environment and the stack */
    guint32 placement;      /* if not 0, `placed_files` go through launcher_place() first */
    char *const *placed_files;
} Launch;

typedef struct {
    Observation observation;
    int signal; /* that killed it, or 0 */
    bool timed_out;
    bool suspended;     /* by Ctrl-Z, so its times are void */
    GString *output;    /* with OUTPUT_CAPTURE */
    GString *channel;   /* with capture_channel */
    char *error_tail;   /* the end of its standard error */
    GStrv code_files;   /* with list_code */
    GStrv unplaced;     /* those of placed_files that stayed where they were */
    double placement_s; /* what placing cost */
    double unqueued_s;  /* the part of the stolen time that shows only if it never slept, or NaN */
} LaunchResult;

void launch_result_clear(LaunchResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LaunchResult, launch_result_clear)

/* False, with the reason and the end of standard error, unless it exited with status 0. */
bool launch_result_check(const LaunchResult *result, GError **error);

/* Runs one command at a time. */
typedef struct Launcher Launcher;

Launcher *launcher_open(GError **error);
/* Talks to a launcher that someone else started as `launcher IN_FD OUT_FD`. Takes both ends. */
Launcher *launcher_adopt(int to_launcher, int from_launcher);
void launcher_close(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_close)

/* Fails if the command cannot be started or we are interrupted, but not for its exit status. */
bool launcher_run(Launcher *launcher, const Launch *launch, LaunchResult *result, GError **error);

/* Moves the files to fresh physical memory. Sets `unplaced` and `placement_s` in the result. */
bool launcher_place(Launcher *launcher, char *const *files, LaunchResult *result, GError **error);

/* launcher_run() in steps, for a held Launch: start, attach to `pid`, release, then finish.
 * launcher_ended() takes in what has arrived without blocking; poll launcher_fd() for more. */
bool launcher_start(Launcher *launcher, const Launch *launch, pid_t *pid, GError **error);
bool launcher_release(Launcher *launcher, GError **error);
int launcher_fd(const Launcher *launcher);
bool launcher_ended(Launcher *launcher);
bool launcher_finish(Launcher *launcher, LaunchResult *result, GError **error);
