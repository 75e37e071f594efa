// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "process/proc.h"
#include "process/timens.h"
#include "protocol/agent-log.h"
#include "runtime/hotspot/attach/agent.h"
#include "runtime/hotspot/locks/deadlocks.h"
#include "runtime/hotspot/flight/deliveries.h"
#include "runtime/hotspot/frames/options.h"
#include "runtime/hotspot/frames/reader.h"
#include "runtime/hotspot/live.h"
#include "runtime/hotspot/perf-map.h"

#define JVM_LIBRARY "/libjvm.so"
/* The kernel's name for a thread that the JVM starts with its first virtual thread; JDK 27 shortens it otherwise. */
#define VIRTUAL_THREADS_HELPER "VirtualThread-u"
#define VIRTUAL_THREADS_HELPER_27 "Virtual..locker"
#define STARTING_TIME (NSEC_PER_SEC / 2)
#define DELIVERY_PATIENCE (10 * NSEC_PER_SEC)

struct jvm {
	struct live_process live;
	struct jvm_frames *frames; /* or NULL */
	struct jvm_history early;
	/*
	 * Requests begin only for a JVM that the user has singled out, and only if attaching is
	 * allowed.
	 */
	struct map_requests requests;
	/* The agent that the reader has attached, or NULL */
	struct attachment *attachment;
	struct deliveries *deliveries; /* of -e jit and -e lock, or NULL */
	struct deadlocks deadlocks;
	char *refusal; /* why attaching failed, or NULL */
	bool has_agent;
	bool keeps_frame_pointers;
	bool may_redefine_classes;
	bool updates_class_archive;
};

static struct jvm *jvm_of(struct live_process *live)
{
	return (struct jvm *)live;
}

static bool attach(struct live_process *live)
{
	struct jvm *jvm = jvm_of(live);
	g_autofree char *library =
		proc_find_mapping((pid_t)live->pid, JVM_LIBRARY);
	bool is_unresponsive;

	if (!library)
		return false;

	jvm->attachment = attachment_begin((pid_t)live->pid,
					   live->all->options.agent_options,
					   &is_unresponsive);
	if (!jvm->attachment)
		jvm->refusal = failure_take();
	map_requests_begin(&jvm->requests, is_unresponsive);
	return true;
}

static bool look_early(struct live_process *live)
{
	g_autofree char *library =
		proc_find_mapping((pid_t)live->pid, JVM_LIBRARY);

	if (library)
		jvm_of(live)->early = jvm_history_read(live->pid);
	return library;
}

/* The JVM's libraries for Java agents and for debuggers. */
static bool can_redefine_classes(const char *path)
{
	return strstr(path, "/libinstrument.so") || strstr(path, "/libjdwp.so");
}

static bool watches(const char *path)
{
	return strstr(path, JVM_LIBRARY) || can_redefine_classes(path) ||
	       (code_file_format(path) == JOURNAL_AGENT_LOG &&
		strstr(strrchr(path, '/'), AGENT_LOG_SUFFIX));
}

/* In a pid namespace, the agent's log has other thread ids than the samples. */
static void add_thread(struct live_process *live, const struct process *process,
		       u32 tid, u64 time)
{
	struct journal_thread_view view = {
		RECORD_HEAD(view, JOURNAL_THREAD_VIEW, time), process->pid, tid
	};

	if (!jvm_of(live)->has_agent || process->view.inner_pid == process->pid)
		return;

	view.inner_tid = proc_inner_tid((pid_t)process->pid, (pid_t)tid);
	if (view.inner_tid)
		journal_append(live->all->journal, &view.record);
}

static void look_for_frame_pointers(struct jvm *jvm)
{
	if (jvm_flag_of(jvm->live.pid, "PreserveFramePointer",
			jvm->has_agent) == JVM_FLAG_ON)
		jvm->keeps_frame_pointers = true;
	jvm->live.omits_frame_pointers = !jvm->keeps_frame_pointers;
}

