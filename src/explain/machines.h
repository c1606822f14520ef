/* Results from other machines. They are known by number and CPU: a host's name is never saved. */
#pragma once

#include "report/report.h"

/* Appends to the document's `machines`; the first is also its `machine`. Takes `facts`. */
void document_add_machine(Report *report, json_object *facts);

/* Around the part of the Report for each of several --via. `facts` is taken; NULL if the machine
 * could not be reached. The entries that were added in between get the key `machine`. */
void explain_machine_begin(Report *report, guint index, json_object *facts);
void explain_machine_end(Report *report, guint index, bool answered);

/* The verdicts of all machines side by side, and whether they agree. */
void explain_machines(Report *report);
