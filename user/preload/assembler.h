/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_ASSEMBLER_H
#define JITPROF_PRELOAD_ASSEMBLER_H

#include "format/jitdump/pair/pairer.h"
#include "format/jitdump/stream.h"

/*
 * Turns the bytes that a program writes to its jitdump into loads and moves for
 * the module. A load comes with its lines and its unwind table.
 */
struct assembler {
	struct jitdump_stream dump;
	struct pairer pairer;
};

struct assembled {
	enum jitdump_type type; /* a load or a move */
	u64 time;
	struct code code; /* of a load; the caller frees its lines */
	struct jitdump_move move;
	bool more_follows;
};

void assembler_reset(struct assembler *assembler);
/* Returns false if the bytes cannot be stored. */
bool assembler_add(struct assembler *assembler, const void *bytes, size_t size);
/* Gives the next load or move, if all its bytes have come. *@ret is valid until the next call. */
enum jitdump_status assembler_next(struct assembler *assembler,
				   struct assembled *ret);

/* Whether the bytes so far end inside a record. */
static inline bool assembler_is_midway(const struct assembler *assembler)
{
	return jitdump_stream_unread(&assembler->dump);
}

/* Whether the record that was midway has got the rest of its bytes. */
static inline bool assembler_has_record(const struct assembler *assembler)
{
	return jitdump_stream_can_advance(&assembler->dump);
}

#endif /* JITPROF_PRELOAD_ASSEMBLER_H */