static void add_agent_log(struct jvm *jvm, const struct process *process,
			  const struct journal_mmap *log)
{
	const struct live_runtimes *all = jvm->live.all;
	u64 time = log->record.time;
	GHashTableIter iter;
	void *tid;

	/* An agent that serves another recording delivers to that one. */
	if ((all->options.runtime_events ||
	     all->options.samples & SAMPLED_LOCK) &&
	    !jvm->deliveries && (jvm->attachment || process->launched))
		jvm->deliveries = deliveries_create(process, log->path, all);
	jvm->has_agent = true;
	look_for_frame_pointers(jvm);
	g_hash_table_iter_init(&iter, process->threads);
	while (g_hash_table_iter_next(&iter, &tid, NULL))
		add_thread(&jvm->live, process, GPOINTER_TO_UINT(tid), time);
}

static void prepare_requests(struct jvm *jvm, const struct process *process)
{
	g_auto(GStrv) arguments = proc_strings((pid_t)process->pid, "cmdline");

	if (!jvm->requests.has_begun)
		map_requests_begin(&jvm->requests, false);
	map_requests_look_for_map(&jvm->requests, process);
	jvm->updates_class_archive =
		g_strv_contains((const char *const *)arguments,
				"-XX:+AutoCreateSharedArchive");
}

static void add_library(struct jvm *jvm, const struct process *process,
			const struct live_mapping *mapping)
{
	const struct live_runtimes *all = jvm->live.all;

	look_for_frame_pointers(jvm);

	if (all->options.may_attach &&
	    (process->launched || !all->options.is_whole_machine))
		prepare_requests(jvm, process);

	/*
	 * The JVM's tables are read only once, so a postponed mapping, whose file may be wrong, is
	 * skipped.
	 */
	if (jvm->frames || mapping->is_postponed ||
	    !(all->options.reads_frames || all->options.samples & SAMPLED_LOCK))
		return;
	jvm->frames =
		jvm_frames_create(mapping->map, mapping->fd, all->journal);
	jvm->frames->early = jvm->early;
	if (all->options.reads_frames)
		jvm->live.frames = jvm_frame_reader(jvm->frames);
}

static void add_mapping(struct live_process *live,
			const struct process *process,
			const struct live_mapping *mapping)
{
	const struct journal_mmap *map = mapping->map;
	struct jvm *jvm = jvm_of(live);

	if (strstr(map->path, JVM_LIBRARY))
		add_library(jvm, process, mapping);
	else if (can_redefine_classes(map->path))
		jvm->may_redefine_classes = true;
	else if (mapping->fd >= 0)
		add_agent_log(jvm, process, map);

	if (jvm->frames)
		jvm->frames->unloading.redefines |= jvm->may_redefine_classes;
}

/* Whether the JVM's code gets its names from its memory, as far as is known yet. */
static bool is_read(const struct jvm *jvm)
{
	return jvm->live.frames && jvm->frames && !jvm->frames->has_failed;
}

/* A perf map has no times, and is the last resort. */
static bool wants_map(const struct jvm *jvm)
{
	return !jvm->has_agent &&
	       !(is_read(jvm) && jvm->live.all->options.reads_all_frames);
}

/* A JVM that is not singled out is read only once it has a sample, and one that is starting has no heap yet. */
static void look_for_deadlocks(struct jvm *jvm, const struct process *process)
{
	u64 now = kernel_time_ns();
	bool is_singled_out = process->launched ?
				      now > process->since + STARTING_TIME :
				      !jvm->live.all->options.is_whole_machine;

	if (!jvm->frames || process_has_exited(process) ||
	    !(is_singled_out || jvm->frames->tried))
		return;
	jvm_frames_prepare(jvm->frames, now);
	if (jvm->frames->call_stub_return)
		deadlocks_poll(&jvm->deadlocks, &jvm->frames->vm, process);
}

static void poll_jvm(struct live_process *live, const struct process *process)
{
	struct jvm *jvm = jvm_of(live);

	if (jvm->deliveries)
		deliveries_poll(jvm->deliveries);
	look_for_deadlocks(jvm, process);
	if (jvm->requests.has_begun)
		map_requests_poll(&jvm->requests, live->all, process,
				  wants_map(jvm));
}

static void flush(struct live_process *live, const struct process *process)
{
	struct jvm *jvm = jvm_of(live);

	if (jvm->deliveries && !process_has_exited(process))
		deliveries_ask_last(jvm->deliveries);
	if (jvm->requests.has_begun)
		map_requests_flush(&jvm->requests, live->all, process,
				   wants_map(jvm));
}

