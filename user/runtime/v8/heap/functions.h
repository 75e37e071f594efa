/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_FUNCTIONS_H
#define JITPROF_RUNTIME_V8_HEAP_FUNCTIONS_H

#include "runtime/v8/heap/heap.h"

/*
 * Reads JavaScript functions and their scripts. A function is given by its SharedFunctionInfo,
 * which all its closures share.
 */

struct v8_script {
	char *name;
	GArray *line_ends; /* of u32 */
	s32 line_offset; /* where the script begins in its file */
	s32 column_offset;
};

/* The scripts of one isolate that have been read. V8 never uses a script's id again. */
struct v8_scripts {
	GHashTable *by_id;
	size_t bytes;
};

struct v8_function {
	/* As V8 announces the function, without the tag and the tier: "parse /app/main.js:12:7" */
	char *text;
	/* NULL if the function is not in JavaScript */
	const struct v8_script *script;
};

void v8_scripts_init(struct v8_scripts *scripts);
void v8_scripts_exit(struct v8_scripts *scripts);
/* Forgets all scripts if they take too much memory. No struct v8_function may be in use. */
void v8_scripts_trim(struct v8_scripts *scripts);

/* Returns a number that no other function of the isolate ever has, or 0. */
u64 v8_function_id(struct v8_heap *heap, u64 shared);
/* The caller frees the text with g_free(). */
bool v8_function_read(struct v8_heap *heap, struct v8_scripts *scripts,
		      u64 shared, struct v8_function *ret);
/* Returns the line of the character at @position, or 0 if either argument is unknown. */
u32 v8_line_at(const struct v8_script *script, s32 position);

#endif /* JITPROF_RUNTIME_V8_HEAP_FUNCTIONS_H */
