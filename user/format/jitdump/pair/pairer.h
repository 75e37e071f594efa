/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_PAIR_PAIRER_H
#define JITPROF_FORMAT_JITDUMP_PAIR_PAIRER_H

#include "format/jitdump/pair/debug-queue.h"
#include "format/jitdump/pair/unwind-queue.h"

/*
 * Finds the debug record and the unwind record of each load in a jitdump, without
 * looking ahead. Records of other code would give wrong lines and wrong callers,
 * so a load in doubt gets no record. docs/jitdump.md has the rules.
 *
 * Pass the records and the loads in the file's order. A zeroed pairer is empty.
 */
struct pairer {
	struct debug_queue debugs;
	struct unwind_queue unwinds;
};

/* The records of one load. Each is valid until the pairer's next call, or is NULL. */
struct pairing {
	const struct jitdump_record *debug;
	const struct unwind_record *unwind;
};

/* Takes the table of @record away from the earlier load that was given the record. */
typedef void pairer_recall_fn(const struct unwind_record *record,
			      void *context);

/*
 * Copies a debug or unwind record, and ignores any other. @writer is as in struct
 * load_clues. @id is for the caller's use, and comes back in an unwind record.
 */
void pairer_add(struct pairer *pairer, const struct jitdump_record *record,
		u64 writer, u64 id);
/*
 * Returns the records of @load. If the load shows that an earlier load was given
 * a wrong unwind record, this first calls @recall, which may be NULL.
 */
struct pairing pairer_take(struct pairer *pairer, const struct load_clues *load,
			   pairer_recall_fn *recall, void *context);
void pairer_clear(struct pairer *pairer);

#endif /* JITPROF_FORMAT_JITDUMP_PAIR_PAIRER_H */
