/* Bundles: what went in, what one holds, and how two differ. */
#pragma once

#include "report/report.h"
#include "store/bundle.h"

/* The result in the bundle, then where and how it was measured. */
bool explain_bundle(Report *report, const Bundle *bundle, const char *path, GError **error);

/* Only the table of a result's machine and toolchain. */
void explain_setting(Report *report, json_object *document);

/* How the machines, toolchains and verdicts of two saved results differ. */
void explain_two_results(Report *report, json_object *const documents[2], char *const paths[2]);

/* What the sender should check. */
void explain_packing(Report *report, const Bundle *bundle, json_object *document, const char *path,
                     size_t size);

/* The facts of a result's machines and toolchains, as one object of texts by their titles. */
json_object *result_facts(json_object *document);

/* The recipe as a command line for the shell, or NULL if the result has none. */
char *recipe_command_line(json_object *document);

/* Adds the hot functions' code to a saved result that has none, from the measured files. */
bool explain_measured_code(Report *report, GError **error);
