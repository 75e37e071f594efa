/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_STRINGS_H
#define JITPROF_RUNTIME_V8_HEAP_STRINGS_H

#include "runtime/v8/heap/heap.h"

/*
 * Reads V8's strings. The program may flatten a string while it is read, and any collection may
 * move a young one. So a string is read twice, and counts only if both readings agree.
 */

/*
 * Returns the start of a string in UTF-8, to be freed with g_free(); or NULL. Any other readable
 * value, such as undefined, gives "".
 */
char *v8_text(struct v8_heap *heap, u64 string);

/* What tells a script's text from another; see struct journal_script. */
struct v8_text_sum {
	u32 length;
	u32 checksum;
};

/* Returns the position of each line's terminator, as an array of u32; or NULL. */
GArray *v8_line_ends(struct v8_heap *heap, u64 string, struct v8_text_sum *sum);

#endif /* JITPROF_RUNTIME_V8_HEAP_STRINGS_H */
