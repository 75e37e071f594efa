/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_SIGHTINGS_H
#define JITPROF_NAME_LOADS_SIGHTINGS_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"

/* Adds the code that frame readers have read from processes' memory to the code map. */

/* The process events must be in the map already. */
void sightings_add(struct codemap *map, const struct journal *journal);
/*
 * Once the samples are named, adds an event for each piece of code that only its sighting has
 * named, so that the outputs with machine code have that code too. A process that announces code
 * gets no such events.
 */
void sightings_add_events(struct codemap *map);

#endif
