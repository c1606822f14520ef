/* Recognises a gradual slide in the pieces that a bisection breaks it into. */
#pragma once

#include "study/bisect.h"

/* Adds a Shift to those of one line, which stay in order, and joins what makes a slide. */
void shifts_add(GArray *shifts, const Trials *trials, Shift shift);

/* Whether a stretch that changes by `change` would only carry a neighbouring slide on. */
bool shifts_continue_slide(const GArray *shifts, guint from, guint to, double change,
                           double threshold);

/* Gives each slide its true ends and tests it on fresh pairs; one that fails is dropped, or
 * becomes vague. */
bool shifts_settle_slides(GArray *shifts, Trials *trials, GError **error);
