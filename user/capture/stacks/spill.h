/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_SPILL_H
#define JITPROF_CAPTURE_STACKS_SPILL_H

#include <linux/jitprof.h>
#include <sys/types.h>

#include "base/types.h"

/* Records that wait their turn in a file without a name. All zeros is an empty one. */
struct spill {
	int fd;
	off_t head;
	off_t tail;
};

/* Returns false if there is no room. */
bool spill_push(struct spill *spill, const struct jitprof_record *record);
/* Returns the oldest, to be freed with g_free(); or NULL. */
void *spill_peek(const struct spill *spill);
void spill_pop(struct spill *spill, const struct jitprof_record *oldest);
void spill_clear(struct spill *spill);

static inline u64 spill_size(const struct spill *spill)
{
	return spill->tail;
}

#endif
