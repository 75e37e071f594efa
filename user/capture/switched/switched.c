// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/switched/switched.h"
#include "journal/record.h"
#include "process/exec/settings.h"
#include "process/proc.h"
#include "runtime/report.h"
#include "runtime/switch-on.h"

void switched_init(struct switched *switched)
{
	*switched = (struct switched){
		.ledger = -1,
		.by_pid = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
}

void switched_exit(struct switched *switched)
{
	g_hash_table_unref(switched->by_pid);
}

struct switched_process *switched_find(const struct switched *switched, u32 pid)
{
	return g_hash_table_lookup(switched->by_pid, GUINT_TO_POINTER(pid));
}

bool switched_writes_late(const struct switched *switched, u32 pid)
{
	const struct switched_process *state = switched_find(switched, pid);

	return state && state->runtime &&
	       switches[runtime_index(state->runtime)]->in_process.writes_late;
}

static void add(struct switched *switched, u32 pid,
		struct switched_process state)
{
	g_hash_table_insert(switched->by_pid, GUINT_TO_POINTER(pid),
			    g_memdup2(&state, sizeof(state)));
}

void switched_remove(struct switched *switched, u32 pid)
{
	g_hash_table_remove(switched->by_pid, GUINT_TO_POINTER(pid));
}

void switched_add_command(struct switched *switched, u32 pid, char **command,
			  const struct hazards *hazards, int ledger)
{
	switched->command = command;
	switched->ledger = ledger;
	add(switched, pid,
	    (struct switched_process){ .next_hazards = *hazards });
}

/* posix_spawn() reports the hazards in the parent, so the next child takes the hazards over. */
static void apply_fork(struct switched *switched,
		       const struct journal_fork *fork)
{
	struct switched_process *parent =
		switched_find(switched, fork->parent_pid);
	struct switched_process child;

	if (!parent) {
		switched_remove(switched, fork->pid);
		return;
	}

	child = *parent;
	child.borrows_runtime = true;
	child.is_in_ledger = false;
	parent->next_hazards = (struct hazards){ 0 };
	add(switched, fork->pid, child);
}

/*
 * A child that executes another program right after the fork has written no files of its parent's
 * runtime.
 */
static void apply_exec(struct switched_process *state,
		       const struct process *process)
{
	hazards_merge(&state->hazards, &state->next_hazards);
	state->next_hazards = (struct hazards){ 0 };
	state->was_reported = false;
	if (state->borrows_runtime && !(process && process->dump_dir)) {
		state->is_on = false;
		state->byproducts = 0;
	}
}

void switched_apply(struct switched *switched,
		    const struct processes *processes,
		    const struct jitprof_record *record)
{
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;

	if (record_is_new_process(record))
		apply_fork(switched, fork);
	else if (record_is_exec(record) && switched_find(switched, comm->pid))
		apply_exec(switched_find(switched, comm->pid),
			   processes_find(processes, comm->pid));
}

/* A script between the command and the process may also have asked for the runtime's files. */
static void set_runtime(const struct switched *switched,
			struct switched_process *state, u32 pid,
			const struct runtime *runtime)
{
	const struct byproduct *files = runtime->switching.byproducts;
	g_auto(GStrv) arguments = proc_strings((pid_t)pid, "cmdline");
	/* SETTINGS_VARIABLE repeats our switches, which would pass for the user's. */
	g_auto(GStrv) env =
		g_environ_unsetenv(proc_strings((pid_t)pid, "environ"),
				   SETTINGS_VARIABLE);
	bool has_our_switch =
		!state->hazards.of[runtime_index(runtime)] &&
		(runtime_switches_in_process(runtime) ?
			 state->was_reported :
			 !runtime_is_set_by_user(runtime, switched->command,
						 environ));

	state->runtime = runtime;
	state->borrows_runtime = false;
	state->is_on = has_our_switch &&
		       !runtime_lost_our_setting(runtime, env) &&
		       !runtime_is_set_by_user(runtime, arguments, env);
	state->byproducts = 0;
	for (u32 i = 0; has_our_switch && files[i].name; i++) {
		if (files[i].is_unwanted ?
			    files[i].is_unwanted(arguments, env) :
			    state->is_on)
			state->byproducts |= 1U << i;
	}
}

void switched_tell_cost(struct switched *switched,
			const struct runtime *runtime)
{
	bool *was_told = &switched->cost_was_told[runtime_index(runtime)];

	if (runtime->switching.cost && !*was_told)
		fprintf(stderr,
			"jitprof-read: %s is made to announce its functions, so %s; --no-switch avoids that\n",
			runtime->name, runtime->switching.cost);
	*was_told = true;
}

/* Says, once for each runtime, why the runtime of @process was left off or what its switch costs. */
static void tell_outcome(struct switched *switched,
			 const struct process *process,
			 struct journal_writer *journal)
{
	const struct switched_process *state =
		switched_find(switched, process->pid);
	const char *why;
	int id;

	if (!state || !state->runtime || state->borrows_runtime)
		return;

	id = runtime_index(state->runtime);
	why = runtime_why_left_off(state->runtime, state->hazards.of[id]);
	if (why && !switched->has_note[id])
		journal_remark(journal, process->since, "%s" LEFT_OFF "%s",
			       state->runtime->name, why);
	if (why) {
		switched->has_note[id] = true;
	} else if (state->is_on) {
		switched->was_on[id] = true;
		switched_tell_cost(switched, state->runtime);
	}
}

bool switched_take_report(struct switched *switched,
			  const struct processes *processes,
			  const struct journal_mmap *map,
			  struct journal_writer *journal)
{
	const struct process *process = processes_find(processes, map->pid);
	struct switched_process *state = switched_find(switched, map->pid);
	struct report report;

	if (!report_parse(map->path, &report))
		return false;
	if (!state || !process)
		return true;

	if (report.lost_dump)
		journal_remark(
			journal, map->record.time,
			DUMP_FAILED
			" in process %u, so its later code is UNNAMED or MISNAMED; make room on the disk of the recording, and in /tmp",
			map->pid);
	if (report.has_runtime) {
		/* The runtime's own process has the last word, whatever its parent found. */
		state->hazards.of[report.runtime] =
			report.hazards.of[report.runtime];
		state->was_reported = true;
		set_runtime(switched, state, map->pid,
			    runtime_at(report.runtime));
	}
	if (report.is_about_sender) {
		hazards_merge(&state->hazards, &report.hazards);
		tell_outcome(switched, process, journal);
	} else {
		state->next_hazards = report.hazards;
	}
	return true;
}

void switched_add_image(struct switched *switched,
			const struct process *process,
			const struct runtime *runtime,
			struct journal_writer *journal)
{
	struct switched_process *state = switched_find(switched, process->pid);

	if (state && runtime && runtime_has_switch(runtime))
		set_runtime(switched, state, process->pid, runtime);
	tell_outcome(switched, process, journal);
}

void switched_add_dump(struct switched *switched, const struct process *process,
		       int fd)
{
	struct switched_process *state = switched_find(switched, process->pid);
	const struct runtime *runtime;

	if (!state || (state->runtime && !state->borrows_runtime))
		return;

	runtime = runtime_of_dump(fd);
	if (runtime)
		set_runtime(switched, state, process->pid, runtime);
}

void switched_begin_journal(struct switched *switched,
			    const struct processes *processes,
			    struct journal_writer *journal)
{
	const struct process *process;
	GHashTableIter iter;

	memset(switched->has_note, 0, sizeof(switched->has_note));
	g_hash_table_iter_init(&iter, processes->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process))
		tell_outcome(switched, process, journal);
}

void switched_tell_caveats(const struct switched *switched)
{
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		const char *caveat = runtime_at(id)->switching.caveat;

		if (caveat && switched->was_on[id])
			fprintf(stderr,
				"jitprof-read: the command failed. If it does not fail alone, the cause may be that, %s; --no-switch avoids that\n",
				caveat);
	}
}
