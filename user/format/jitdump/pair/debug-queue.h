/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_PAIR_DEBUG_QUEUE_H
#define JITPROF_FORMAT_JITDUMP_PAIR_DEBUG_QUEUE_H

#include "format/jitdump/pair/clues.h"
#include "format/jitdump/read.h"

/*
 * The debug records of a jitdump that wait for their loads; a part of pairer.h.
 *
 * A debug record has its code's address, but addresses are reused and loads can
 * be lost. So a load gets a record only if no other record can be the load's.
 */

#define DEBUG_QUEUE_MAX 64

struct debug_queue {
	struct debug_entry *waiting; /* a list, the newest first */
	struct debug_entry *taken; /* by the last load, or NULL */
};

/* Copies @record. A record that is too short to have an address is left out. */
void debug_queue_add(struct debug_queue *queue,
		     const struct jitdump_record *record);
/* Returns the record of @load, which is valid until the next load, or NULL. */
const struct jitdump_record *debug_queue_take(struct debug_queue *queue,
					      const struct load_clues *load);
void debug_queue_clear(struct debug_queue *queue);

#endif /* JITPROF_FORMAT_JITDUMP_PAIR_DEBUG_QUEUE_H */
