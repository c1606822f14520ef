/* Seeded random numbers. Draw with gsl_rng_* and gsl_ran_*. */
#pragma once

#include <glib.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

gsl_rng *random_new(guint32 seed);
