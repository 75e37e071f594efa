// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "base/sort.h"
#include "capture/order/merge.h"

struct entry {
	u64 time;
	struct jitprof_record *record;
	bool is_ours;
};

struct merge {
	GArray *entries;
	GPtrArray *released;
};

static void clear_entry(void *data)
{
	const struct entry *entry = data;

	if (entry->is_ours)
		g_free(entry->record);
}

struct merge *merge_create(void)
{
	struct merge *merge = g_new(struct merge, 1);

	*merge =
		(struct merge){ g_array_new(FALSE, FALSE, sizeof(struct entry)),
				g_ptr_array_new() };
	g_array_set_clear_func(merge->entries, clear_entry);
	return merge;
}

void merge_destroy(struct merge *merge)
{
	g_array_unref(merge->entries);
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

static int compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct entry *)a)->time,
		       ((const struct entry *)b)->time);
}

void merge_release(struct merge *merge, u64 horizon, batch_fn *emit,
		   void *context)
{
	GPtrArray *released = merge->released;

	sort_array(merge->entries, compare_entries);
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
	g_array_remove_range(merge->entries, 0, released->len);
	g_ptr_array_set_size(released, 0);
}
