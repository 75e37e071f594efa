/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_GO_TABLE_H
#define JITPROF_FORMAT_GO_TABLE_H

#include "base/cursor.h"

/*
 * Reads the table of functions that Go's runtime keeps for its own tracebacks, the "pclntab", as of Go
 * 1.18 and later. The table outlives stripping. It has each function's name and, for each instruction,
 * its file and line, the size of its frame, and the inlined call that it belongs to.
 */

/* The header has at most this many bytes. */
#define GO_HEADER_SIZE 72

struct go_table {
	u64 text; /* the address from which the functions' offsets count */
	u32 count; /* of functions */
	u8 quantum; /* instructions have multiples of this size */
	bool has_start_lines; /* Go 1.20 added them, to functions and to inlined calls */
	struct cursor names;
	struct cursor
		units; /* for each file of each package, an offset in @files */
	struct cursor files;
	struct cursor
		values; /* sequences that give a value for each instruction */
	struct cursor functions;
};

/* The sequences that a function has. Each gives -1 where it has no value. */
enum go_value {
	GO_FRAME_SIZE, /* how far the stack pointer lies below its place at the function's start */
	GO_FILE,
	GO_LINE,
	GO_INLINED_CALL, /* an index in the function's array of inlined calls */
	GO_VALUES
};

#define GO_FUNCTION_IS_ROOT (1U << 0) /* stacks begin in it */
#define GO_FUNCTION_SWITCHES_STACK \
	(1U << 1) /* its frame sizes do not lead to its caller */
#define GO_NO_CALLS UINT32_MAX

struct go_function {
	u64 start;
	u64 end;
	const char *name;
	u32 flags;
	u32 first_file; /* an index in the table's units */
	u32 sequences[GO_VALUES]; /* offsets in the table's values, or 0 */
	u32 calls; /* where its inlined calls are among all functions' data, or GO_NO_CALLS */
};

struct go_inlined_call {
	const char *name;
	u64 site; /* an instruction that has the call's own line and caller */
};

/* Returns the offset of the names, if @bytes begin with a header that we know; or else 0. */
u64 go_table_names_offset(struct cursor bytes);
/* The table points into @bytes. It has no functions if they are no table. */
struct go_table go_table_of(struct cursor bytes, u64 text);

/* Returns how many bytes the functions cover, from the address of the text on. */
u64 go_table_code_size(const struct go_table *table);
/* These two return false if there is no such function. Functions are in order of address. */
bool go_table_nth(const struct go_table *table, u32 nth,
		  struct go_function *ret);
bool go_table_find(const struct go_table *table, u64 address,
		   struct go_function *ret);

s32 go_table_value(const struct go_table *table,
		   const struct go_function *function, enum go_value which,
		   u64 address);
/* Returns "" if the file is unknown. */
const char *go_table_file(const struct go_table *table,
			  const struct go_function *function, u64 address);

#define GO_CALL_SIZE_MAX 20
size_t go_table_call_size(const struct go_table *table);
/* Parses one of @function's inlined calls. Returns false if @bytes cannot be such a call. */
bool go_table_call(const struct go_table *table,
		   const struct go_function *function, const u8 *bytes,
		   struct go_inlined_call *ret);

#endif
