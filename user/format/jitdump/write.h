/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_WRITE_H
#define JITPROF_FORMAT_JITDUMP_WRITE_H

#include "base/code.h"
#include "format/jitdump/out.h"

/* Writes the jitdump records that announce a struct code or its move. */

/* When and by whom code was loaded or moved, and its index in the file. */
struct jitdump_origin {
	u64 time;
	u32 pid;
	u32 tid;
	u64 index;
};

void jitdump_write_header(struct jitdump_out *out, u32 machine, u32 pid,
			  u64 time);
void jitdump_write_load(struct jitdump_out *out,
			const struct jitdump_origin *origin,
			const struct code *code);
void jitdump_write_move(struct jitdump_out *out,
			const struct jitdump_origin *origin, u64 old_addr,
			u64 new_addr, u64 code_size);

#endif /* JITPROF_FORMAT_JITDUMP_WRITE_H */
