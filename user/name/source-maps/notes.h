/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SOURCE_MAPS_NOTES_H
#define JITPROF_NAME_SOURCE_MAPS_NOTES_H

#include "name/quality/quality.h"
#include "name/source-maps/scripts.h"

/* Tells the user of the source maps that samples needed, and that could not be used. */

/* Adds to @quality's remarks and unmapped scripts. @profile must have its samples. */
void source_maps_add_notes(const struct source_maps *all,
			   struct profile *profile, struct quality *quality);

#endif
