// SPDX-License-Identifier: MIT

#include <stdlib.h>

#include "format/jitdump/pair/unwind-queue.h"

enum entry_state {
	ENTRY_WAITING,
	ENTRY_DISPUTED, /* may belong to a load that has passed */
	ENTRY_LENT, /* given to a load of another time, and so can be recalled */
	ENTRY_GIVEN,
};

struct unwind_entry {
	struct unwind_record record;
	enum entry_state state;
	u32 covered; /* see covered_size() */
	u8 bytes[];
};

/* A set of a queue's entries, with a bit for each position. */
typedef u64 entry_set;

typedef bool entry_test(const struct unwind_entry *entry,
			const struct load_clues *load);

/* The start of a frame description entry (FDE) with 32-bit relative addresses. */
struct fde {
	u32 size;
	u32 to_cie;
	s32 start; /* relative to this field */
	u32 range;
};

/*
 * A table's addresses count as if the table followed the code, aligned to 8
 * bytes. So a first FDE that ends where the table begins gives the code's size.
 * Returns 0 for any other table.
 */
static u32 covered_size(const struct unwind_record *record)
{
	const struct code_unwind *table = &record->table;
	struct cursor rest = { table->data,
			       table->size - table->eh_frame_hdr_size };
	struct fde fde;
	u32 cie_size;
	s64 gap;

	if (!jitdump_read_fields(&rest, record->swapped, &cie_size,
				 sizeof(cie_size), "4") ||
	    !cursor_take(&rest, cie_size) ||
	    !jitdump_read_fields(&rest, record->swapped, &fde, sizeof(fde),
				 "4444"))
		return 0;

	/* From the end of the range to the field that the start is relative to. */
	gap = -(s64)fde.start - fde.range;
	if (gap < 0 || (u64)gap >= 8 + sizeof(cie_size) + cie_size +
					   offsetof(struct fde, start))
		return 0;
	return fde.range;
}

static bool sizes_agree(u32 covered, u64 code_size)
{
	return !covered || ALIGN8(covered) == ALIGN8(code_size);
}

bool unwind_record_fits(const struct unwind_record *record, u64 code_size)
{
	return sizes_agree(covered_size(record), code_size);
}

static bool is_taken(const struct unwind_entry *entry)
{
	return entry->state == ENTRY_LENT || entry->state == ENTRY_GIVEN;
}

static bool may_belong(const struct unwind_entry *entry,
		       const struct load_clues *load)
{
	return entry->record.writer == load->writer &&
	       sizes_agree(entry->covered, load->code_size);
}

static bool is_candidate(const struct unwind_entry *entry,
			 const struct load_clues *load)
{
	return !is_taken(entry) && may_belong(entry, load);
}

static bool has_same_time(const struct unwind_entry *entry,
			  const struct load_clues *load)
{
	return entry->record.time == load->time;
}

static bool has_same_size(const struct unwind_entry *entry,
			  const struct load_clues *load)
{
	return entry->covered == load->code_size;
}

/* V8 pads its code to a multiple of 4 bytes after it has made the table. */
static bool may_have_same_size(const struct unwind_entry *entry,
			       const struct load_clues *load)
{
	return !entry->covered || has_same_size(entry, load) ||
	       (entry->covered < load->code_size && !(load->code_size % 4));
}

static entry_set filter_entries(const struct unwind_queue *queue,
				entry_test *test, const struct load_clues *load,
				entry_set among)
{
	entry_set found = 0;

	for (; among; among &= among - 1) {
		int i = __builtin_ctzll(among);

		if (test(queue->entries[i], load))
			found |= 1ULL << i;
	}
	return found;
}

/* Returns -1 if no entry is in @state. */
static int oldest(const struct unwind_queue *queue, enum entry_state state)
{
	for (int i = 0; i < queue->count; i++) {
		if (queue->entries[i]->state == state)
			return i;
	}
	return -1;
}

static void remove_entry(struct unwind_queue *queue, int position)
{
	free(queue->entries[position]);
	queue->count--;
	for (int i = position; i < queue->count; i++)
		queue->entries[i] = queue->entries[i + 1];
}

/* From now on, any waiting record could be mistaken for the dropped one. */
static void note_dropped(struct unwind_queue *queue)
{
	queue->claims--;
	queue->has_dropped = true;
}

