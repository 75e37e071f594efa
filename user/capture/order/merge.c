// SPDX-License-Identifier: GPL-2.0-only

#include "capture/order/merge.h"

#define DIGIT_BITS 9

struct entry {
	u64 time;
	struct jitprof_record *record;
	bool is_ours;
};

struct merge {
	GArray *entries;
	GArray *spare; /* for sorting */
	GPtrArray *released;
};

static void drop_entries(GArray *entries, guint count)
{
	for (guint i = 0; i < count; i++) {
		if (g_array_index(entries, struct entry, i).is_ours)
			g_free(g_array_index(entries, struct entry, i).record);
	}
	g_array_remove_range(entries, 0, count);
}

struct merge *merge_create(void)
{
	struct merge *merge = g_new(struct merge, 1);

	*merge =
		(struct merge){ g_array_new(FALSE, FALSE, sizeof(struct entry)),
				g_array_new(FALSE, FALSE, sizeof(struct entry)),
				g_ptr_array_new() };
	return merge;
}

void merge_destroy(struct merge *merge)
{
	drop_entries(merge->entries, merge->entries->len);
	g_array_unref(merge->entries);
	g_array_unref(merge->spare);
	g_ptr_array_unref(merge->released);
	g_free(merge);
}

void merge_add(struct merge *merge, const struct jitprof_record *record)
{
	struct entry entry = { record->time, g_memdup2(record, record->size),
			       true };

	g_array_append_val(merge->entries, entry);
}

void merge_borrow(struct merge *merge, struct jitprof_record *record)
{
	struct entry entry = { record->time, record };

	g_array_append_val(merge->entries, entry);
}

static size_t digit_of(const struct entry *entry, u64 earliest, int shift)
{
	return (entry->time - earliest) >> shift & ((1U << DIGIT_BITS) - 1);
}

/* A stable sort by one digit of the time, into the other array. */
static void sort_by_digit(struct merge *merge, u64 earliest, int shift)
{
	GArray *from = merge->entries;
	const struct entry *first = (const void *)from->data;
	guint starts[(1U << DIGIT_BITS) + 1] = { 0 };

	merge->entries = g_array_set_size(merge->spare, from->len);
	merge->spare = from;
	for (guint i = 0; i < from->len; i++)
		starts[digit_of(first + i, earliest, shift) + 1]++;
	for (size_t digit = 1; digit < ARRAY_SIZE(starts); digit++)
		starts[digit] += starts[digit - 1];
	for (guint i = 0; i < from->len; i++)
		g_array_index(merge->entries, struct entry,
			      starts[digit_of(first + i, earliest, shift)]++) =
			first[i];
}

/* No other thread can work meanwhile, so this is a radix sort, whose time is linear. */
static void sort_by_time(struct merge *merge)
{
	u64 earliest = UINT64_MAX, latest = 0;
	bool is_sorted = true;

	for (guint i = 0; i < merge->entries->len; i++) {
		u64 time = g_array_index(merge->entries, struct entry, i).time;

		is_sorted &= time >= latest;
		earliest = MIN(earliest, time);
		latest = MAX(latest, time);
	}
	for (int shift = 0;
	     !is_sorted && shift < 64 && (latest - earliest) >> shift;
	     shift += DIGIT_BITS)
		sort_by_digit(merge, earliest, shift);
}

void merge_release(struct merge *merge, u64 horizon, batch_fn *emit,
		   void *context)
{
	GPtrArray *released = merge->released;

	sort_by_time(merge);
	for (guint i = 0; i < merge->entries->len; i++) {
		struct entry *entry =
			&g_array_index(merge->entries, struct entry, i);

		if (entry->time < horizon) {
			g_ptr_array_add(released, entry->record);
		} else if (!entry->is_ours) {
			entry->record =
				g_memdup2(entry->record, entry->record->size);
			entry->is_ours = true;
		}
	}
	emit(context, (struct jitprof_record **)released->pdata, released->len);
	drop_entries(merge->entries, released->len);
	g_ptr_array_set_size(released, 0);
}
