/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SOURCE_MAPS_ORIGINALS_H
#define JITPROF_NAME_SOURCE_MAPS_ORIGINALS_H

#include "name/source-maps/scripts.h"
#include "runtime/jit-name.h"

/* Replaces the functions and lines of a script by those of its sources, wherever a source map tells them. */

/* @name is that of a function in @jit. Returns whether it now has its original name, file and place. */
bool original_function(const struct jit_code *jit, struct jit_name *name);
/*
 * Returns the original of a line in @jit, or else the line itself. But if the line's function @is_original,
 * a line of the script would mean nothing in it, so the result may then be 0.
 */
struct source_line original_line(const struct jit_code *jit,
				 const struct jitprof_line *line,
				 bool is_original);

/*
 * Returns @jit's code with its original name and lines, for a format that stores code and not frames. The
 * result lasts as long as the recording.
 */
const struct code *original_code(const struct jit_code *jit);
/* Asks the maps all that original_code() would ask, or only about the function. */
void original_rehearse(const struct jit_code *jit, bool with_lines);

#endif
