/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SOURCE_MAPS_SAVING_H
#define JITPROF_NAME_SOURCE_MAPS_SAVING_H

#include "name/source-maps/scripts.h"

/* Chooses what a journal keeps of the source maps that closing has read. */

/*
 * Returns the records for the places that samples have hit, and for the functions of the other code that
 * stays in the journal. @stays has a flag for each piece of code, or is NULL if all stay. There are no
 * records if @all is NULL or has read no files.
 */
GPtrArray *source_maps_save(struct source_maps *all, const bool *stays);

#endif
