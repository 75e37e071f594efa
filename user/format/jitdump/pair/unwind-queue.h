/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_PAIR_UNWIND_QUEUE_H
#define JITPROF_FORMAT_JITDUMP_PAIR_UNWIND_QUEUE_H

#include "format/jitdump/pair/clues.h"
#include "format/jitdump/read.h"

/*
 * The unwind records of a jitdump that wait for their loads; a part of pairer.h.
 *
 * An unwind record has no address, and the format gives it to the next load. But
 * threads interleave their records, and some writers put several unwind records
 * before their loads. The rules of other code would yield wrong callers, so a
 * load gets a table only if no different table can be the load's.
 */

#define UNWIND_QUEUE_MAX 64

struct unwind_record {
	u64 time;
	u64 writer; /* the thread that wrote the record, or 0 throughout */
	u64 id; /* for the caller's use */
	u64 holder; /* set by the queue: the address of the load that got the record */
	bool swapped; /* the table is in the other byte order */
	struct code_unwind table;
};

struct unwind_queue {
	struct unwind_entry *entries[UNWIND_QUEUE_MAX]; /* the oldest first */
	int count;
	/* Loads that own a disputed record, less the records that were dropped. */
	s64 claims;
	bool has_dropped; /* a load may come whose record found no room */
};

/* A malformed record gets an empty table, since some load still owns it. */
static inline struct unwind_record unwind_record_read(
	struct jitdump_record record)
{
	struct code code = { 0 };

	jitdump_read_unwind(record, &code);
	return (struct unwind_record){ .time = record.prefix.time,
				       .swapped = record.swapped,
				       .table = code.unwind };
}

/* Copies @record and its table. */
void unwind_queue_add(struct unwind_queue *queue,
		      const struct unwind_record *record);
/*
 * Takes back a record that an earlier load was given, if the record has the time
 * of @load. Returns NULL if there is none. Otherwise the caller must take the
 * table away from the record's holder, and call again.
 */
const struct unwind_record *unwind_queue_recall(struct unwind_queue *queue,
						const struct load_clues *load);
/* Returns the record of @load, which is valid until the next call, or NULL. */
const struct unwind_record *unwind_queue_take(struct unwind_queue *queue,
					      const struct load_clues *load);
void unwind_queue_clear(struct unwind_queue *queue);

/* Returns false if the table is evidently for code of another size. */
bool unwind_record_fits(const struct unwind_record *record, u64 code_size);

#endif /* JITPROF_FORMAT_JITDUMP_PAIR_UNWIND_QUEUE_H */
