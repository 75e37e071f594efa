/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_MACHINE_CODE_DECODE_H
#define JITPROF_FORMAT_MACHINE_CODE_DECODE_H

#include <glib.h>

#include "base/types.h"

/* Disassembles x86 and arm64 with Capstone, on any machine. x86 has the AT&T syntax, as in objdump and perf. */

/* What runs after an instruction */
enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_BRANCH, /* the target, or the next one */
	FLOW_JUMP,
	FLOW_END, /* a return or a trap */
};

struct instruction {
	u32 offset;
	u8 size;
	enum flow flow : 8;
	bool is_decoded;
	u64 target; /* of a direct call, branch or jump; or 0 */
	u64 slot; /* where an indirect one reads its target, if that is a fixed address; or 0 */
	const char *text;
};

struct machine_code {
	u32 machine; /* as in ELF */
	u64 addr;
	const u8 *bytes;
	u32 size;
	/* The sorted offsets, as u32, at which instructions are known to begin; or NULL. Code may have data in it. */
	const GArray *starts;
};

/*
 * Returns the struct instruction that cover all of @code, or NULL for an unknown machine. Their texts go into
 * @texts, which may be NULL. Only one thread at a time may call this.
 */
GArray *machine_code_decode(const struct machine_code *code,
			    GStringChunk *texts);
/* Returns the index of the instruction that covers @offset. There must be at least one instruction. */
guint machine_code_index(const GArray *instructions, u64 offset);

#endif
