// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read record: the order in which a recording is set up, run and ended. */

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/crew.h"
#include "base/error.h"
#include "base/fatal.h"
#include "base/progress.h"
#include "cli/cli.h"
#include "cli/convert.h"
#include "cli/record-options.h"
#include "cli/refusals.h"
#include "cli/signals.h"
#include "cli/start.h"
#include "cli/summary.h"
#include "launch/inherited.h"
#include "process/own-proc.h"
#include "series/closer.h"
#include "series/directory.h"
#include "series/rotation.h"
#include "symbols/debug-server.h"

/* How often the journal is brought up to date, unless a ring wakes the reader sooner. */
#define STEP_MS 50
/* Steps can be far shorter, and each look at a process reads a file in /proc. */
#define LOOK_INTERVAL (40 * NSEC_PER_MSEC)
#define DESCRIPTORS_LEAST 40

struct run {
	struct record_options options;
	struct directory dir;
	struct rotation *rotation; /* or NULL */
	struct source *source;
	char *why_not_module;
	struct command command;
	struct target target;
	char *agent_options;
	struct scratch scratch;
	struct switched switched;
	struct script_owners script_owners;
	struct leftovers *leftovers; /* or NULL */
	GArray *running; /* those of the target's pids that have not ended */
	u64 next_look; /* when to see again whether they have */
};

static int fork_command(struct run *run)
{
	struct launch launch = { &run->options,
				 &run->dir.spool,
				 &run->scratch,
				 run->agent_options,
				 run->source->kind == JOURNAL_SOURCE_MODULE,
				 &run->switched };

	if (start_command(&launch, &run->command))
		return -1;
	inherited_close_streams();
	/* The --on-rotate command may be meant to use the inherited pipes. */
	if (!run->options.on_rotate)
		inherited_close_pipes();
	if (!run->options.all && !run->options.cgroup) {
		g_array_append_val(run->target.pids, run->command.pid);
		run->target.on_exec = true;
	}
	return 0;
}

/* Removes the pids that have ended, because other processes may get them. */
static bool any_is_running(GArray *pids)
{
	for (guint i = pids->len; i--;) {
		if (!proc_is_running(g_array_index(pids, pid_t, i)))
			g_array_remove_index_fast(pids, i);
	}
	return pids->len;
}

/* The first Ctrl-C is for the command alone, and the recording goes on while the command exits. */
static bool is_over(struct run *run)
{
	int stop_requests = signals_stop_requests();

	if (run->options.command)
		return command_has_ended(&run->command) || stop_requests > 1;
	if (stop_requests || target_is_machine(&run->target) ||
	    monotonic_ns() < run->next_look)
		return stop_requests;
	run->next_look = monotonic_ns() + LOOK_INTERVAL;
	return !any_is_running(run->running);
}

static void print_notices(const struct run *run)
{
	if (!run->options.command && run->options.duration == TIME_NEVER)
		fprintf(stderr, "jitprof-read: recording%s; Ctrl-C ends it\n",
			target_is_machine(&run->target) && !run->target.cgroup ?
				" the machine" :
				"");
	if (run->options.command && directory_is_noexec(&run->dir))
		fputs("jitprof-read: JIT code may go unnamed, as the recording is on a noexec mount; choose another directory with -o\n",
		      stderr);
}

static int run_capture(struct run *run, struct capture *capture)
{
	u64 start = monotonic_ns(), elapsed = 0;
	u64 duration = run->options.duration;
	int ret = 0;

	print_notices(run);
	fatal_explain_memory(
		" while recording; the journal in %s is safe, and 'jitprof-read convert' reads it",
		run->dir.path);
	while (!ret && elapsed < duration && !is_over(run)) {
		u64 left_ms = (duration - elapsed) / NSEC_PER_MSEC + 1;

		ret = capture_step(capture, (int)MIN(left_ms, STEP_MS));
		elapsed = monotonic_ns() - start;
		progress_show(elapsed, capture_counts(capture).samples,
			      capture_counts(capture).lost);
		if (!ret && run->rotation && elapsed < duration)
			ret = rotation_step(run->rotation, capture,
					    duration - elapsed);
	}
	progress_clear();
	signals_begin_closing(!command_has_ended(&run->command));
	progress_set_stage("reading symbols and lines");
	ret = ret ?: capture_finish(capture);
	progress_stop();
	return ret;
}

