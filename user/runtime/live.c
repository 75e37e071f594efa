// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/clock.h"
#include "journal/record.h"
#include "runtime/live.h"

#define COMPLETION_PATIENCE (2 * NSEC_PER_SEC)

static struct live_process *first_of(const struct live_runtimes *all, u32 pid)
{
	return g_hash_table_lookup(all->by_pid, GUINT_TO_POINTER(pid));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @each is declared here */
#define for_each_live(each, all, pid)                              \
	for (struct live_process *each = first_of(all, pid); each; \
	     each = each->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static void destroy_list(void *first)
{
	for (struct live_process *live = first, *next; live; live = next) {
		next = live->next;
		if (live->ops->close)
			live->ops->close(live);
		g_free(live);
	}
}

void live_init(struct live_runtimes *all, struct live_options options)
{
	*all = (struct live_runtimes){
		options,
		.by_pid = g_hash_table_new_full(NULL, NULL, NULL, destroy_list)
	};
}

void live_exit(struct live_runtimes *all)
{
	g_hash_table_unref(all->by_pid);
}

static struct live_process *create(struct live_runtimes *all,
				   const struct live_ops *ops, u32 pid)
{
	struct live_process *live = g_malloc0(ops->size);

	*live = (struct live_process){ ops, all, .pid = pid };
	return live;
}

static struct live_process *insert(struct live_process *live)
{
	void *key = GUINT_TO_POINTER(live->pid);

	live->next = first_of(live->all, live->pid);
	g_hash_table_steal(live->all->by_pid, key);
	g_hash_table_insert(live->all->by_pid, key, live);
	return live;
}

static struct live_process *find(const struct live_runtimes *all,
				 const struct live_ops *ops, u32 pid)
{
	for_each_live(live, all, pid) {
		if (live->ops == ops)
			return live;
	}
	return NULL;
}

static struct live_process *get(struct live_runtimes *all,
				const struct live_ops *ops, u32 pid)
{
	return find(all, ops, pid) ?: insert(create(all, ops, pid));
}

/* The process gets a struct for the runtime only if @call says that it has the runtime. */
static void offer(struct live_runtimes *all, const struct live_ops *ops,
		  u32 pid, bool (*call)(struct live_process *live))
{
	struct live_process *live = find(all, ops, pid);

	if (live) {
		call(live);
		return;
	}
	live = create(all, ops, pid);
	if (call(live))
		insert(live);
	else
		destroy_list(live);
}

void live_attach(struct live_runtimes *all, u32 pid)
{
	for_each_runtime(runtime) {
		const struct live_ops *ops = runtime->live;

		if (all->options.may_attach && ops && ops->attach)
			offer(all, ops, pid, ops->attach);
	}
}

void live_look_early(struct live_runtimes *all, u32 pid)
{
	for_each_runtime(runtime) {
		const struct live_ops *ops = runtime->live;

		if (all->options.reads_frames && ops && ops->look_early)
			offer(all, ops, pid, ops->look_early);
	}
}

static bool wants(const struct live_ops *ops, const struct journal_mmap *map)
{
	return ops->watches(map->path) ||
	       (ops->watched_size && map->size >= ops->watched_size &&
		map->image != JOURNAL_IMAGE_NONE);
}

void live_add_mapping(struct live_runtimes *all, const struct process *process,
		      const struct live_mapping *mapping)
{
	for_each_runtime(runtime) {
		const struct live_ops *ops = runtime->live;

		if (ops && wants(ops, mapping->map))
			ops->add_mapping(get(all, ops, process->pid), process,
					 mapping);
	}
}

void live_add_thread(struct live_runtimes *all, const struct process *process,
		     u32 tid, u64 time)
{
	for_each_live(live, all, process->pid) {
		if (live->ops->add_thread)
			live->ops->add_thread(live, process, tid, time);
	}
}

void live_add_sample(struct live_runtimes *all, const struct process *process,
		     const struct jitprof_sample_record *sample)
{
	const struct jitprof_stack *copy = sample_stack(sample);

	for_each_live(live, all, process->pid) {
		if (live->ops->add_sample && (copy || sample->nr_user))
			live->ops->add_sample(
				live, process,
				copy ? copy->regs[UNWIND_PC] :
				       sample->ips[sample->nr_kernel],
				sample->record.time);
	}
}

void live_poll(struct live_runtimes *all, const struct processes *processes)
{
	struct live_process *live;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, all->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&live)) {
		const struct process *process =
			processes_find(processes, live->pid);

		for (; process && live; live = live->next) {
			if (live->ops->poll)
				live->ops->poll(live, process);
		}
	}
}

void live_end_journal(struct live_runtimes *all, const struct process *process)
{
	for_each_live(live, all, process->pid) {
		if (live->ops->end_journal)
			live->ops->end_journal(live, process);
	}
}

void live_complete_journal(struct live_runtimes *all)
{
	u64 deadline = monotonic_ns() + COMPLETION_PATIENCE;
	struct live_process *live;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, all->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&live)) {
		for (; live; live = live->next) {
			if (live->ops->complete_journal)
				live->ops->complete_journal(live, deadline);
		}
	}
}

void live_flush(struct live_runtimes *all, const struct process *process)
{
	for_each_live(live, all, process->pid) {
		if (live->ops->flush)
			live->ops->flush(live, process);
	}
}

void live_finish(struct live_runtimes *all, const struct process *process)
{
	for_each_live(live, all, process->pid) {
		if (live->ops->finish)
			live->ops->finish(live, process);
	}
}

void live_close(struct live_runtimes *all, u32 pid)
{
	g_hash_table_remove(all->by_pid, GUINT_TO_POINTER(pid));
}

struct frame_reader *live_frame_reader(const struct live_runtimes *all, u32 pid)
{
	for_each_live(live, all, pid) {
		if (live->frames)
			return live->frames;
	}
	return NULL;
}

static bool has_unreliable_frames(const struct live_runtimes *all,
				  const struct jitprof_sample_record *sample)
{
	for_each_live(live, all, sample->pid) {
		bool was_read = sample->flags & JOURNAL_SAMPLE_UNWOUND &&
				live->frames && !live->frames->is_unreadable;

		if (live->omits_frame_pointers && !was_read)
			return true;
	}
	return false;
}

static void cut_after(struct jitprof_sample_record *sample, u32 nr_user)
{
	const struct jitprof_raw *raw = sample_raw(sample);

	sample->nr_user = nr_user;
	if (raw)
		memmove(sample->ips + sample->nr_kernel + sample->nr_user, raw,
			ALIGN8(sizeof(*raw) + raw->size));
	sample->flags &= ~JOURNAL_SAMPLE_WHOLE;
	sample->flags |= JOURNAL_SAMPLE_RUNTIME_UNREAD;
	sample->record.size = sample_size_without_stack(sample);
}

void live_cut_unreliable_frames(const struct live_runtimes *all,
				const struct process *process,
				struct jitprof_sample_record *sample)
{
	if (!has_unreliable_frames(all, sample))
		return;

	for (u32 i = 0; i < sample->nr_user; i++) {
		const struct mapping *map = process_mapping_at(
			process,
			sample_frame_addr(sample, sample->nr_kernel + i));

		if (map && map->image == JOURNAL_IMAGE_NONE)
			cut_after(sample, i + 1);
	}
}
