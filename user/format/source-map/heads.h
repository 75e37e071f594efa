/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_HEADS_H
#define JITPROF_FORMAT_SOURCE_MAP_HEADS_H

#include "format/source-map/words.h"

/* Reads the head of a function, which is the text before its parameters, in a script or a source. */

struct head {
	u32 start; /* of its "function" or "class", of a method's name, or of an arrow's parameters */
	u32 async; /* of the "async" before @start, or else @start */
	struct word name; /* the function's own, or empty */
	bool is_class;
	bool is_method;
};

/*
 * Reads the head of the function whose parameters are at @offset of a script, and which the runtime
 * calls @name. For a constructor, and for the function that sets the fields, that is the head of the class.
 */
struct head head_read(const struct script_text *script, u32 offset,
		      const char *name);
/* Returns the variable or the property after which the runtime may have called the function @name. It may be empty. */
struct word head_target(const struct script_text *script, struct head head,
			const char *name);
/*
 * If a function or a class begins at @offset of a source, returns the name that it declares, or that
 * of the variable that is declared with it. Otherwise returns an empty word.
 */
struct word head_declared_name(const struct script_text *source, u32 offset,
			       bool is_class);

#endif
