/* Turns a Subject into one that runs at the far end, sending what it needs. */
#pragma once

#include "model/subject.h"
#include "run/courier.h"

typedef struct {
    Courier *courier;
    char *const *extras; /* files and folders from --send */
    char *here;          /* the current folder */
    bool in_place;       /* the far end sees that very folder, so commands run in it */
} FarPlace;

Subject *far_side_new(const FarPlace *place, const Subject *subject, GError **error);
