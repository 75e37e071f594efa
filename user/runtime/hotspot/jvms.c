// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "journal/record.h"
#include "process/ledger.h"
#include "process/proc.h"
#include "runtime/hotspot/attach/agent.h"
#include "runtime/hotspot/attach/map-request.h"
#include "runtime/hotspot/jvms.h"

#define INTERVAL_FIRST (NSEC_PER_SEC / 2)
#define INTERVAL_MAX (32 * NSEC_PER_SEC)
/* How long the end of a recording waits for the last maps of all JVMs together. */
#define LAST_PATIENCE (10 * NSEC_PER_SEC)
#define POLL_US 2000

struct jvm {
	pid_t pid;
	char *refusal; /* why attaching failed, or NULL */
	struct visit_findings findings;

	u64 due; /* the next request for its map; TIME_NEVER once one has failed */
	u64 interval;
	pid_t helper; /* that is making one, or 0 */
	bool gave_map;
	bool was_late; /* its last map did not come in time */
	bool had_map; /* before we asked */
	bool keeps_archive; /* of classes, up to date by itself */
};

struct jvms {
	GHashTable *by_pid;
	GPtrArray *visits;
	int ledger;
	u64 deadline; /* for the last maps; 0 until one is asked for */
};

static void dismiss_helper(struct jvm *jvm)
{
	if (jvm->helper && !kill(jvm->helper, SIGKILL))
		TEMP_FAILURE_RETRY(waitpid(jvm->helper, NULL, 0));
	jvm->helper = 0;
}

static void destroy_jvm(void *data)
{
	struct jvm *jvm = data;

	dismiss_helper(jvm);
	g_free(jvm->refusal);
	g_free(jvm);
}

struct jvms *jvms_create(int ledger)
{
	struct jvms *jvms = g_new0(struct jvms, 1);

	jvms->ledger = ledger;
	jvms->by_pid = g_hash_table_new_full(NULL, NULL, NULL, destroy_jvm);
	jvms->visits =
		g_ptr_array_new_with_free_func((GDestroyNotify)visit_end);
	return jvms;
}

void jvms_destroy(struct jvms *jvms)
{
	g_ptr_array_unref(jvms->visits);
	g_hash_table_unref(jvms->by_pid);
	g_free(jvms);
}

static struct jvm *find(const struct jvms *jvms, u32 pid)
{
	return g_hash_table_lookup(jvms->by_pid, GUINT_TO_POINTER(pid));
}

static struct jvm *add(struct jvms *jvms, pid_t pid)
{
	struct jvm *jvm = g_new(struct jvm, 1);

	*jvm = (struct jvm){ pid, .due = monotonic_ns() + INTERVAL_FIRST,
			     .interval = INTERVAL_FIRST };
	g_hash_table_insert(jvms->by_pid, GINT_TO_POINTER(pid), jvm);
	return jvm;
}

void jvms_attach(struct jvms *jvms, pid_t pid, const char *agent_options)
{
	g_autofree char *library = proc_find_mapping(pid, "/libjvm.so");
	struct visit *visit;
	struct jvm *jvm;

	if (!library)
		return;
	jvm = add(jvms, pid);
	visit = visit_begin(pid, agent_options, &jvm->findings);
	if (visit)
		g_ptr_array_add(jvms->visits, visit);
	else
		jvm->refusal = failure_take();
	jvm->due = jvm->findings.is_deaf ? TIME_NEVER :
					   monotonic_ns() + INTERVAL_FIRST;
}

enum map_action {
	MAP_FIND,
	MAP_LIST,
	MAP_REMOVE
};

/* Returns whether its perf map was there. */
static bool handle_map(const struct jvms *jvms, const struct process *process,
		       enum map_action action)
{
	g_autofree char *name =
		g_strdup_printf("perf-%u.map", process->view.inner_pid);
	int tmp = view_find(&process->view, "/tmp", O_DIRECTORY);
	bool found;

	if (tmp < 0)
		return false;
	found = !faccessat(tmp, name, F_OK, AT_SYMLINK_NOFOLLOW);
	if (action == MAP_LIST)
		ledger_add(jvms->ledger, process->pid, tmp, name);
	else if (action == MAP_REMOVE)
		unlinkat(tmp, name, 0);
	close(tmp);
	return found;
}

void jvms_meet(struct jvms *jvms, const struct process *process)
{
	struct jvm *jvm = find(jvms, process->pid) ?:
				  add(jvms, (pid_t)process->pid);
	g_auto(GStrv) arguments = proc_strings(jvm->pid, "cmdline");

	if (jvm->interval == INTERVAL_FIRST)
		jvm->had_map = handle_map(jvms, process, MAP_FIND);
	jvm->keeps_archive = g_strv_contains((const char *const *)arguments,
					     "-XX:+AutoCreateSharedArchive");
}

static void reap_helper(const struct jvms *jvms, struct jvm *jvm,
			const struct process *process)
{
	int status;

	if (!jvm->helper || waitpid(jvm->helper, &status, WNOHANG) <= 0)
		return;
	jvm->helper = 0;
	jvm->gave_map |= !status;
	jvm->interval = MIN(2 * jvm->interval, INTERVAL_MAX);
	jvm->due = status ? TIME_NEVER : monotonic_ns() + jvm->interval;
	if (!status && !jvm->had_map)
		handle_map(jvms, process, MAP_LIST);
}

