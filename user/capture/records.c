// SPDX-License-Identifier: GPL-2.0-only
/* What goes to the journal for each record, and for a process that comes or goes. */

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "capture/codefiles/byproducts.h"
#include "capture/state.h"
#include "journal/record.h"
#include "process/exec/signs.h"
#include "process/mapped-file.h"
#include "process/timens.h"
#include "runtime/hotspot/jvm-stacks.h"

static void follow_dump(struct capture *capture, struct process *process,
			const struct journal_mmap *map, char **command)
{
	enum journal_format format = mapping_format(map);
	int fd = codefiles_follow(capture->codefiles, process, map);

	if (command) {
		litter_note_dump(process, fd, command);
		byproducts_list(process, capture->options.ledger);
	}
	if (format == JOURNAL_JITDUMP && fd >= 0 && capture->unwinder)
		unwinder_follow_dump(capture->unwinder, process, fd);
	if (format == JOURNAL_AGENT_LOG && fd >= 0)
		jvms_note_agent(process, map->record.time, capture->journal);
}

static void follow_mmap(struct capture *capture, struct journal_mmap *map)
{
	struct process *process = processes_get(&capture->processes, map->pid);
	char **command = process->launched ? capture->options.switched_on :
					     NULL;

	if (!process->view_is_fresh)
		view_read(&process->view, map->pid);
	process->view_is_fresh = true;

	if (mapping_format(map) != JOURNAL_FORMATS) {
		follow_dump(capture, process, map, command);
		return;
	}
	if (path_is_jvm(map->path))
		jvm_stacks_meet(process);
	if (path_is_jvm(map->path) && capture->options.jvms &&
	    (process->launched || !target_is_machine(capture->options.target)))
		jvms_meet(capture->options.jvms, process);
	images_close_surplus(capture->images, &capture->processes,
			     capture->journal, map->record.time);
	map->image = images_identify(capture->images, &process->view, map);
	if (command && map->image != JOURNAL_IMAGE_NONE) {
		litter_note_image(process, map->path, command);
		switched_note(capture->options.switched, process,
			      capture->journal);
	}
	if (map->image == JOURNAL_IMAGE_NONE && !process->generates_code &&
	    !mapping_is_kernels(map))
		codefiles_watch(capture->codefiles, process);
}

/* A child goes on with its parent's code, and may write to its parent's files. */
static void follow_fork(struct capture *capture,
			const struct journal_fork *fork)
{
	struct process *child = processes_find(&capture->processes, fork->pid);

	if (fork->pid != fork->parent_pid && child->generates_code)
		codefiles_watch(capture->codefiles, child);
	jvms_note_thread(child, fork->tid, fork->record.time, capture->journal);
}

/* Follows a process whose birth we missed. */
void capture_follow_process(struct capture *capture, u32 pid, u64 time)
{
	struct process *process = processes_get(&capture->processes, pid);

	process->since = process->since ?: time;
	proc_describe((pid_t)pid, time, capture_write_record, capture);
}

static void write_sample(struct capture *capture,
			 struct jitprof_sample_record *sample)
{
	struct process *process =
		processes_find(&capture->processes, sample->pid);

	if (!process) {
		capture_follow_process(capture, sample->pid,
				       sample->record.time);
		process = processes_find(&capture->processes, sample->pid);
		capture->wants_snapshot |=
			!target_is_machine(capture->options.target);
	}
	if (sample_stack(sample)) {
		unwinder_write_sample(capture->unwinder, process, sample);
	} else {
		jvm_stacks_cut(process, sample);
		images_write_symbols(capture->images, capture->journal, process,
				     sample);
		journal_append(capture->journal, &sample->record);
	}
	process->sampled = true;
	capture->counts.samples++;
}

/* The module tells of everyone's code; a recording holds only its targets'. */
static bool is_foreign_code(const struct capture *capture,
			    const struct jitprof_record *record)
{
	u32 pid = 0;

	if (record_is_code(record))
		pid = ((const struct jitprof_code_record *)record)->pid;
	else if (record->type == JITPROF_RECORD_CODE_LOST)
		pid = ((const struct jitprof_lost_record *)record)->pid;
	return pid && !target_is_machine(capture->options.target) &&
	       !processes_find(&capture->processes, pid);
}

/* Returns whether @record is no real mapping, but a message from the preloaded library. */
static bool take_signs(struct capture *capture,
		       const struct jitprof_record *record)
{
	const struct journal_mmap *map = (const void *)record;
	unsigned int signs =
		record->type == JOURNAL_MMAP ? signs_of_path(map->path) : 0;
	struct process *process =
		signs ? processes_get(&capture->processes, map->pid) : NULL;

	if (signs & SIGN_HAS_PYTHON && process->launched &&
	    capture->options.switched_on)
		litter_note_python(process, capture->options.switched_on);
	if (signs & SIGN_OF_SELF) {
		process->signs |= signs & ~(SIGN_OF_SELF | SIGN_HAS_PYTHON);
		switched_note(capture->options.switched, process,
			      capture->journal);
	} else if (signs) {
		process->next_signs = signs;
	}
	return signs;
}

/*
 * A set-id exec drops a task's counters, and perf reports that as its exit. It comes after the new
 * name, and before the program is mapped, where no real exit does.
 */
static void write_escape(struct capture *capture,
			 const struct journal_task *exit)
{
	const struct process *process =
		processes_find(&capture->processes, exit->pid);
	struct journal_task task = {
		RECORD_HEAD(task, JOURNAL_ESCAPED, exit->record.time), exit->pid
	};

	if (process && process->is_in_exec &&
	    !target_is_machine(capture->options.target))
		journal_append(capture->journal, &task.record);
}

