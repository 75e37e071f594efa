/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_FUNCTIONS_H
#define JITPROF_RUNTIME_V8_HEAP_FUNCTIONS_H

#include "runtime/v8/heap/strings.h"

/*
 * Reads JavaScript functions and their scripts. A function is given by its SharedFunctionInfo,
 * which all its closures share.
 */

struct v8_script {
	char *name;
	GArray *line_ends; /* of u32 */
	s32 line_offset; /* where the script begins in its file */
	s32 column_offset;
	struct v8_text_sum sum;
	bool names_map; /* it has a sourceMappingURL */
	u32 journal; /* the latest that has a record of the script, or 0 */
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
	struct v8_script *script;
};

void v8_scripts_init(struct v8_scripts *scripts);
void v8_scripts_exit(struct v8_scripts *scripts);
/* Forgets all scripts if they take too much memory. No struct v8_function may be in use. */
void v8_scripts_trim(struct v8_scripts *scripts);

/* Cuts a script's name to the part that a profile shows, and returns it. */
char *v8_shorten_url(char *script);

/* Returns a number that no other function of the isolate ever has, or 0. */
u64 v8_function_id(struct v8_heap *heap, u64 shared);
/* The caller frees the text with g_free(). */
bool v8_function_read(struct v8_heap *heap, struct v8_scripts *scripts,
		      u64 shared, struct v8_function *ret);
/* These return the line and the column of the character at @position, or 0 if either argument is unknown. */
u32 v8_line_at(const struct v8_script *script, s32 position);
u32 v8_column_at(const struct v8_script *script, s32 position);

#endif /* JITPROF_RUNTIME_V8_HEAP_FUNCTIONS_H */