static bool wants_map(const struct jvm *jvm, const struct process *process)
{
	return !process->has_agent && !process_has_exited(process) &&
	       !jvm->helper;
}

void jvms_step(struct jvms *jvms, const struct processes *processes)
{
	GHashTableIter iter;
	struct jvm *jvm;

	g_hash_table_iter_init(&iter, jvms->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&jvm)) {
		const struct process *process =
			processes_find(processes, jvm->pid);

		if (!process)
			continue;
		reap_helper(jvms, jvm, process);
		if (wants_map(jvm, process) && monotonic_ns() >= jvm->due)
			jvm->helper = map_request_begin(jvm->pid);
	}
}

static void await_helper(struct jvms *jvms, struct jvm *jvm,
			 const struct process *process)
{
	jvms->deadline = jvms->deadline ?: monotonic_ns() + LAST_PATIENCE;
	while (jvm->helper && monotonic_ns() < jvms->deadline &&
	       !interrupted()) {
		g_usleep(POLL_US);
		reap_helper(jvms, jvm, process);
	}
	jvm->was_late |= jvm->helper;
	dismiss_helper(jvm);
}

/* While the recording goes on, this is called only for a JVM that has ended, and must not wait. */
void jvms_ask_last(struct jvms *jvms, const struct process *process)
{
	struct jvm *jvm = find(jvms, process->pid);

	if (!jvm)
		return;
	reap_helper(jvms, jvm, process);
	if (process_has_exited(process)) {
		dismiss_helper(jvm);
		return;
	}
	await_helper(jvms, jvm, process);
	if (wants_map(jvm, process) && process->sampled && !jvm->was_late &&
	    jvm->due != TIME_NEVER) {
		jvm->helper = map_request_begin(jvm->pid);
		await_helper(jvms, jvm, process);
	}
}

static const char *why_no_agent(const struct jvm *jvm,
				const struct process *process)
{
	if (process->preloaded && jvm->keeps_archive)
		return "-XX:+AutoCreateSharedArchive allows none; leave that option out, as JRuby does with --nocache";
	if (process->preloaded)
		return "its launcher or its options, such as those for a class archive, allow none, or the agent is not built";
	if (process->launched && agent_was_offered())
		return "it did not get the preloaded library, as when a script clears the environment or a static program starts it; see that it starts with the LD_PRELOAD and JITPROF_ variables that the command got";
	return process->launched ?
		       "the command was not known to start one, or had --no-preload; use --preload" :
		       "it began after the recording; name it with -p";
}

static void explain(const struct jvm *jvm, const struct process *process,
		    struct journal_writer *journal)
{
	if (jvm->was_late)
		journal_remark(
			journal, process->since,
			"JVM %d did not give its last perf map in time, so its latest code may be unnamed or misnamed",
			jvm->pid);
	if (!process->has_agent)
		journal_remark(journal, process->since,
			       "JVM %d has no agent, and gave %s: %s", jvm->pid,
			       jvm->gave_map ? "only its perf map" :
					       "no perf map",
			       jvm->refusal ?: why_no_agent(jvm, process));
	else if (jvm->refusal)
		journal_remark(
			journal, process->since,
			"JVM %d gave only what its agent gathers for another recording: %s",
			jvm->pid, jvm->refusal);
	else if (jvm->findings.is_coarse)
		journal_remark(
			journal, process->since,
			"JVM %d may have coarse lines and few inlined frames in code from before the attach; start it with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints, or under jitprof-read",
			jvm->pid);
}

/* The agent of one that has just begun may be still to come. */
void jvms_explain(const struct jvms *jvms, const struct process *process,
		  struct journal_writer *journal)
{
	const struct jvm *jvm = find(jvms, process->pid);

	if (jvm && (process->has_agent || jvm->refusal ||
		    jvm->interval != INTERVAL_FIRST))
		explain(jvm, process, journal);
}

void jvms_take_leave(struct jvms *jvms, const struct process *process,
		     struct journal_writer *journal)
{
	struct jvm *jvm = find(jvms, process->pid);

	if (!jvm)
		return;
	explain(jvm, process, journal);
	if (jvm->gave_map && !jvm->had_map) {
		handle_map(jvms, process, MAP_REMOVE);
		ledger_strike(jvms->ledger, process->pid);
	}
	g_hash_table_remove(jvms->by_pid, GUINT_TO_POINTER(process->pid));
}

void jvms_note_thread(const struct process *process, u32 tid, u64 time,
		      struct journal_writer *journal)
{
	struct journal_thread_view view = {
		RECORD_HEAD(view, JOURNAL_THREAD_VIEW, time), process->pid, tid
	};

	if (!process->has_agent || process->view.inner_pid == process->pid)
		return;
	view.inner_tid = proc_inner_tid((pid_t)process->pid, (pid_t)tid);
	if (view.inner_tid)
		journal_append(journal, &view.record);
}

void jvms_note_agent(struct process *process, u64 time,
		     struct journal_writer *journal)
{
	GHashTableIter iter;
	void *tid;

	process->has_agent = true;
	g_hash_table_iter_init(&iter, process->threads);
	while (g_hash_table_iter_next(&iter, &tid, NULL))
		jvms_note_thread(process, GPOINTER_TO_UINT(tid), time, journal);
}
