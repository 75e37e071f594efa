// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "process/processes.h"
#include "process/timens.h"

/* A file's time comes from a coarse clock. */
#define FILE_TIME_SLACK (50 * NSEC_PER_MSEC)

static void trim_mapping(void *mapping, u64 size)
{
	((struct mapping *)mapping)->offset += size;
}

static const struct range_ops mapping_ops = {
	.entry_size = sizeof(struct mapping),
	.trim_start = trim_mapping,
};

void process_destroy(struct process *process)
{
	g_hash_table_unref(process->threads);
	range_map_clear(&process->mappings);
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
	range_map_init(&process->mappings, &mapping_ops);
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
		child->has_library = parent->has_library;
		child->layout = parent->layout;
		child->program = parent->program;
		range_map_copy(&child->mappings, &parent->mappings);
	}
	add_thread(child, fork->tid);
}

static void apply_comm(struct processes *all, const struct journal_comm *comm)
{
	struct process *process = processes_get(all, comm->pid);

	if (comm->flags & JOURNAL_COMM_EXEC) {
		g_hash_table_remove_all(process->threads);
		range_map_clear(&process->mappings);
		process->layout = ++all->layouts;
		process->since = comm->record.time;
		process->program = JOURNAL_IMAGE_NONE;
		process->is_in_exec = true;
		process->view_is_fresh = false;
		process->generates_code = false;
		process->has_library = false;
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

/*
 * Returns the time since which @map has taken the addresses of another mapping, or 0. The kernel
 * also reports a mapping again when its protection changes, or when the mapping grows.
 */
static u64 replaces_since(const struct process *process,
			  const struct journal_mmap *map)
{
	const struct mapping *old;
	u64 since = 0;

	range_map_for_each_in(&process->mappings, old, map->start,
			      map->start + map->size) {
		if (old->image == map->image &&
		    old->start - old->offset == map->start - map->offset)
			return old->since;
		since = map->record.time;
	}
	return since;
}

static void apply_mmap(struct processes *all, const struct journal_mmap *map)
{
	struct process *process = processes_get(all, map->pid);
	struct mapping mapping = { map->start, map->start + map->size,
				   map->offset, map->image,
				   replaces_since(process, map) };

	range_map_insert(&process->mappings, &mapping);
	process->program = process->program ?: map->image;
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

/* Stops following one process that exited before @before. The caller owns the returned process. */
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

/*
 * A file that is named after the process's pid may belong to an earlier process, or to another
 * user.
 */
bool process_may_own(const struct process *process, const struct stat *file)
{
	u64 written = timespec_ns(&file->st_mtim);
	u64 age = kernel_time_ns() - process->view.born;

	return (file->st_uid == process->view.uid || !file->st_uid) &&
	       written + age + FILE_TIME_SLACK >= clock_ns(CLOCK_REALTIME);
}

const struct mapping *process_mapping_at(const struct process *process,
					 u64 addr)
{
	return range_map_find(&process->mappings, addr);
}

bool *processes_find_mapped(const struct processes *all, size_t nr_images,
			    bool counts_exited)
{
	bool *is_mapped = g_new0(bool, nr_images);
	const struct process *process;
	const struct mapping *mapping;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, all->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process)) {
		if (process_has_exited(process) && !counts_exited)
			continue;
		range_map_for_each(&process->mappings, mapping)
			is_mapped[mapping->image] = true;
	}
	return is_mapped;
}
