// SPDX-License-Identifier: GPL-2.0-only
/*
 * Going on in a new journal, while sampling never pauses. The new one is told again of
 * whatever its own samples need. Of processes and their code, its prologue tells.
 */

#include <errno.h>
#include <signal.h>

#include "base/error.h"
#include "capture/state.h"
#include "common/clock.h"
#include "journal/record.h"
#include "source/timens.h"

/* The child must not inherit a lock that another thread holds. */
u64 capture_seam_time(struct capture *capture)
{
	if (capture->released <= capture->start.record.time ||
	    !images_are_settled(capture->images))
		return 0;
	return capture->released - capture->first_start;
}

static void keep_so_far(void *pid, void *value, void *context)
{
	struct capture *capture = context;
	struct process *process = value;

	if (process->generates_code || process->sampled)
		codefiles_search(capture->codefiles, process);
	if (capture->options.jvms)
		jvms_explain(capture->options.jvms, process, capture->journal);
}

static void bury_if_gone(struct capture *capture, u32 pid, u32 tid)
{
	struct journal_task task = {
		RECORD_HEAD(task, JOURNAL_EXIT, kernel_time_ns()), pid, tid
	};

	if (tgkill((pid_t)pid, (pid_t)tid, 0) && errno == ESRCH)
		causes_add(capture->causes, &task.record);
}

/* Or each exit that was lost would hold memory and files for ever. */
static void bury_the_gone(void *pid, void *value, void *capture)
{
	const struct process *process = value;
	GHashTableIter iter;
	void *tid;

	if (!g_hash_table_size(process->threads) &&
	    !process_has_exited(process))
		bury_if_gone(capture, process->pid, process->pid);
	g_hash_table_iter_init(&iter, process->threads);
	while (g_hash_table_iter_next(&iter, &tid, NULL))
		bury_if_gone(capture, process->pid, GPOINTER_TO_UINT(tid));
}

static void begin_again(struct capture *capture)
{
	struct journal_start *start = &capture->start;
	u64 time = capture->released;

	start->record.time = time;
	start->wall_time = clock_ns(CLOCK_REALTIME) - (kernel_time_ns() - time);
	start->flags |= JOURNAL_START_CONTINUES;
	keep_head(capture);
	journal_flush(capture->journal);

	capture->earlier = intake_counts(capture->intake);
	capture->hotplug.is_told = false;
	images_renew(capture->images, &capture->processes);
	if (capture->unwinder)
		unwinder_renew(capture->unwinder, time);
	if (capture->sleepers)
		sleepers_repeat(capture->sleepers, &capture->processes, time,
				keep_record, capture);
	g_hash_table_foreach(capture->processes.by_pid, bury_the_gone, capture);
	codefiles_trim(capture->codefiles, capture->options.spool,
		       start->wall_time);
}

static pid_t fork_at_end(struct capture *capture)
{
	pid_t child;

	g_hash_table_foreach(capture->processes.by_pid, keep_so_far, capture);
	codefiles_copy(capture->codefiles);
	images_catch_up(capture->images, capture->journal);
	keep_counter(capture);
	if (journal_flush(capture->journal))
		return -1;

	child = intake_fork(capture->intake);
	if (child < 0)
		return fail(
			"cannot start a process to close a recording: %s; raise 'ulimit -u'",
			strerror(errno));
	if (!child)
		keep_end(capture, capture->released);
	return child;
}

pid_t capture_seam(struct capture *capture, struct journal_writer *next)
{
	pid_t child = fork_at_end(capture);

	if (!child)
		return 0;
	if (child > 0) {
		journal_writer_swap(capture->journal, next);
		begin_again(capture);
	}
	/* The child has the same file open, and meets any error in it. */
	journal_writer_close(next);
	return child;
}

const struct processes *capture_processes(const struct capture *capture)
{
	return &capture->processes;
}