static void make_room(struct unwind_queue *queue)
{
	int position = oldest(queue, ENTRY_LENT);

	if (position < 0 && queue->claims > 0) {
		position = oldest(queue, ENTRY_DISPUTED);
		queue->claims -= position >= 0;
	}
	if (position < 0) {
		position = 0;
		note_dropped(queue);
	}
	remove_entry(queue, position);
}

void unwind_queue_add(struct unwind_queue *queue,
		      const struct unwind_record *record)
{
	struct unwind_entry *entry =
		malloc(sizeof(*entry) + record->table.size);
	int given;

	if (!entry) {
		note_dropped(queue);
		return;
	}
	*entry = (struct unwind_entry){ *record, ENTRY_WAITING,
					covered_size(record) };
	entry->record.table.data = entry->bytes;
	if (record->table.size)
		memcpy(entry->bytes, record->table.data, record->table.size);

	while ((given = oldest(queue, ENTRY_GIVEN)) >= 0)
		remove_entry(queue, given);
	if (queue->count == UNWIND_QUEUE_MAX)
		make_room(queue);
	queue->entries[queue->count++] = entry;
}

const struct unwind_record *unwind_queue_recall(struct unwind_queue *queue,
						const struct load_clues *load)
{
	for (int i = 0; i < queue->count; i++) {
		struct unwind_entry *entry = queue->entries[i];

		if (entry->state == ENTRY_LENT && has_same_time(entry, load) &&
		    may_belong(entry, load)) {
			entry->state = ENTRY_WAITING;
			return &entry->record;
		}
	}
	return NULL;
}

static bool is_disputed(const struct unwind_queue *queue,
			const struct unwind_entry *entry)
{
	return entry->state == ENTRY_DISPUTED ||
	       (entry->state == ENTRY_WAITING && queue->has_dropped);
}

/* Once as many loads have passed as there are disputed records, none is owed. */
static void settle(struct unwind_queue *queue)
{
	int disputed = 0;

	for (int i = 0; i < queue->count; i++)
		disputed += is_disputed(queue, queue->entries[i]);
	if (disputed > queue->claims)
		return;
	for (int i = queue->count; i--;) {
		if (is_disputed(queue, queue->entries[i]))
			remove_entry(queue, i);
	}
	queue->claims = 0;
	queue->has_dropped = false;
}

static void dispute(struct unwind_queue *queue, entry_set rivals)
{
	for (; rivals; rivals &= rivals - 1)
		queue->entries[__builtin_ctzll(rivals)]->state = ENTRY_DISPUTED;
	queue->claims++;
	settle(queue);
}

static bool tables_are_equal(const struct code_unwind *a,
			     const struct code_unwind *b)
{
	return a->size == b->size &&
	       a->eh_frame_hdr_size == b->eh_frame_hdr_size &&
	       !memcmp(a->data, b->data, a->size);
}

/* Returns the oldest of @rivals if any of them would serve as well, or NULL. */
static struct unwind_entry *choose(const struct unwind_queue *queue,
				   entry_set rivals, bool by_time)
{
	struct unwind_entry *first = queue->entries[__builtin_ctzll(rivals)];

	for (; rivals; rivals &= rivals - 1) {
		const struct unwind_entry *entry =
			queue->entries[__builtin_ctzll(rivals)];

		if (!by_time && is_disputed(queue, entry))
			return NULL;
		if (!tables_are_equal(&first->record.table,
				      &entry->record.table))
			return NULL;
	}
	return first;
}

const struct unwind_record *unwind_queue_take(struct unwind_queue *queue,
					      const struct load_clues *load)
{
	entry_set all = queue->count ? ~0ULL >> (64 - queue->count) : 0;
	entry_set rivals = filter_entries(queue, is_candidate, load, all);
	entry_set timely = filter_entries(queue, has_same_time, load, rivals);
	struct unwind_entry *entry;

	rivals = timely ?: rivals;
	if (filter_entries(queue, has_same_size, load, rivals))
		rivals =
			filter_entries(queue, may_have_same_size, load, rivals);

	entry = rivals ? choose(queue, rivals, timely) : NULL;
	if (!entry) {
		if (rivals || queue->has_dropped)
			dispute(queue, rivals);
		return NULL;
	}
	entry->state = timely ? ENTRY_GIVEN : ENTRY_LENT;
	entry->record.holder = load->addr;
	if (queue->claims || queue->has_dropped)
		settle(queue);
	return &entry->record;
}

void unwind_queue_clear(struct unwind_queue *queue)
{
	for (int i = 0; i < queue->count; i++)
		free(queue->entries[i]);
	*queue = (struct unwind_queue){ 0 };
}
