/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_RESULTS_H
#define JITPROF_CAPTURE_STACKS_RESULTS_H

#include <glib.h>

#include "journal/record.h"

/*
 * Memory for the samples that one thread has walked. They lie side by side and never move, so another
 * thread may read some while more are added. A zeroed struct is empty.
 */
struct results {
	GPtrArray *chunks;
	guint chunk; /* the one that is being filled */
	size_t used; /* of that chunk */
};

void results_exit(struct results *results);
/* Returns room for the largest sample. The room is used again unless results_keep() follows. */
struct jitprof_sample_record *results_next(struct results *results);

static inline void results_keep(struct results *results,
				const struct jitprof_sample_record *sample)
{
	results->used += sample->record.size;
}

/* Drops the samples, and keeps their memory for the next. */
static inline void results_clear(struct results *results)
{
	results->chunk = 0;
	results->used = 0;
}

#endif /* JITPROF_CAPTURE_STACKS_RESULTS_H */
