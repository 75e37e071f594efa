// SPDX-License-Identifier: GPL-2.0-only

#include "capture/merge.h"
#include "base/search.h"

struct entry {
	u64 time;
	guint offset;
};

struct merge {
	GByteArray *records;
	GArray *entries;
};

struct merge *merge_create(void)
{
	struct merge *merge = g_new(struct merge, 1);

	merge->records = g_byte_array_new();
	merge->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	return merge;
}

void merge_destroy(struct merge *merge)
{
	g_byte_array_unref(merge->records);
	g_array_unref(merge->entries);
	g_free(merge);
}

void merge_add(struct merge *merge, const struct jitprof_record *record)
{
	struct entry entry = { record->time, merge->records->len };

	g_array_append_val(merge->entries, entry);
	g_byte_array_append(merge->records, (const u8 *)record, record->size);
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
	struct merge *rest = merge_create();
	struct merge all = *merge;

	*merge = *rest;
	*rest = all;

	g_array_sort(all.entries, compare_entries);
	for (guint i = 0; i < all.entries->len; i++) {
		struct entry *entry =
			&g_array_index(all.entries, struct entry, i);
		void *record = all.records->data + entry->offset;

		if (entry->time < horizon)
			emit(context, record);
		else
			merge_add(merge, record);
	}
	merge_destroy(rest);
}
