// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "capture/stacks/spill.h"

bool spill_push(struct spill *spill, const struct jitprof_record *record)
{
	if (!spill->tail)
		spill->fd = open(g_get_tmp_dir(),
				 O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	if (pwrite(spill->fd, record, record->size, spill->tail) ==
	    record->size) {
		spill->tail += record->size;
		return true;
	}
	if (!spill->tail && spill->fd >= 0)
		close(spill->fd);
	return false;
}

void *spill_peek(const struct spill *spill)
{
	struct jitprof_record head;
	void *record;

	if (!spill->tail ||
	    pread(spill->fd, &head, sizeof(head), spill->head) != sizeof(head))
		return NULL;
	record = g_malloc(head.size);
	if (pread(spill->fd, record, head.size, spill->head) != head.size)
		g_clear_pointer(&record, g_free);
	return record;
}

void spill_pop(struct spill *spill, const struct jitprof_record *oldest)
{
	spill->head += oldest->size;
	if (spill->head == spill->tail)
		spill_clear(spill);
}

void spill_clear(struct spill *spill)
{
	if (spill->tail)
		close(spill->fd);
	*spill = (struct spill){ 0 };
}
