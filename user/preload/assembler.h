/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_ASSEMBLER_H
#define JITPROF_PRELOAD_ASSEMBLER_H

#include "format/jitdump/read.h"
#include "format/jitdump/unwind-queue.h"

/* Puts a jitdump's records together from the pieces that they are written in. */
struct assembler {
	u8 *bytes;
	size_t size;
	size_t capacity;
	size_t done; /* what comes before is no longer needed */
	size_t parsed; /* from @done to here, debug records wait for a load */
	bool has_header;
	struct jitdump_header header;
	struct unwind_queue unwinds;
};

struct assembled {
	enum jitdump_type type; /* a load or a move */
	u64 time;
	struct code code; /* of a load; the caller frees its lines */
	struct jitdump_move move;
	bool more_follows;
};

void assembler_reset(struct assembler *assembler);
bool assembler_add(struct assembler *assembler, const void *bytes, size_t size);
enum jitdump_status assembler_next(struct assembler *assembler,
				   struct assembled *ret);
bool assembler_is_midway(const struct assembler *assembler);
bool assembler_has_record(const struct assembler *assembler);

#endif /* JITPROF_PRELOAD_ASSEMBLER_H */
