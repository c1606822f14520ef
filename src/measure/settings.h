/* What the kernel says about things that disturb timing. `root` is "" but in tests. */
#pragma once

#include <glib.h>

typedef enum { SWITCH_UNKNOWN, SWITCH_OFF, SWITCH_ON } Switch;

Switch settings_turbo(const char *root, const char **path, const char **off_value);
Switch settings_smt(const char *root);

/* The governors in use, each once and separated by commas; NULL without frequency scaling. */
char *settings_governors(const char *root);

/* Whether the processor has cores of two kinds. */
gboolean settings_mixed_cores(const char *root);

/* Counters since boot, in ticks over all CPUs; subtract two readings. NaN where unknown. */
typedef struct {
    double total, busy, stolen;
} CpuTicks;
CpuTicks settings_ticks(const char *root);

/* The tightest CPU limit among our control group and those above it. */
typedef struct {
    double cpus; /* infinite if there is none */
    double throttled_periods, periods;
} CpuQuota;
CpuQuota settings_quota(const char *root);

/* The number in a file, or NaN. */
double settings_number(const char *root, const char *path);
