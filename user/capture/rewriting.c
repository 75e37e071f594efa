// SPDX-License-Identifier: GPL-2.0-only
/* What goes to the journal when a file changes after a process has mapped it. */

#include "capture/state.h"
#include "journal/record.h"

static struct jitprof_record *blank_record(const struct journal_mmap *head,
					   const char *path)
{
	g_autofree char *marked = g_strconcat(path, " (modified)", NULL);

	return record_with_text(head, sizeof(*head), marked);
}

/* Returns whether @process maps the image @old. */
static bool blank_mappings(struct capture *capture,
			   const struct process *process, u32 old, u32 blank,
			   const char *path)
{
	struct range_map before;
	const struct mapping *now;
	bool found = false;

	/*
	 * Each record that is written changes the process's mappings, so the loop goes over a copy.
	 */
	range_map_init(&before, process->mappings.ops);
	range_map_copy(&before, &process->mappings);
	range_map_for_each(&before, now) {
		struct journal_mmap head = {
			RECORD_HEAD(head, JOURNAL_MMAP, capture->released),
			.pid = process->pid,
			.image = blank,
			.start = now->start,
			.size = now->end - now->start,
			.offset = now->offset,
		};
		g_autofree struct jitprof_record *record = NULL;

		if (now->image != old)
			continue;
		record = blank_record(&head, path);
		recorder_write_event(&capture->recorder, record);
		found = true;
	}
	range_map_clear(&before);
	return found;
}

/* In the samples that are not yet in the journal, the file's code stays unnamed. */
void capture_write_rewriting(void *context, u32 image, const char *path)
{
	struct capture *capture = context;
	u32 blank = images_add_blank(capture->recorder.images);
	bool is_in_use = false;
	struct process *process;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, capture->recorder.processes.by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process)) {
		if (!process_has_exited(process))
			is_in_use |= blank_mappings(capture, process, image,
						    blank, path);
	}
	if (is_in_use)
		journal_remark(
			capture->recorder.journal, capture->released,
			"%s was modified while it may have been in use, so its functions are unnamed from then on in the processes that had loaded it",
			path);
}

static int compare_times(const void *a, const void *b, void *unused)
{
	const struct jitprof_record *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

/*
 * A file that changed between being mapped and being looked at may have held another program, as
 * when a build writes over its last output or gets the same inode for the next. Only the samples
 * after the change can be named, so the mapping is postponed until then.
 *
 * Returns a record to write to the journal instead of @map, or NULL if the file has not changed.
 */
struct jitprof_record *postpone_mapping(struct capture *capture,
					const struct journal_mmap *map)
{
	u64 since = images_known_since(capture->recorder.images, map->image);
	struct journal_mmap *later, head;

	if (since <= map->record.time)
		return NULL;

	head = *map;
	head.image = images_add_blank(capture->recorder.images);
	later = g_memdup2(map, map->record.size);
	later->record.time = since;
	later->image = head.image;
	g_queue_insert_sorted(&capture->postponed, later, compare_times, NULL);
	return blank_record(&head, map->path);
}

/*
 * Journals the parts of the postponed @map that @process still has. The process may be a child
 * of the one that made the mapping.
 */
static void restore_mapping(struct capture *capture,
			    const struct process *process,
			    const struct journal_mmap *map)
{
	const struct mapping *now;
	u64 addr = map->start;

	while (addr < map->start + map->size &&
	       (now = process_mapping_at(process, addr))) {
		g_autofree struct journal_mmap *part = NULL;

		addr = now->end;
		if (now->image != map->image ||
		    now->start - now->offset != map->start - map->offset)
			continue;
		part = g_memdup2(map, map->record.size);
		part->pid = process->pid;
		part->start = now->start;
		part->size = now->end - now->start;
		part->offset = now->offset;
		capture_write_record(capture, &part->record);
	}
}

/* Journals the postponed mappings that are due by @time. */
void capture_write_postponed(struct capture *capture, u64 time)
{
	struct journal_mmap *map;
	struct process *process;
	GHashTableIter iter;

	while ((map = g_queue_peek_head(&capture->postponed)) &&
	       map->record.time <= time) {
		g_queue_pop_head(&capture->postponed);
		map->record.time =
			MAX(map->record.time, capture->start.record.time);
		g_hash_table_iter_init(&iter,
				       capture->recorder.processes.by_pid);
		while (g_hash_table_iter_next(&iter, NULL, (void **)&process)) {
			if (!process_has_exited(process))
				restore_mapping(capture, process, map);
		}
		g_free(map);
	}
}
