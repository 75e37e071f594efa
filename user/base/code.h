/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_BASE_CODE_H
#define JITPROF_BASE_CODE_H

#include <jitprof.h>

#include "base/types.h"

/* The description of a piece of generated code that all formats and sources share. */

/* .eh_frame followed by .eh_frame_hdr, as a jitdump holds them. */
struct code_unwind {
	const u8 *data;
	u32 size;
	u32 eh_frame_hdr_size;
	u32 mapped_size;
};

/* Identifies the load in the process's own jitdump that announces the same code. */
struct code_twin {
	bool exists;
	u64 time;
	u64 index;
};

/*
 * A piece of generated code, whichever way it was announced. The struct owns no memory; a
 * function that fills in @lines or @tree says who frees them.
 */
struct code {
	u64 addr;
	u32 size;
	u32 name_size;
	const char *name; /* not NUL-terminated */
	const u8 *bytes; /* NULL if unknown */
	const struct jitprof_line *lines;
	size_t nr_lines;
	const struct jitprof_tree *tree; /* or NULL */
	const u32 *columns; /* of each frame of @tree; or NULL */
	const char *tier; /* or NULL */
	u32 flags; /* JITPROF_CODE_* */
	/* Its lines and its file have been compared with other code's, and must not change again */
	bool is_settled;
	struct code_unwind unwind;
	struct code_twin twin;
};

#endif /* JITPROF_BASE_CODE_H */
