/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_DISK_QUEUE_H
#define JITPROF_CAPTURE_STACKS_DISK_QUEUE_H

#include <linux/jitprof.h>
#include <sys/types.h>

#include "base/types.h"

/*
 * A first-in, first-out queue of records in an unnamed temporary file. A zeroed struct is an empty
 * queue.
 */
struct disk_queue {
	int fd;
	off_t head;
	off_t tail;
};

/* Returns false if there is no room. */
bool disk_queue_push(struct disk_queue *queue,
		     const struct jitprof_record *record);
/* Returns the oldest record, to be freed with g_free(); or NULL. */
void *disk_queue_peek(const struct disk_queue *queue);
void disk_queue_pop(struct disk_queue *queue,
		    const struct jitprof_record *oldest);
void disk_queue_clear(struct disk_queue *queue);

static inline u64 disk_queue_size(const struct disk_queue *queue)
{
	return queue->tail;
}

#endif