/* Called for each record, in order of time. */
void capture_write_record(void *context, struct jitprof_record *record)
{
	struct capture *capture = context;
	g_autofree struct jitprof_record *stand_in = NULL;

	capture_write_postponed(capture, record->time);
	if (is_foreign_code(capture, record) || take_signs(capture, record))
		return;
	if (capture->sleepers)
		sleepers_apply(capture->sleepers, record);

	switch (record->type) {
	case JITPROF_RECORD_SAMPLE:
		/* One of perf's may come after its own journal has ended. */
		record->time = MAX(record->time, capture->start.record.time);
		write_sample(capture, (void *)record);
		return;
	case JITPROF_RECORD_SAMPLES_LOST:
		capture->counts.lost +=
			((struct jitprof_lost_record *)record)->count;
		break;
	case JITPROF_RECORD_CODE_LOST:
		capture->wants_snapshot = true;
		break;
	case JOURNAL_EVENTS_LOST:
		capture->wants_rescan = true;
		break;
	case JOURNAL_MMAP:
		follow_mmap(capture, (void *)record);
		stand_in = postpone_mapping(capture, (void *)record);
		record = stand_in ?: record;
		break;
	}
	/* The unwinder reads a JVM's tables once, so it must wait for the real file. */
	if (capture->unwinder && !stand_in)
		unwinder_apply(capture->unwinder, record);
	processes_apply(&capture->processes, record);
	journal_append(capture->journal, record);
	if (record->type == JOURNAL_FORK)
		follow_fork(capture, (void *)record);
	else if (record->type == JOURNAL_EXIT)
		write_escape(capture, (void *)record);
}

/* Its files have to be open before they are removed. */
static void take_leave(void *pid, void *value, void *context)
{
	struct capture *capture = context;
	struct jvms *jvms = capture->options.jvms;
	struct process *process = value;

	if (capture->unwinder)
		unwinder_take_leave(capture->unwinder, process);
	if (jvms)
		jvms_ask_last(jvms, process);
	if (process->generates_code || process->sampled)
		codefiles_search(capture->codefiles, process);
	if (jvms)
		jvms_take_leave(jvms, process, capture->journal);
}

static void bury_if_gone(struct capture *capture, u32 pid, u32 tid)
{
	struct journal_task task = {
		RECORD_HEAD(task, JOURNAL_EXIT, kernel_time_ns()), pid, tid
	};

	if (tgkill((pid_t)pid, (pid_t)tid, 0) && errno == ESRCH)
		causes_add(capture->causes, &task.record);
}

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

/* Or each exit that was lost would hold memory and files for ever. */
void capture_find_lost_exits(struct capture *capture)
{
	g_hash_table_foreach(capture->processes.by_pid, bury_the_gone, capture);
}

void capture_finish_exited(struct capture *capture, u64 before)
{
	struct process *process;

	while ((process = processes_take_exited(&capture->processes, before))) {
		take_leave(NULL, process, capture);
		byproducts_remove(process, capture->options.ledger);
		process_destroy(process);
	}
}

/* A daemon's launcher ends at once, and the recording with it. */
static void tell_of_survivors(struct capture *capture)
{
	pid_t command = capture->options.command;
	const struct process *process;
	GHashTableIter iter;
	u32 count = 0;

	if (!command || proc_is_running(command))
		return;
	g_hash_table_iter_init(&iter, capture->processes.by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process))
		count += process->launched &&
			 proc_is_running((pid_t)process->pid);
	if (count)
		journal_remark(
			capture->journal, kernel_time_ns(),
			"%u process%s outlived the command, and the recording ended with that; keep a daemon in the foreground",
			count, count == 1 ? "" : "es");
}

void capture_finish_processes(struct capture *capture)
{
	capture_finish_exited(capture, TIME_NEVER);
	tell_of_survivors(capture);
	g_hash_table_foreach(capture->processes.by_pid, take_leave, capture);
}

void capture_write_counter(struct capture *capture)
{
	struct journal_counter counter = {
		.record =
			RECORD_HEAD(counter, JOURNAL_COUNTER, kernel_time_ns()),
		.counter = cpu_counter(),
	};

	capture->last_counter = counter.record.time;
	journal_append(capture->journal, &counter.record);
}

void capture_write_head(struct capture *capture)
{
	journal_append(capture->journal, &capture->start.record);
	journal_append(capture->journal, &capture->skew.record);
	counters_write(capture->options.counters, NULL,
		       capture->start.record.time, capture->journal);
	capture_write_counter(capture);
}

void capture_write_end(struct capture *capture, u64 time)
{
	struct source_counts counts = intake_counts(capture->intake);
	struct journal_end end = { RECORD_HEAD(end, JOURNAL_END, time),
				   counts.clamps - capture->earlier.clamps,
				   counts.largest_clamp };

	if (counts.refusals > capture->earlier.refusals)
		journal_remark(
			capture->journal, time,
			"the module's limits refused %llu of this machine's requests, so code may be unnamed or read from files; raise those in /sys/module/jitprof/parameters",
			counts.refusals - capture->earlier.refusals);
	if (mapped_files_ran_out())
		journal_remark(
			capture->journal, time,
			"jitprof-read ran out of file descriptors, so some code is unnamed; raise 'ulimit -Hn'");
	if (hotplug_found_new_hardware(&capture->hotplug))
		journal_remark(
			capture->journal, time,
			"CPUs were added to the machine or taken from it, and a new one may not have been sampled; record again");
	hotplug_write_end(&capture->hotplug, capture->journal,
			  capture->start.record.time, time);
	images_finish(capture->images, capture->journal, time);
	journal_append(capture->journal, &end.record);
}
