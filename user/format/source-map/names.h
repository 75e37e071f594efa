/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_NAMES_H
#define JITPROF_FORMAT_SOURCE_MAP_NAMES_H

#include "format/source-map/places.h"

/* Finds the name that a function has in its source. A map has names for tokens, and none for functions. */

/*
 * @place is that of the function's parameters. @name is what the runtime calls the function, such as
 * "get size" or "t.parse", or "" if it is anonymous. Returns NULL if the map does not tell another name.
 * Free the result with g_free().
 */
char *names_find_original(const struct mapped_text *script,
			  struct text_place place, const char *name);

#endif