static int create_journal(struct run *run, struct journal_writer **ret)
{
	struct rotation_options options = {
		.period = run->options.rotate,
		.keep = run->options.keep,
		.max_size = run->options.max_size,
		.files = run->options.files,
		.command = run->options.on_rotate,
		.script_owners = &run->script_owners,
		.print_line = summary_print_line,
		.print_summary = summary_print,
		.stop_requests = signals_stop_requests,
	};

	if (!run->options.rotate)
		return journal_writer_create(&run->dir.folder, JOURNAL_NAME,
					     ret);
	run->rotation = rotation_create(options, &run->dir);
	return rotation_begin(run->rotation, ret);
}

static struct spools spools_of(const struct run *run)
{
	return (struct spools){ { run->dir.spool.folder.fd,
				  run->scratch.spool.folder.fd } };
}

static int secure_journal(struct run *run, struct journal_writer *journal)
{
	return run->rotation ? rotation_secure(run->rotation) :
			       directory_secure(&run->dir, journal);
}

static int fill_directory(struct run *run, struct capture *capture)
{
	struct journal_writer *journal = NULL;
	bool began;
	int ret;

	began = !directory_create(&run->dir) &&
		!create_journal(run, &journal) &&
		!capture_begin_journal(capture, journal, spools_of(run)) &&
		!(run->options.command && command_release(&run->command));
	if (began)
		directory_commit(&run->dir);
	ret = began ? run_capture(run, capture) : -1;

	if (began && secure_journal(run, journal))
		ret = -1;
	if (journal && journal_writer_close(journal))
		ret = -1;
	if (!began && run->rotation)
		rotation_abandon(run->rotation);
	if (!began)
		directory_abandon(&run->dir);
	return ret;
}

static void attach_to_runtimes(const struct run *run,
			       struct live_runtimes *live)
{
	struct live_options options = {
		.may_attach = !run->options.leave_runtimes,
		.is_whole_machine = target_is_machine(&run->target),
		.reads_frames = counters_copy_stacks(run->options.counters),
		.reads_all_frames =
			counters_all_copy_stacks(run->options.counters),
		.runtime_events = run->options.runtime_events,
		.samples = counters_sampled_by_runtimes(run->options.counters),
		.agent_options = run->agent_options,
		.ledger = run->scratch.ledger.fd,
	};
	g_autoptr(GArray) pids = g_array_copy(run->running);

	live_init(live, options);
	for (guint i = 0; i < run->running->len; i++)
		live_attach(live, g_array_index(run->running, pid_t, i));

	if (options.is_whole_machine)
		proc_list_processes(pids);
	for (guint i = 0; i < pids->len; i++)
		live_look_early(live, g_array_index(pids, pid_t, i));
}

static void abandon_files(struct run *run, struct capture *capture)
{
	run->leftovers = leftovers_create(spools_of(run));
	capture_abandon_files(capture, run->leftovers);
	if (run->command.released && !command_has_ended(&run->command))
		leftovers_start(run->leftovers);
}

/*
 * The directory is created last, so that a failure to start leaves an earlier recording untouched.
 */
