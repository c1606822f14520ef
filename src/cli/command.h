/* A subcommand reads its options, calls a study, and has explain/ fill the Report. */
#pragma once

#include "cli/options.h"
#include "measure/lab.h"
#include "report/report.h"

typedef struct Invocation Invocation;

typedef struct {
    const char *name;     /* "diff" or "pgo check"; "" for the bare command */
    const char *operands; /* "OLD NEW [MORE...]" */
    guint min_operands, max_operands;
    const char *summary;     /* one line */
    const char *description; /* paragraphs, for --help and the man page */
    const char *examples;    /* one command on each line */
    /* Ends with NULL. Every command also gets the output options. */
    const OptionGroup *groups[8];
    bool run_optional; /* it has commands to time of its own, so --build needs no --run */
    /* Whatever is in the Report afterwards is printed and exported, also after an error. */
    bool (*run)(Invocation *invocation, GError **error);
} Command;

struct Invocation {
    const Command *command;
    Arguments *arguments;
    char **operands;
    guint operand_count;
    Report *report;
    guint printed_blocks;
    guint32 seed;
    Lab lab; /* the policy and the generator are always set; see invocation_lab() */
};

/* Option groups that commands share. */
extern const OptionGroup verdict_options;   /* --threshold --confidence --fail-if */
extern const OptionGroup measure_options;   /* --max-time --precision --metric --seed -w -r -m -M */
extern const OptionGroup run_options;       /* -s -p -C -c -n -i -N -S --env --input --timeout... */
extern const OptionGroup parameter_options; /* -L -P -D */
extern const OptionGroup build_options;     /* --build --run --train */
extern const OptionGroup remote_options;    /* --via --jobs */

/* The Lab with its Sampler started, or NULL. */
const Lab *invocation_lab(Invocation *invocation, GError **error);

/* A Recipe for each of `sides` (ending with NULL) from the run and build options.
 * Parameters are not substituted. */
GPtrArray *invocation_recipes(const Invocation *invocation, char *const *sides, GError **error);

/* The values that -L and -P list. */
typedef struct {
    char *name;
    GStrv values;
} Parameter;
GPtrArray *invocation_parameters(const Invocation *invocation, GError **error);

/* Turns the operands into Subjects, one for each combination of parameters, with their builds and
 * --setup done; calls `work`; then runs --cleanup whatever happened. */
typedef bool SidesWork(Invocation *invocation, const Lab *lab, GPtrArray *subjects, GError **error);
bool invocation_with_sides(Invocation *invocation, guint min_sides, guint max_sides,
                           SidesWork *work, GError **error);

/* Prints the blocks added so far, unless standard output is kept for JSON. */
void invocation_flush(Invocation *invocation);
