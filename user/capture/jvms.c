// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/agent.h"
#include "attach/request.h"
#include "base/error.h"
#include "capture/jvms.h"
#include "common/clock.h"
#include "journal/record.h"
#include "source/proc.h"

#define INTERVAL_FIRST (NSEC_PER_SEC / 2)
#define INTERVAL_MAX (32 * NSEC_PER_SEC)

struct jvm {
	pid_t pid;
	char *refusal; /* why attaching failed, or NULL */
	struct visit_findings findings;

	u64 due; /* the next request for its map; TIME_NEVER once one has failed */
	u64 interval;
	pid_t helper; /* that is making one, or 0 */
	bool gave_map;
	bool had_map; /* before we asked */
	bool keeps_archive; /* of classes, up to date by itself */
};

struct jvms {
	GHashTable *by_pid;
	GPtrArray *visits;
};

static void destroy_jvm(void *data)
{
	g_free(((struct jvm *)data)->refusal);
	g_free(data);
}

struct jvms *jvms_create(void)
{
	struct jvms *jvms = g_new(struct jvms, 1);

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

/* Removes its perf map, or only looks for that. */
static bool find_map(const struct process *process, bool remove)
{
	g_autofree char *name =
		g_strdup_printf("perf-%u.map", process->view.inner_pid);
	int tmp = view_find(&process->view, "/tmp", O_DIRECTORY);
	bool found;

	if (tmp < 0)
		return false;
	found = !(remove ? unlinkat(tmp, name, 0) :
			   faccessat(tmp, name, F_OK, AT_SYMLINK_NOFOLLOW));
	close(tmp);
	return found;
}

void jvms_meet(struct jvms *jvms, const struct process *process)
{
	struct jvm *jvm = find(jvms, process->pid) ?:
				  add(jvms, (pid_t)process->pid);
	g_auto(GStrv) arguments = proc_strings(jvm->pid, "cmdline");

	if (jvm->interval == INTERVAL_FIRST)
		jvm->had_map = find_map(process, false);
	jvm->keeps_archive = g_strv_contains((const char *const *)arguments,
					     "-XX:+AutoCreateSharedArchive");
}

static bool ask_for_map(pid_t pid)
{
	static const char *const words[] = { "jcmd", "Compiler.perfmap", "",
					     "" };
	g_autoptr(GString) reply = g_string_new(NULL);
	struct jvm_process jvm;

	if (!jvm_process_init(&jvm, pid) && !jvm_become(&jvm)) {
		jvm_request(&jvm, words, reply);
		jvm_unbecome();
	}
	jvm_process_exit(&jvm);
	g_free(failure_take());
	return g_str_has_prefix(reply->str, "0\n");
}

static void note_answer(struct jvm *jvm, bool answered)
{
	jvm->gave_map |= answered;
	jvm->interval = MIN(2 * jvm->interval, INTERVAL_MAX);
	jvm->due = answered ? monotonic_ns() + jvm->interval : TIME_NEVER;
}

static void reap_helper(struct jvm *jvm, int flags)
{
	int status;

	if (jvm->helper &&
	    TEMP_FAILURE_RETRY(waitpid(jvm->helper, &status, flags)) > 0) {
		jvm->helper = 0;
		note_answer(jvm, !status);
	}
}

/* A child asks, since a JVM may take longer to answer than the rings last. */
static void step(void *pid, void *value, void *processes)
{
	const struct process *process =
		processes_find(processes, GPOINTER_TO_UINT(pid));
	struct jvm *jvm = value;

	reap_helper(jvm, WNOHANG);
	if (!process || process->has_agent || process_has_exited(process) ||
	    jvm->helper || monotonic_ns() < jvm->due)
		return;
	jvm->helper = fork();
	if (!jvm->helper)
		_exit(!ask_for_map(jvm->pid));
	jvm->helper = MAX(jvm->helper, 0);
}

void jvms_step(struct jvms *jvms, const struct processes *processes)
{
	g_hash_table_foreach(jvms->by_pid, step, (void *)processes);
}

void jvms_ask_last(struct jvms *jvms, const struct process *process)
{
	struct jvm *jvm = find(jvms, process->pid);

	if (!jvm)
		return;
	reap_helper(jvm, 0);
	if (!process->has_agent && !process_has_exited(process) &&
	    process->sampled && jvm->due != TIME_NEVER)
		note_answer(jvm, ask_for_map(jvm->pid));
}

static const char *why_no_agent(const struct jvm *jvm,
				const struct process *process)
{
	if (process->preloaded && jvm->keeps_archive)
		return "-XX:+AutoCreateSharedArchive allows none; leave that option out, as JRuby does with --nocache";
	if (process->preloaded)
		return "its launcher or its options, such as those for a class archive, allow none, or the agent is not built";
	if (process->launched && agent_was_offered())
		return "it did not get the preloaded library, as when a script clears the environment; see that it starts with the LD_PRELOAD and JITPROF_ variables that the command got";
	return process->launched ?
		       "the command was not known to start one, or had --no-preload; use --preload" :
		       "it began after the recording; name it with -p";
}

static void explain(const struct jvm *jvm, const struct process *process,
		    struct journal_writer *journal)
{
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
	if (jvm->gave_map && !jvm->had_map)
		find_map(process, true);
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
