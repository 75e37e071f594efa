/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_IMPORT_H
#define JITPROF_INPUT_PERF_IMPORT_H

#include "input/needs.h"
#include "journal/reader.h"

/*
 * Translates a perf.data into a journal, so that its samples are named like those of a recording.
 */

bool perf_has_magic(GBytes *bytes);

/*
 * Makes a journal in memory from the perf.data at the path @name, and from the files that it refers
 * to as far as @needs go. Adds strings for the user to @warnings; free them with g_free(). The
 * journal holds a reference to @bytes, in which its samples stay.
 */
int perf_import(GBytes *bytes, const char *name,
		const struct input_needs *needs, GPtrArray *warnings,
		struct journal *ret);

#endif
