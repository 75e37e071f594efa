// SPDX-License-Identifier: GPL-2.0-only
/* Takes each record of a live recording, in order of time, through capture's parts to the journal. */

#include "base/clock.h"
#include "capture/images/moved-text.h"
#include "capture/state.h"
#include "capture/switched/byproducts.h"
#include "journal/record.h"
#include "process/exec/settings.h"
#include "process/mapped-file.h"
#include "process/service.h"
#include "runtime/title.h"

static int follow_code_file(void *context, struct process *process,
			    const struct journal_mmap *map)
{
	struct capture *capture = context;
	int fd = codefiles_follow(capture->codefiles, process, map);

	if (fd >= 0)
		switched_add_dump(capture->options.switched, process, fd);
	byproducts_list(capture->options.switched, process);
	if (fd >= 0 && capture->unwinder &&
	    code_file_format(map->path) == JOURNAL_JITDUMP)
		unwinder_follow_dump(
			capture->unwinder, process, fd,
			switched_writes_late(capture->options.switched,
					     process->pid));
	return fd;
}

/* The command line is read as a runtime is mapped, before the program may write over it. */
static void write_title(struct journal_writer *journal,
			const struct process *process,
			const struct journal_mmap *map,
			const struct runtime *runtime)
{
	struct journal_title title = {
		RECORD_HEAD(title, JOURNAL_TITLE, map->record.time), map->pid
	};
	g_auto(GStrv) argv = NULL;
	g_autofree char *text = NULL;

	if (!view_has_our_root(&process->view))
		title.flags = JOURNAL_TITLE_OWN_ROOT;
	argv = proc_strings((pid_t)map->pid, "cmdline");
	text = title_of_command(runtime, argv);
	if (text || title.flags)
		journal_append_text(journal, &title, sizeof(title), text ?: "");
}

static u32 identify(void *context, struct process *process,
		    const struct journal_mmap *map)
{
	struct capture *capture = context;
	struct recorder *recorder = &capture->recorder;
	const struct runtime *runtime;
	u32 image;

	images_close_surplus(recorder->images, &recorder->processes,
			     recorder->journal, map->record.time);
	image = images_identify(recorder->images, &process->view, map);
	if (image == JOURNAL_IMAGE_NONE)
		return image;

	process->has_library |=
		process->launched &&
		g_str_has_suffix(map->path, "/" PRELOAD_LIBRARY);
	runtime = runtime_of_image(map->path);
	switched_add_image(capture->options.switched, process, runtime,
			   recorder->journal);
	if (runtime)
		write_title(recorder->journal, process, map, runtime);
	return image;
}

static void watch_for_code(void *context, struct process *process,
			   const struct journal_mmap *map)
{
	codefiles_watch(((struct capture *)context)->codefiles, process);
}

const struct recorder_ops capture_recorder_ops = {
	.follow_code_file = follow_code_file,
	.identify = identify,
	.watch_for_code = watch_for_code,
};

/* A launcher moves its child into a container before the exec, and the environment is new after it. */
static void look_at_process(struct capture *capture, struct process *process,
			    u64 time)
{
	g_autofree struct jitprof_record *service = NULL;

	view_read(&process->view, process->pid);
	process->view_is_fresh = true;
	service = service_read(process->pid, time);
	if (service)
		journal_append(capture->recorder.journal, service);
}

static void write_mapping(struct capture *capture, struct journal_mmap *map)
{
	struct recorder *recorder = &capture->recorder;
	g_autofree struct jitprof_record *stand_in = NULL;
	g_autofree struct journal_mmap *moved = NULL;
	struct live_mapping mapping;
	struct process *process;

	if (switched_take_report(capture->options.switched,
				 &recorder->processes, map, recorder->journal))
		return;

	process = processes_get(&recorder->processes, map->pid);
	if (!process->view_is_fresh)
		look_at_process(capture, process, map->record.time);

	moved = moved_text_find(recorder->images, process, map, true);
	map = moved ?: map;
	mapping = (struct live_mapping){ map };
	mapping.fd = recorder_find_file(recorder, map);
	stand_in = postpone_mapping(capture, map);
	mapping.is_postponed = stand_in;
	live_add_mapping(capture->options.live, process, &mapping);
	if (capture->unwinder)
		unwinder_apply(capture->unwinder, &map->record);
	recorder_write_event(recorder, stand_in ?: &map->record);
}

/* A child goes on with its parent's code, and may write to its parent's files. */
static void follow_fork(struct capture *capture,
			const struct journal_fork *fork)
{
	struct process *child =
		processes_find(&capture->recorder.processes, fork->pid);

	if (fork->pid != fork->parent_pid && child->generates_code)
		codefiles_inherit(capture->codefiles, fork->parent_pid, child);
	live_add_thread(capture->options.live, child, fork->tid,
			fork->record.time);
}

