// SPDX-License-Identifier: GPL-2.0-only
/* What capture does when a process ends, and for every process when the recording ends. */

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "capture/state.h"
#include "capture/switched/byproducts.h"
#include "journal/record.h"
#include "process/timens.h"

/* The process's files must be open before any of them is removed. */
static void finish_process(void *pid, void *value, void *context)
{
	struct capture *capture = context;
	struct process *process = value;

	if (capture->unwinder)
		unwinder_finish_process(capture->unwinder, process);
	live_flush(capture->options.live, process);
	if (process->generates_code || process->sampled)
		codefiles_search(capture->codefiles, process);
	live_finish(capture->options.live, process);
	script_owners_add(capture->options.script_owners, process);
}

static void add_exit_if_gone(struct capture *capture, u32 pid, u32 tid)
{
	struct journal_task task = {
		RECORD_HEAD(task, JOURNAL_EXIT, kernel_time_ns()), pid, tid
	};

	if (tgkill((pid_t)pid, (pid_t)tid, 0) && errno == ESRCH)
		causal_order_add(capture->causal_order, &task.record);
}

static void add_exits_of_process(void *pid, void *value, void *capture)
{
	const struct process *process = value;
	GHashTableIter iter;
	void *tid;

	if (!g_hash_table_size(process->threads) &&
	    !process_has_exited(process))
		add_exit_if_gone(capture, process->pid, process->pid);
	g_hash_table_iter_init(&iter, process->threads);
	while (g_hash_table_iter_next(&iter, &tid, NULL))
		add_exit_if_gone(capture, process->pid, GPOINTER_TO_UINT(tid));
}

/* A process whose exit event was lost would otherwise hold memory and files for ever. */
void capture_find_lost_exits(struct capture *capture)
{
	g_hash_table_foreach(capture->recorder.processes.by_pid,
			     add_exits_of_process, capture);
}

/* Returns whether there were any. */
static bool finish_exited(struct capture *capture, u64 before)
{
	bool has_any = false;
	struct process *process;

	while ((process = processes_take_exited(&capture->recorder.processes,
						before))) {
		finish_process(NULL, process, capture);
		byproducts_remove(capture->options.switched, process);
		switched_remove(capture->options.switched, process->pid);
		live_close(capture->options.live, process->pid);
		/* After lost events, a process may have threads that were never seen. */
		if (capture->family && !proc_is_running((pid_t)process->pid))
			family_remove(capture->family, process->pid);
		process_destroy(process);
		has_any = true;
	}
	return has_any;
}

void capture_finish_exited(struct capture *capture, u64 before)
{
	if (finish_exited(capture, before))
		script_owners_release(capture->options.script_owners,
				      &capture->recorder.processes);
}

/* A daemon's launcher exits at once, and that ends the recording. */
static void tell_of_survivors(struct capture *capture)
{
	pid_t command = capture->options.command;
	const struct process *process;
	GHashTableIter iter;
	u32 count = 0;

	if (!command || proc_is_running(command))
		return;
	g_hash_table_iter_init(&iter, capture->recorder.processes.by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process))
		count += process->launched &&
			 proc_is_running((pid_t)process->pid);
	if (count)
		journal_remark(
			capture->recorder.journal, kernel_time_ns(),
			"%u process%s outlived the command, and the recording ended with the command; keep a daemon in the foreground",
			count, count == 1 ? "" : "es");
}

void capture_finish_processes(struct capture *capture)
{
	finish_exited(capture, TIME_NEVER);
	tell_of_survivors(capture);
	g_hash_table_foreach(capture->recorder.processes.by_pid, finish_process,
			     capture);
}