static const char *why_no_agent(const struct jvm *jvm,
				const struct process *process)
{
	if (process->has_library && jvm->updates_class_archive)
		return "-XX:+AutoCreateSharedArchive allows no agent; leave that option out, as JRuby does with --nocache";
	if (process->has_library)
		return "its launcher or its options, such as those for a class archive, allow no agent, or the agent is not built";
	if (process->launched && agent_was_offered())
		return "it did not get the preloaded library, as when a script clears the environment or a static program starts it; see that it starts with the LD_PRELOAD and JITPROF_ variables that the command got";
	return process->launched ?
		       "the command was not known to start a JVM, or had --no-preload; use --preload" :
		       "it began after the recording; name it with -p";
}

static const char *source_of_names(const struct jvm *jvm)
{
	if (is_read(jvm))
		return "was read from outside";
	return jvm->requests.gave_map ? "gave only its perf map" :
					"gave no perf map";
}

/* Writes the notes for the summary. */
static void explain(const struct jvm *jvm, const struct process *process)
{
	struct journal_writer *journal = jvm->live.all->journal;

	if (!jvm->has_agent && jvm->live.all->options.samples & SAMPLED_WAITS &&
	    (proc_find_thread((pid_t)process->pid, VIRTUAL_THREADS_HELPER) ||
	     proc_find_thread((pid_t)process->pid, VIRTUAL_THREADS_HELPER_27)))
		journal_remark(
			journal, process->since,
			"JVM %u has virtual threads, whose waits are MISSING without the agent; name it with -p, without --no-switch",
			process->pid);
	if (!jvm->requests.has_begun)
		return;

	if (jvm->requests.was_late)
		journal_remark(
			journal, process->since,
			"JVM %u did not give its last perf map in time, so its latest code may be unnamed or misnamed",
			process->pid);
	if (!jvm->has_agent)
		journal_remark(journal, process->since,
			       "JVM %u has no agent, and %s: %s", process->pid,
			       source_of_names(jvm),
			       jvm->refusal ?: why_no_agent(jvm, process));
	else if (jvm->refusal)
		journal_remark(
			journal, process->since,
			"JVM %u gave only what its agent gathers for another recording: %s",
			process->pid, jvm->refusal);
}

/* A JVM that has only just started may still be about to load its agent. */
static void end_journal(struct live_process *live,
			const struct process *process)
{
	struct jvm *jvm = jvm_of(live);

	deadlocks_write(&jvm->deadlocks, live->all->journal);
	if (jvm->deliveries)
		deliveries_end_journal(jvm->deliveries);
	if (jvm->has_agent || jvm->refusal ||
	    (jvm->frames && jvm->frames->call_stub_return &&
	     map_requests_are_due(&jvm->requests)) ||
	    map_requests_were_answered(&jvm->requests))
		explain(jvm, process);
}

static void complete_journal(struct live_process *live, u64 deadline)
{
	if (jvm_of(live)->deliveries)
		deliveries_complete_journal(jvm_of(live)->deliveries, deadline);
}

static void finish(struct live_process *live, const struct process *process)
{
	if (jvm_of(live)->deliveries)
		deliveries_finish(jvm_of(live)->deliveries,
				  monotonic_ns() + DELIVERY_PATIENCE);
	deadlocks_write(&jvm_of(live)->deadlocks, live->all->journal);
	explain(jvm_of(live), process);
	map_requests_remove_map(&jvm_of(live)->requests, live->all, process);
}

static void close_jvm(struct live_process *live)
{
	struct jvm *jvm = jvm_of(live);

	deadlocks_exit(&jvm->deadlocks);
	map_requests_cancel(&jvm->requests);
	g_clear_pointer(&jvm->deliveries, deliveries_destroy);
	g_clear_pointer(&jvm->attachment, attachment_end);
	g_clear_pointer(&jvm->frames, jvm_frames_destroy);
	g_free(jvm->refusal);
}

const struct live_ops jvm_live_ops = {
	.size = sizeof(struct jvm),
	.watches = watches,
	.attach = attach,
	.look_early = look_early,
	.add_mapping = add_mapping,
	.add_thread = add_thread,
	.poll = poll_jvm,
	.end_journal = end_journal,
	.complete_journal = complete_journal,
	.flush = flush,
	.finish = finish,
	.close = close_jvm,
};
