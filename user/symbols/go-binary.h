/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_GO_BINARY_H
#define JITPROF_SYMBOLS_GO_BINARY_H

#include "format/go/table.h"
#include "symbols/binary.h"
#include "symbols/source-frame.h"

/* Finds Go's own table in a binary that may have neither symbols nor DWARF, and reads frames from it. */
struct go_binary {
	const struct binary *binary;
	struct go_table table; /* without functions, if the binary is not Go's */
	u64 function_data; /* the address from which the places of inlined calls count, or 0 */
	u8 *bytes;
};

/* Close the result before @binary. */
struct go_binary *go_binary_open(const struct binary *binary);
void go_binary_close(struct go_binary *go);

/*
 * Returns the number of frames. @ret has room for SOURCE_FRAMES_MAX, and its texts last as long
 * as @go.
 */
u32 go_binary_frames_at(const struct go_binary *go, u64 address,
			struct source_frame *ret);

#endif
