// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "base/sort.h"
#include "capture/order/merge.h"

struct entry {
	u64 time;
	guint offset;
};

struct batch {
	GByteArray *records;
	GArray *entries;
};

/* The two batches swap roles at each release, so that their memory is reused. */
struct merge {
	struct batch held;
	struct batch spare;
};

static struct batch create_batch(void)
{
	return (struct batch){ g_byte_array_new(),
			       g_array_new(FALSE, FALSE,
					   sizeof(struct entry)) };
}

static void destroy_batch(struct batch batch)
{
	g_byte_array_unref(batch.records);
	g_array_unref(batch.entries);
}

struct merge *merge_create(void)
{
	struct merge *merge = g_new(struct merge, 1);

	*merge = (struct merge){ create_batch(), create_batch() };
	return merge;
}

void merge_destroy(struct merge *merge)
{
	destroy_batch(merge->held);
	destroy_batch(merge->spare);
	g_free(merge);
}

void merge_add(struct merge *merge, const struct jitprof_record *record)
{
	struct entry entry = { record->time, merge->held.records->len };

	g_array_append_val(merge->held.entries, entry);
	g_byte_array_append(merge->held.records, (const u8 *)record,
			    record->size);
}

static int compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct entry *)a)->time,
		       ((const struct entry *)b)->time);
}

/* Emits the records older than @horizon by time; ties keep their order. */
void merge_release(struct merge *merge, u64 horizon, record_fn *emit,
		   void *context)
{
	struct batch all = merge->held;

	merge->held = merge->spare;
	merge->spare = all;

	sort_array(all.entries, compare_entries);
	for (guint i = 0; i < all.entries->len; i++) {
		struct entry *entry =
			&g_array_index(all.entries, struct entry, i);
		void *record = all.records->data + entry->offset;

		if (entry->time < horizon)
			emit(context, record);
		else
			merge_add(merge, record);
	}
	g_byte_array_set_size(all.records, 0);
	g_array_set_size(all.entries, 0);
}
