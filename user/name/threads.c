// SPDX-License-Identifier: GPL-2.0-only

#include "name/threads.h"

struct task {
	const char *name; /* in the journal, or NULL */
	struct thread *thread; /* NULL until it is sampled */
};

void threads_init(struct history *threads)
{
	history_init(threads, g_free);
}

static struct task *add_task(struct history *threads, u32 tid, u64 time)
{
	struct task *task = g_new0(struct task, 1);

	history_add(threads, tid, time, task);
	return task;
}

static struct task *task_at(struct history *threads, u32 tid, u64 time)
{
	return history_at(threads, tid, time) ?: add_task(threads, tid, 0);
}

/* Takes in a process event, which must outlive @threads. */
void threads_apply(struct history *threads, const struct jitprof_record *record)
{
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;
	u64 time = record->time;

	if (record->type == JOURNAL_FORK) {
		const char *name =
			task_at(threads, fork->parent_tid, time)->name;

		add_task(threads, fork->tid, time)->name = name;
	} else if (record->type == JOURNAL_COMM) {
		if (comm->flags & JOURNAL_COMM_EXEC)
			add_task(threads, comm->tid, time);
		task_at(threads, comm->tid, time)->name = comm->name;
	}
}

static const char *name_of(struct profile *profile, const struct task *task)
{
	const char *name = task->name ?: NAME_UNKNOWN;

	return profile_string(profile, name, strlen(name));
}

const struct thread *threads_find(struct history *threads,
				  struct profile *profile,
				  const struct jitprof_sample_record *sample)
{
	u64 time = sample->record.time;
	struct task *task = task_at(threads, sample->tid, time);

	if (!task->thread) {
		task->thread =
			profile_add_thread(profile, sample->pid, sample->tid);
		task->thread->name = name_of(profile, task);
		task->thread->process_name =
			name_of(profile, task_at(threads, sample->pid, time));
	}
	return task->thread;
}
