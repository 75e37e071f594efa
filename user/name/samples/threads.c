// SPDX-License-Identifier: GPL-2.0-only

#include "name/samples/threads.h"
#include "runtime/runtime.h"

struct task {
	const char *name; /* in the journal, or NULL */
	const char *runtime_name; /* or NULL */
	u64 runtime_id;
	u32 pid; /* or 0 */
	const struct thread *thread; /* NULL until it is asked for */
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

/* Applies a process event. The record must outlive @threads. */
void threads_apply(struct history *threads, const struct jitprof_record *record)
{
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;
	u64 time = record->time;
	struct task *task;

	if (record->type == JOURNAL_FORK) {
		const char *name =
			task_at(threads, fork->parent_tid, time)->name;

		task = add_task(threads, fork->tid, time);
		task->name = name;
		task->pid = fork->pid;
	} else if (record->type == JOURNAL_COMM) {
		if (comm->flags & JOURNAL_COMM_EXEC)
			add_task(threads, comm->tid, time);
		task = task_at(threads, comm->tid, time);
		task->name = comm->name;
		task->pid = comm->pid;
	}
}

void threads_name_by_runtime(struct history *threads, u32 pid, u32 tid,
			     u64 time, const char *name, u64 id)
{
	struct task *task = task_at(threads, tid, time);

	if ((task->pid && task->pid != pid) ||
	    (task->runtime_id &&
	     !strcmp(name, runtime_with_agent()->agent.exit_thread)))
		return;
	task->runtime_name = name;
	task->runtime_id = id;
}

const struct thread *threads_find(struct history *threads,
				  struct profile *profile, u32 pid, u32 tid,
				  u64 time)
{
	struct task *task = task_at(threads, tid, time);

	if (!task->thread)
		task->thread = profile_add_thread(
			profile,
			(struct thread){
				.pid = pid,
				.tid = tid,
				.name = task->runtime_name ?:
						task->name ?:
							     NAME_UNKNOWN,
				.runtime_id = task->runtime_id,
				.process_name =
					task_at(threads, pid, time)->name ?:
						NAME_UNKNOWN,
			});
	return task->thread;
}

/* Whether the process events show a thread @tid in the process @pid at @time. */
bool threads_has(const struct history *threads, u32 pid, u32 tid, u64 time)
{
	const struct task *task = history_at(threads, tid, time);

	return task && task->pid == pid;
}

/* Returns the kernel's name for the thread, or NULL. */
const char *threads_comm(const struct history *threads, u32 tid, u64 time)
{
	const struct task *task = history_at(threads, tid, time);

	return task ? task->name : NULL;
}
