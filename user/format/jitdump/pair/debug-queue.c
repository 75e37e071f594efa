// SPDX-License-Identifier: MIT

#include <stdlib.h>

#include "format/jitdump/pair/debug-queue.h"

struct debug_entry {
	struct debug_entry *older;
	struct jitdump_record record;
	u64 addr;
	bool is_passed; /* a load has come since the record */
	u8 bytes[];
};

static void remove_entry(struct debug_entry **link)
{
	struct debug_entry *entry = *link;

	*link = entry->older;
	free(entry);
}

/* Removes all but the newest @count entries. */
static void shorten(struct debug_queue *queue, int count)
{
	struct debug_entry **link = &queue->waiting;

	for (; *link && count; count--)
		link = &(*link)->older;
	while (*link)
		remove_entry(link);
}

void debug_queue_add(struct debug_queue *queue,
		     const struct jitdump_record *record)
{
	struct jitdump_record rest = *record;
	struct jitdump_debug debug;
	struct debug_entry *entry;

	if (!jitdump_take(&rest, &debug))
		return;
	entry = malloc(sizeof(*entry) + record->body.left);
	if (!entry) {
		/* An older record could be mistaken for the lost one. */
		shorten(queue, 0);
		return;
	}
	shorten(queue, DEBUG_QUEUE_MAX - 1);
	*entry = (struct debug_entry){ queue->waiting, *record, debug.addr };
	entry->record.body.pos =
		memcpy(entry->bytes, record->body.pos, record->body.left);
	queue->waiting = entry;
}

/* The record directly before a load may have any address within the load's code. */
static bool may_belong(const struct debug_queue *queue,
		       const struct debug_entry *entry,
		       const struct load_clues *load)
{
	return entry->addr == load->addr ||
	       (entry == queue->waiting && !entry->is_passed &&
		entry->addr - load->addr < load->code_size);
}

/* Returns the entry that is shown to belong to @load, or NULL. */
static struct debug_entry *choose(const struct debug_queue *queue,
				  const struct load_clues *load)
{
	struct debug_entry *entry, *candidate = NULL, *timely = NULL;
	int nr_candidates = 0, nr_timely = 0;

	for (entry = queue->waiting; entry; entry = entry->older) {
		if (!may_belong(queue, entry, load))
			continue;
		candidate = entry;
		nr_candidates++;
		if (entry->addr == load->addr &&
		    entry->record.prefix.time == load->time) {
			timely = entry;
			nr_timely++;
		}
	}
	if (nr_timely)
		return nr_timely == 1 ? timely : NULL;
	return nr_candidates == 1 && !candidate->is_passed ? candidate : NULL;
}

const struct jitdump_record *debug_queue_take(struct debug_queue *queue,
					      const struct load_clues *load)
{
	struct debug_entry **link = &queue->waiting, *entry;

	free(queue->taken);
	queue->taken = choose(queue, load);
	while ((entry = *link)) {
		entry->is_passed = true;
		if (entry == queue->taken)
			*link = entry->older;
		else if (!queue->taken && entry->addr == load->addr)
			remove_entry(link); /* It may have been this load's. */
		else
			link = &entry->older;
	}
	return queue->taken ? &queue->taken->record : NULL;
}

void debug_queue_clear(struct debug_queue *queue)
{
	shorten(queue, 0);
	free(queue->taken);
	queue->taken = NULL;
}
