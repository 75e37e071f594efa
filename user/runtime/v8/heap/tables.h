/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_TABLES_H
#define JITPROF_RUNTIME_V8_HEAP_TABLES_H

#include "base/cursor.h"
#include "runtime/v8/heap/code.h"

/*
 * Decodes the tables that V8 keeps for a piece of code. A function that returns an array leaves
 * that to the caller to free, and returns NULL if the table is malformed.
 */

/* A place in the source. */
struct v8_place {
	s32 position; /* of a character in the script, or -1 */
	s32 inlining; /* an index into the code's inlinings, or -1 for its own function */
};

/* The code from @offset on came from @place. */
struct v8_position {
	u32 offset;
	struct v8_place place;
};

struct v8_inlining {
	struct v8_place call;
	u32 literal; /* the index of the inlined function among the code's literals */
};

/* A call in optimized code, at which the frame can be deoptimized. */
struct v8_call {
	u32 returns_to;
	u32 exit; /* what V8 changes the return address to, when it discards the code */
	u32 deopt_index;
};

/* Takes a number that has seven bits in each byte, the lowest first. */
bool v8_take_unsigned(struct cursor *rest, u64 *ret);
/* Returns one of optimized code's literals, which may be weak references. */
u64 v8_literal(const GArray *literals, u32 index);

/* Returns the struct v8_position of the table in @object's @field, by rising offset. */
GArray *v8_read_positions(struct v8_heap *heap, u64 object, u32 field);
/* Returns struct v8_inlining. */
GArray *v8_decode_inlinings(GBytes *table);
/*
 * Returns the struct v8_position of Sparkplug's code. @lengths has the length of each bytecode's
 * machine code, @positions are those of @bytecode, and @sizes is V8's table of the bytecodes' sizes.
 */
GArray *v8_decode_baseline(GBytes *lengths, GBytes *bytecode,
			   const GArray *positions, GBytes *sizes);
/* Returns the struct v8_call of optimized code, from its table of safepoints. */
GArray *v8_read_calls(struct v8_heap *heap, const struct v8_code *code);

#endif /* JITPROF_RUNTIME_V8_HEAP_TABLES_H */
