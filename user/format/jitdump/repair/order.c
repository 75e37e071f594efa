// SPDX-License-Identifier: GPL-2.0-only
/* Loads are sorted by time, and each load's debug and unwind records go with the load. */

#include "base/clock.h"
#include "base/search.h"
#include "base/sort.h"
#include "format/jitdump/repair/order.h"

/*
 * Strays are debug and unwind records without a load. They go after all loads, because perf
 * would give a stray to the next load. Closes go last, because perf stops at a close.
 */
enum part {
	PART_MAIN,
	PART_STRAYS,
	PART_CLOSES,
};

static enum part part_of(const struct item *item)
{
	if (item_closes(item))
		return PART_CLOSES;
	return item_describes(item) && item->load == NO_LOAD ? PART_STRAYS :
							       PART_MAIN;
}

/* Returns the item that decides where @item goes: the item's load, or @item itself. */
static const struct item *anchor_of(const struct dumpfile *file,
				    const struct item *item)
{
	const struct item *load =
		item->load == NO_LOAD ? item : &file->items[item->load];

	if (item->type == JITDUMP_MOVE &&
	    (COMPARE(item->time, load->time) ?: COMPARE(item, load)) > 0)
		return item;
	return load;
}

static int side_of(const struct item *item)
{
	return item_describes(item) ? -1 : item->type == JITDUMP_MOVE;
}

static int compare_slots(const void *left, const void *right, void *context)
{
	const struct dumpfile *file = context;
	const struct item *a = &file->items[((const struct slot *)left)->item];
	const struct item *b = &file->items[((const struct slot *)right)->item];
	const struct item *a_anchor = anchor_of(file, a);
	const struct item *b_anchor = anchor_of(file, b);

	if (part_of(a) != part_of(b))
		return COMPARE(part_of(a), part_of(b));
	if (a_anchor != b_anchor)
		return COMPARE(a_anchor->time, b_anchor->time) ?:
			       COMPARE(a_anchor, b_anchor);
	return COMPARE(side_of(a), side_of(b)) ?: COMPARE(a, b);
}

/* Returns a sorted slot for each item, with the item's own time. Free the array with g_free(). */
struct slot *order_records(const struct dumpfile *file)
{
	struct slot *slots = g_new(struct slot, file->count + 1);

	for (u32 i = 0; i < file->count; i++)
		slots[i] = (struct slot){ file->items[i].time, i };
	sort_mostly_sorted(slots, file->count, sizeof(*slots), compare_slots,
			   (void *)file);
	return slots;
}

/*
 * Changes as few times as needed to put @slots in order of time. A load's time changes only
 * under @strict. Returns false if a time would overflow.
 */
bool order_settle_times(const struct dumpfile *file, struct slot *slots,
			bool strict)
{
	u64 last_load = 0;

	/* A debug or unwind record's time is lowered, so that its load's time can stay. */
	for (u32 i = file->count; i-- > 1;) {
		const struct item *item = &file->items[slots[i - 1].item];
		u64 next = slots[i].time;

		if (item_describes(item) && item->load != NO_LOAD)
			slots[i - 1].time =
				MIN(slots[i - 1].time, next - (strict && next));
	}

	for (u32 i = 0; i < file->count; i++) {
		const struct item *item = &file->items[slots[i].item];

		if (i && strict && slots[i - 1].time == TIME_NEVER)
			return false;
		if (i)
			slots[i].time =
				MAX(slots[i].time, slots[i - 1].time + strict);

		/*
		 * A stray must be later than the last load, or reading the sorted file could
		 * pair the two.
		 */
		if (item->type == JITDUMP_LOAD)
			last_load = slots[i].time;
		else if (part_of(item) == PART_STRAYS)
			slots[i].time = MAX(slots[i].time, last_load + 1);
	}
	return true;
}
