// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "capture/stacks/disk-queue.h"

bool disk_queue_push(struct disk_queue *queue,
		     const struct jitprof_record *record)
{
	if (!queue->tail)
		queue->fd = open(g_get_tmp_dir(),
				 O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	if (pwrite(queue->fd, record, record->size, queue->tail) ==
	    record->size) {
		queue->tail += record->size;
		return true;
	}
	if (!queue->tail && queue->fd >= 0)
		close(queue->fd);
	return false;
}

void *disk_queue_peek(const struct disk_queue *queue)
{
	struct jitprof_record head;
	void *record;

	if (!queue->tail ||
	    pread(queue->fd, &head, sizeof(head), queue->head) != sizeof(head))
		return NULL;
	record = g_malloc(head.size);
	if (pread(queue->fd, record, head.size, queue->head) != head.size)
		g_clear_pointer(&record, g_free);
	return record;
}

void disk_queue_pop(struct disk_queue *queue,
		    const struct jitprof_record *oldest)
{
	queue->head += oldest->size;
	if (queue->head == queue->tail)
		disk_queue_clear(queue);
}

void disk_queue_clear(struct disk_queue *queue)
{
	if (queue->tail)
		close(queue->fd);
	*queue = (struct disk_queue){ 0 };
}