static int capture_target(struct run *run)
{
	struct live_runtimes live;
	struct capture_options options = {
		.target = &run->target,
		.counters = run->options.counters,
		.period = run->options.periods.clock,
		.switched = &run->switched,
		.live = &live,
		.script_owners = &run->script_owners,
		.outputs = run->options.write_list,
		.max_threads = crew_useful_size(),
		.rotates = run->options.rotate,
	};
	struct capture *capture;
	int ret;

	if (run->options.command || run->running->len)
		scratch_create(&run->scratch, run->options.command);
	if ((run->options.command && fork_command(run)) || own_proc_ensure() ||
	    signals_catch(run->command.pid, run->options.command))
		return -1;
	scratch_clear_abandoned();
	options.command = run->command.pid;
	options.preloaded = run->command.has_library;
	if (run->options.command && !run->options.leave_runtimes)
		switched_add_command(&run->switched, run->command.pid,
				     run->options.command,
				     &run->command.hazards,
				     run->scratch.ledger.fd);
	proc_raise_file_limit();
	attach_to_runtimes(run, &live);

	ret = capture_start(run->source, &options, &capture);
	if (!ret) {
		ret = fill_directory(run, capture);
		abandon_files(run, capture);
		capture_destroy(capture);
	}
	spool_unlock(&run->dir.spool);
	spool_unlock(&run->scratch.spool);
	live_exit(&live);
	return ret;
}

/*
 * Waits for the command, which the reader never kills or orphans, and cleans up. Returns the exit
 * status.
 */
static int finish(struct run *run, bool failed)
{
	failure_print();
	if (run->command.released && !command_has_ended(&run->command))
		fputs("jitprof-read: the recording has ended; waiting for the command\n",
		      stderr);
	if (run->command.pid)
		command_wait(&run->command);
	g_clear_pointer(&run->leftovers, leftovers_destroy);
	spool_remove(&run->dir.spool, &run->dir.folder);
	scratch_remove(&run->scratch);
	if (run->command.status && !signals_stop_requests())
		switched_tell_caveats(&run->switched);

	return failed ? run->command.refusal ?: EXIT_FAILURE :
			run->command.status;
}

static int close_recording(void *context)
{
	struct run *run = context;

	debug_server_allow();
	return convert_ended(&run->dir.folder, run->options.files,
			     &run->script_owners, run->why_not_module);
}

static int check_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) &&
	    limit.rlim_max < DESCRIPTORS_LEAST)
		return fail(
			"recording takes at least %d file descriptors; raise 'ulimit -Hn'",
			DESCRIPTORS_LEAST);
	return 0;
}

static int record(struct run *run)
{
	int ret;

	if (check_file_limit() ||
	    refusals_check_processes(run->options.counters,
				     run->options.pids) ||
	    source_open(run->options.source,
			counters_copy_stacks(run->options.counters),
			&run->source, &run->why_not_module))
		return EXIT_FAILURE;
	run->agent_options =
		counters_agent_options(run->options.counters,
				       run->source->kind ==
					       JOURNAL_SOURCE_MODULE,
				       run->options.runtime_events);
	script_owners_init(&run->script_owners);
	ret = capture_target(run);
	run->source->ops->close(run->source);
	if (!ret)
		ret = run->rotation ? rotation_close_last(run->rotation,
							  run->why_not_module) :
				      closer_run(&run->dir.folder,
						 close_recording, run);
	script_owners_exit(&run->script_owners);
	if (run->rotation)
		rotation_end(run->rotation);
	return finish(run, ret);
}

int record_main(int argc, char **argv)
{
	struct run run = { 0 };
	int status;

	if (record_options_parse(&run.options, argc, argv)) {
		status = EXIT_USAGE;
	} else if (run.options.help) {
		status = cli_print_help();
	} else {
		run.scratch = SCRATCH_NONE;
		run.target.pids = run.options.pids;
		run.target.cgroup = run.options.cgroup;
		run.running = g_array_copy(run.options.pids);
		directory_init(&run.dir, run.options.dir, run.options.rotate);
		switched_init(&run.switched);
		status = record(&run);
		switched_exit(&run.switched);
		directory_exit(&run.dir);
		g_array_unref(run.running);
	}
	record_options_exit(&run.options);
	g_free(run.agent_options);
	g_free(run.why_not_module);
	return status;
}
