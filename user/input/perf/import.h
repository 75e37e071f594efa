/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_IMPORT_H
#define JITPROF_INPUT_PERF_IMPORT_H

#include "journal/reader.h"

bool perf_has_magic(GBytes *bytes);

/*
 * Makes a journal in memory of a perf.data and the files that it speaks of. @name is its
 * path. Adds to @warnings what the user should know, to be freed with g_free().
 */
int perf_import(GBytes *bytes, const char *name, GPtrArray *warnings,
		struct journal *ret);

#endif
