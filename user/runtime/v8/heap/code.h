/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_CODE_H
#define JITPROF_RUNTIME_V8_HEAP_CODE_H

#include "runtime/v8/heap/heap.h"

/* Finds the code or the bytecode that is at an address now, and tells which it is. */

enum v8_tier {
	V8_IGNITION,
	V8_SPARKPLUG,
	V8_MAGLEV,
	V8_TURBOFAN,
	V8_REGEXP,
	V8_OTHER_CODE, /* such as a copy of the interpreter's entry */
};

/*
 * Values from a frame that may lead to its function, or to its regular expression. Only optimized
 * code points to its own function. A clue counts only if it points back to the code.
 */
struct v8_clues {
	u64 closures[2];
	u64 feedback_vectors[2];
	u64 arguments[4]; /* those on the stack */
	u64 shared; /* where the function was at an earlier reading; this is not from the frame */
};

/* What tells a piece of code from any other that has had its addresses. */
struct v8_identity {
	u64 start;
	u64 size;
	u64 function; /* see v8_function_id() */
	u64 serial; /* of the optimization, or a hash of a regular expression's code */
	u64 tier;
};

struct v8_code {
	struct v8_identity id;
	u64 object; /* the Code, or for Ignition the BytecodeArray */
	u64 shared; /* the function */
	u64 bytecode; /* for Ignition and Sparkplug */
	u64 deopt_data; /* for Maglev and Turbofan */
};

enum v8_search {
	V8_FOUND,
	V8_NOT_FOUND,
	V8_FOREIGN, /* the memory around the address has no JavaScript code at all */
};

enum v8_search v8_find_code(struct v8_heap *heap, u64 addr,
			    const struct v8_clues *clues, struct v8_code *ret);
bool v8_find_bytecode(struct v8_heap *heap, u64 bytecode,
		      const struct v8_clues *clues, struct v8_code *ret);
/* Whether one of the clues from the frame leads to the function with the id @function. */
bool v8_clues_lead_to(struct v8_heap *heap, const struct v8_clues *clues,
		      u64 function);
/* Returns the pattern of a regular expression's @code, to be freed with g_free(); or NULL. */
char *v8_regexp_pattern(struct v8_heap *heap, const struct v8_code *code,
			const struct v8_clues *clues);

#endif /* JITPROF_RUNTIME_V8_HEAP_CODE_H */
