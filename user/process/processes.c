// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "process/processes.h"
#include "process/timens.h"

/* A file's time comes from a coarse clock. */
#define FILE_TIME_SLACK (50 * NSEC_PER_MSEC)

void process_destroy(struct process *process)
{
	g_hash_table_unref(process->threads);
	g_array_unref(process->mappings);
	view_exit(&process->view);
	g_free(process->dump_dir);
	g_free(process);
}

void processes_init(struct processes *all)
{
	all->by_pid = g_hash_table_new_full(NULL, NULL, NULL,
					    (GDestroyNotify)process_destroy);
	g_queue_init(&all->exited);
	all->layouts = 0;
}

void processes_exit(struct processes *all)
{
	g_hash_table_unref(all->by_pid);
	g_queue_clear(&all->exited);
}

struct process *processes_find(const struct processes *all, u32 pid)
{
	return g_hash_table_lookup(all->by_pid, GUINT_TO_POINTER(pid));
}

static struct process *create(struct processes *all, u32 pid)
{
	struct process *process = g_new0(struct process, 1);

	process->pid = pid;
	process->layout = ++all->layouts;
	view_init(&process->view, pid);
	process->threads = g_hash_table_new(NULL, NULL);
	process->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	g_hash_table_insert(all->by_pid, GUINT_TO_POINTER(pid), process);
	return process;
}

/* Begins to follow @pid, if it is new. */
struct process *processes_get(struct processes *all, u32 pid)
{
	return processes_find(all, pid) ?: create(all, pid);
}

static void add_thread(struct process *process, u32 tid)
{
	g_hash_table_add(process->threads, GUINT_TO_POINTER(tid));
	process->exit_time = 0;
}

static void apply_fork(struct processes *all, const struct journal_fork *fork)
{
	struct process *parent = processes_get(all, fork->parent_pid);
	struct process *child = parent;

	if (fork->pid != fork->parent_pid) {
		child = create(all, fork->pid);
		child->launched = parent->launched;
		child->since = fork->record.time;
		view_inherit(&child->view, &parent->view, parent->pid,
			     child->since);
		child->generates_code = parent->generates_code;
		child->runtime = parent->runtime;
		child->borrows_runtime = true;
		child->signs = parent->signs;
		child->next_signs = parent->next_signs;
		parent->next_signs = 0;
		child->preloaded = parent->preloaded;
		child->litters = parent->litters;
		child->layout = parent->layout;
		g_array_append_vals(child->mappings, parent->mappings->data,
				    parent->mappings->len);
	}
	add_thread(child, fork->tid);
}

static void apply_comm(struct processes *all, const struct journal_comm *comm)
{
	struct process *process = processes_get(all, comm->pid);

	if (comm->flags & JOURNAL_COMM_EXEC) {
		g_hash_table_remove_all(process->threads);
		g_array_set_size(process->mappings, 0);
		process->layout = ++all->layouts;
		process->since = comm->record.time;
		process->is_in_exec = true;
		process->view_is_fresh = false;
		process->generates_code = false;
		process->signs |= process->next_signs;
		process->next_signs = 0;
		process->preloaded = false;
		process->has_agent = false;
		process->drops_frame_pointers = false;
		process->litters &= !process->borrows_runtime ||
				    process->dump_dir;
	}
	add_thread(process, comm->tid);
}

static void apply_exit(struct processes *all, const struct journal_task *task)
{
	struct process *process = processes_find(all, task->pid);

	if (!process)
		return;
	g_hash_table_remove(process->threads, GUINT_TO_POINTER(task->tid));
	if (!g_hash_table_size(process->threads)) {
		process->exit_time = task->record.time;
		g_queue_push_tail(&all->exited, GUINT_TO_POINTER(task->pid));
	}
}

/* A mapping is reported again when its protection changes, or when it grows. */
static u64 replaces_since(const struct journal_mmap *map,
			  const struct mapping *old, guint count)
{
	for (guint i = 0; i < count; i++) {
		if (old[i].image == map->image &&
		    old[i].start - old[i].offset == map->start - map->offset)
			return old[i].since;
	}
	return count ? map->record.time : 0;
}

static void apply_mmap(struct processes *all, const struct journal_mmap *map)
{
	struct process *process = processes_get(all, map->pid);
	GArray *array = process->mappings;
	struct mapping *old = (struct mapping *)array->data;
	u64 start = map->start, end = map->start + map->size;
	guint first = COUNT_UP_TO(array->len, i, old[i].end, start);
	guint after = COUNT_UP_TO(array->len, i, old[i].start, end - 1);
	struct mapping pieces[3];
	guint count = 0;

	if (first < after && old[first].start < start) {
		pieces[count] = old[first];
		pieces[count++].end = start;
	}
	pieces[count++] = (struct mapping){
		start, end, map->offset, map->image,
		first < after ?
			replaces_since(map, old + first, after - first) :
			0
	};
	if (first < after && old[after - 1].end > end) {
		pieces[count] = old[after - 1];
		pieces[count].offset += end - pieces[count].start;
		pieces[count++].start = end;
	}

	if (first < after)
		g_array_remove_range(array, first, after - first);
	g_array_insert_vals(array, first, pieces, count);
	process->is_in_exec = false;
	process->layout = ++all->layouts;
}

void processes_apply(struct processes *all, const struct jitprof_record *record)
{
	switch (record->type) {
	case JOURNAL_FORK:
		apply_fork(all, (const void *)record);
		break;
	case JOURNAL_COMM:
		apply_comm(all, (const void *)record);
		break;
	case JOURNAL_EXIT:
		apply_exit(all, (const void *)record);
		break;
	case JOURNAL_MMAP:
		apply_mmap(all, (const void *)record);
		break;
	}
}

/* Stops following one process that exited before @before, and hands it over. */
struct process *processes_take_exited(struct processes *all, u64 before)
{
	while (!g_queue_is_empty(&all->exited)) {
		void *pid = g_queue_peek_head(&all->exited);
		struct process *process = g_hash_table_lookup(all->by_pid, pid);
		bool exited = process && process_has_exited(process);

		if (exited && process->exit_time >= before)
			break;
		g_queue_pop_head(&all->exited);
		if (exited) {
			g_hash_table_steal(all->by_pid, pid);
			return process;
		}
	}
	return NULL;
}

/* A file that goes by its pid may be an earlier process's, or another user's. */
bool process_may_own(const struct process *process, const struct stat *file)
{
	u64 written =
		file->st_mtim.tv_sec * NSEC_PER_SEC + file->st_mtim.tv_nsec;
	u64 age = kernel_time_ns() - process->view.born;

	return (file->st_uid == process->view.uid || !file->st_uid) &&
	       written + age + FILE_TIME_SLACK >= clock_ns(CLOCK_REALTIME);
}

const struct mapping *process_mapping_at(const struct process *process,
					 u64 addr)
{
	const struct mapping *all = (struct mapping *)process->mappings->data;
	size_t n = COUNT_UP_TO(process->mappings->len, i, all[i].start, addr);

	return n && addr < all[n - 1].end ? &all[n - 1] : NULL;
}
