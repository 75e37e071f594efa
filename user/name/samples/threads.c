// SPDX-License-Identifier: GPL-2.0-only

#include "name/samples/threads.h"
#include "journal/record.h"
#include "runtime/title.h"

struct task {
	const char *name; /* in the journal, or NULL */
	/* For a process's first thread: its name at the exec, and its title; or NULL */
	const char *program;
	const char *title;
	bool has_own_root;
	const struct journal_service *service; /* or NULL */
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

/* A task that has been reaped has the tid -1. */
static bool is_virtual(u32 tid)
{
	return tid & THREADS_VIRTUAL && tid != UINT32_MAX;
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
	const struct journal_title *title = (const void *)record;
	const struct journal_service *service = (const void *)record;
	u64 time = record->time;
	struct task *task;

	if (record->type == JOURNAL_FORK) {
		const char *name =
			task_at(threads, fork->parent_tid, time)->name;
		const struct task *process =
			task_at(threads, fork->parent_pid, time);

		task = add_task(threads, fork->tid, time);
		task->name = name;
		task->program = process->program;
		task->title = process->title;
		task->has_own_root = process->has_own_root;
		task->service = process->service;
		task->pid = fork->pid;
	} else if (record->type == JOURNAL_COMM) {
		if (comm->flags & JOURNAL_COMM_EXEC) {
			const struct task *before =
				history_at(threads, comm->pid, time);

			task = add_task(threads, comm->tid, time);
			task->program = comm->name;
			task->service = before ? before->service : NULL;
		}
		task = task_at(threads, comm->tid, time);
		task->name = comm->name;
		task->pid = comm->pid;
	} else if (record->type == JOURNAL_TITLE) {
		task = task_at(threads, title->pid, time);
		if (!task->title && *title->text)
			task->title = title->text;
		task->has_own_root = title->flags & JOURNAL_TITLE_OWN_ROOT;
	} else if (record->type == JOURNAL_SERVICE) {
		task_at(threads, service->pid, time)->service = service;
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

/* Returns the name of the process whose first thread is @first. Free it with g_free(). */
static char *name_process(const struct task *first)
{
	if (!first->name)
		return g_strdup(NAME_UNKNOWN);
	if (!title_is_generic(first->name))
		return g_strdup(first->name);
	if (first->title && !first->program)
		return g_strndup(first->title, strcspn(first->title, " "));
	return g_strdup(first->program ?: first->name);
}

/* Returns NULL in place of an empty text. */
static const char *text_or_null(struct profile *profile, const char *text)
{
	return *text ? profile_text(profile, text) : NULL;
}

const struct thread *threads_find(struct history *threads,
				  struct profile *profile, u32 pid, u32 tid,
				  u64 time)
{
	struct task *task = task_at(threads, tid, time);
	g_autofree char *process_name = NULL;
	const struct task *first;
	const char *service;

	if (task->thread)
		return task->thread;

	first = task_at(threads, pid, time);
	process_name = name_process(first);
	service = first->service ? first->service->texts : "\0";
	task->thread = profile_add_thread(
		profile,
		(struct thread){
			.pid = pid,
			.tid = is_virtual(tid) ? 0 : tid,
			.name = threads_name(threads, tid, time),
			.runtime_id = task->runtime_id,
			.process_name = process_name,
			.process_title = first->title,
			.container_id = text_or_null(profile, service),
			.service_name = text_or_null(profile,
						     record_next_text(service)),
			.has_own_root = first->has_own_root,
			.time = time,
		});
	return task->thread;
}

/* Whether the process events show a thread @tid in the process @pid at @time. */
bool threads_has(const struct history *threads, u32 pid, u32 tid, u64 time)
{
	const struct task *task = history_at(threads, tid, time);

	return task && task->pid == pid;
}

/* Returns the name to show for the thread. */
const char *threads_name(const struct history *threads, u32 tid, u64 time)
{
	const struct task *task = history_at(threads, tid, time);

	if (is_virtual(tid))
		return "virtual threads";
	return (task ? task->runtime_name ?: task->name : NULL) ?: NAME_UNKNOWN;
}

/* Returns the kernel's name for the thread, or NULL. */
const char *threads_comm(const struct history *threads, u32 tid, u64 time)
{
	const struct task *task = history_at(threads, tid, time);

	return task ? task->name : NULL;
}