/* The process @pid has executed a program, or a new process has taken its pid. */
static void close_runtimes(struct capture *capture, u32 pid)
{
	const struct process *old =
		processes_find(&capture->recorder.processes, pid);

	if (old)
		live_finish(capture->options.live, old);
	live_close(capture->options.live, pid);
}

/* Follows a process whose fork or exec was not seen. */
void capture_follow_process(struct capture *capture, u32 pid, u64 time)
{
	struct process *process =
		processes_get(&capture->recorder.processes, pid);

	process->since = process->since ?: time;
	proc_describe((pid_t)pid, time, capture_write_record, capture);
}

static void write_sample(struct capture *capture,
			 struct jitprof_sample_record *sample)
{
	struct process *process =
		processes_find(&capture->recorder.processes, sample->pid);

	if (!process) {
		capture_follow_process(capture, sample->pid,
				       sample->record.time);
		process = processes_find(&capture->recorder.processes,
					 sample->pid);
		capture->wants_snapshot |=
			!target_is_machine(capture->options.target);
	}
	if (sample->flags & JOURNAL_SAMPLE_SHORTENED)
		capture_explain_delay(capture, sample->record.time);
	live_add_sample(capture->options.live, process, sample);
	if (sample_stack(sample)) {
		unwinder_write_sample(capture->unwinder, process, sample);
	} else {
		live_cut_unreliable_frames(capture->options.live, process,
					   sample);
		recorder_write_sample(&capture->recorder, process, sample);
	}
	/* A needless store would take the cache line from the threads that unwind. */
	if (!process->sampled)
		process->sampled = true;
	capture->counts.samples++;
}

/*
 * The module reports the code of all processes, but a recording holds only the code of its targets.
 */
static bool is_foreign_code(const struct capture *capture,
			    const struct jitprof_record *record)
{
	u32 pid = 0;

	if (record_is_code(record))
		pid = ((const struct jitprof_code_record *)record)->pid;
	else if (record->type == JITPROF_RECORD_CODE_LOST)
		pid = ((const struct jitprof_lost_record *)record)->pid;
	return pid && !target_is_machine(capture->options.target) &&
	       !processes_find(&capture->recorder.processes, pid);
}

/*
 * A set-id exec drops a task's counters, and perf reports that as the task's exit. The false exit
 * comes after the new name and before the program is mapped, when no real exit can happen.
 */
static void write_escape(struct capture *capture,
			 const struct journal_task *exit)
{
	const struct process *process =
		processes_find(&capture->recorder.processes, exit->pid);
	struct journal_task task = {
		RECORD_HEAD(task, JOURNAL_ESCAPED, exit->record.time), exit->pid
	};

	if (!process || !process->is_in_exec ||
	    target_is_machine(capture->options.target))
		return;
	journal_append(capture->recorder.journal, &task.record);
	if (capture->family)
		family_remove(capture->family, exit->pid);
}

static void write_event(struct capture *capture,
			const struct jitprof_record *record)
{
	/* A fork, a comm and an exit all begin like this struct. */
	const struct journal_task *task = (const void *)record;

	/* The unwinder may still read a runtime that is about to be closed. */
	if (capture->unwinder)
		unwinder_apply(capture->unwinder, record);
	if (record_is_new_process(record) || record_is_exec(record))
		close_runtimes(capture, task->pid);
	switched_apply(capture->options.switched, &capture->recorder.processes,
		       record);
	recorder_write_event(&capture->recorder, record);
	if (record->type == JOURNAL_FORK)
		follow_fork(capture, (const void *)record);
	else if (record->type == JOURNAL_EXIT)
		write_escape(capture, task);
}

void capture_write_record(void *context, struct jitprof_record *record)
{
	struct capture *capture = context;

	/* Neither of these two changes what a walk sees. */
	if (capture->unwinder && record->type != JITPROF_RECORD_SAMPLE &&
	    record->type != JOURNAL_SWITCH)
		unwinder_pause(capture->unwinder);
	capture_write_postponed(capture, record->time);
	if (is_foreign_code(capture, record) ||
	    (capture->sleepers && !sleepers_admit(capture->sleepers, record)))
		return;
	if (capture->off_cpu)
		off_cpu_apply(capture->off_cpu, record);

	switch (record->type) {
	case JITPROF_RECORD_SAMPLE:
		/* A sample from perf may arrive after the journal of its time has ended. */
		record->time = MAX(record->time, capture->start.record.time);
		write_sample(capture, (void *)record);
		return;
	case JOURNAL_MMAP:
		write_mapping(capture, (void *)record);
		return;
	case JITPROF_RECORD_SAMPLES_LOST:
		capture->counts.lost +=
			((struct jitprof_lost_record *)record)->count;
		capture_explain_delay(capture, record->time);
		capture_explain_loss(capture, record);
		break;
	case JITPROF_RECORD_CODE_LOST:
		capture->wants_snapshot = true;
		break;
	case JOURNAL_EVENTS_LOST:
		capture->wants_rescan = true;
		capture_explain_loss(capture, record);
		break;
	}
	write_event(capture, record);
}
