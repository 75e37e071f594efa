/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_ORIGINS_H
#define JITPROF_FORMAT_SOURCE_MAP_ORIGINS_H

#include "format/source-map/map.h"

/*
 * A map can fit its script, and still point to the wrong lines of a source: one step of a build may
 * have moved the lines without a map of its own. Such a map's names are not on the lines of the
 * source's text that they point to.
 *
 * Disowns each source for which that is so. Returns false if those have most of the map's names.
 */
bool origins_check(struct source_map *map);

#endif
