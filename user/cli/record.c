// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read record: the order in which a recording is set up, run and ended. */

#include <stdio.h>
#include <sys/resource.h>

#include "base/error.h"
#include "cli/cli.h"
#include "cli/convert.h"
#include "cli/directory.h"
#include "cli/progress.h"
#include "cli/record-options.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "launch/command.h"
#include "launch/node.h"

/* How often the journal is brought up to date, when no ring asks sooner. */
#define STEP_MS 50

struct run {
	struct record_options options;
	struct directory dir;
	struct source *source;
	char *why_not_module;
	struct command command;
	struct target target;
	bool tidy;
};

static int open_source(struct run *run)
{
	enum journal_source wanted = run->options.source;

	if (wanted != JOURNAL_SOURCE_PERF && !module_source_open(&run->source))
		return 0;
	if (wanted == JOURNAL_SOURCE_MODULE)
		return -1;

	/* The cause, without a cure that has just been taken. */
	run->why_not_module = failure_take();
	if (run->why_not_module)
		run->why_not_module[strcspn(run->why_not_module, ";")] = '\0';
	run->source = perf_source_open();
	return 0;
}

static int fork_command(struct run *run)
{
	char **argv = run->options.command;
	g_auto(GStrv) env = g_get_environ();

	env = g_environ_setenv(env, "JITPROF_DUMP_DIR", run->dir.spool, FALSE);
	if (run->source->kind != JOURNAL_SOURCE_MODULE)
		env = g_environ_setenv(env, "JITPROF_NO_MODULE", "1", TRUE);
	run->tidy = node_switch_on(argv, &env);

	if (command_fork(&run->command, argv, env))
		return -1;
	if (!run->options.all) {
		g_array_append_val(run->target.pids, run->command.pid);
		run->target.on_exec = true;
	}
	return 0;
}

/* libperf takes a descriptor per thread and CPU, and we one per image. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static bool any_is_running(const GArray *pids)
{
	for (guint i = 0; i < pids->len; i++) {
		if (proc_is_running(g_array_index(pids, pid_t, i)))
			return true;
	}
	return false;
}

/* A command gets the first Ctrl-C to itself, and is recorded as it ends. */
static bool is_over(struct run *run)
{
	if (run->options.command)
		return command_has_ended(&run->command) ||
		       signals_stop_requests() > 1;
	return signals_stop_requests() || (!target_is_machine(&run->target) &&
					   !any_is_running(run->target.pids));
}

static int keep_capturing(struct run *run, struct capture *capture)
{
	u64 start = monotonic_ns(), elapsed = 0;
	u64 duration = run->options.duration;
	int ret = 0;

	if (!run->options.command && duration == TIME_NEVER)
		fprintf(stderr, "jitprof-read: recording%s; Ctrl-C ends it\n",
			target_is_machine(&run->target) ? " the machine" : "");

	while (!ret && elapsed < duration && !is_over(run)) {
		u64 left_ms = (duration - elapsed) / NSEC_PER_MSEC + 1;

		ret = capture_step(capture, (int)MIN(left_ms, STEP_MS));
		elapsed = monotonic_ns() - start;
		progress_show(elapsed, capture_counts(capture));
	}
	signals_pass_to(run->command.pid);
	progress_clear();
	return ret ?: capture_finish(capture);
}

static int fill_directory(struct run *run, struct capture *capture)
{
	struct journal_writer *journal = NULL;
	bool began;
	int ret;

	if (directory_create(&run->dir))
		return -1;

	began = !journal_writer_create(run->dir.path, &journal) &&
		!capture_begin_journal(capture, journal) &&
		!(run->options.command && command_release(&run->command));
	signals_pass_to(run->command.pid);
	ret = began ? keep_capturing(run, capture) : -1;

	if (journal && journal_writer_close(journal))
		ret = -1;
	if (!began)
		directory_abandon(&run->dir);
	return ret;
}

/* The directory comes last, so that a refusal leaves an earlier one alone. */
static int capture_target(struct run *run)
{
	struct capture_options options = {
		.target = &run->target,
		.period = run->options.period,
	};
	struct capture *capture;
	int ret;

	if (run->options.command && fork_command(run))
		return -1;
	options.command = run->command.pid;
	options.tidy = run->tidy;

	signals_catch();
	raise_file_limit();
	if (capture_start(run->source, &options, &capture))
		return -1;
	ret = fill_directory(run, capture);
	capture_destroy(capture);
	return ret;
}

/* A command is never killed for our sake, nor left without its parent. */
static int finish(struct run *run, bool failed)
{
	failure_print();
	if (run->command.released && !command_has_ended(&run->command))
		fputs("jitprof-read: the recording has ended; waiting for the command\n",
		      stderr);
	if (run->options.command)
		command_wait(&run->command);
	signals_pass_to(0);
	directory_remove_spool(&run->dir);

	return failed ? run->command.refusal ?: EXIT_FAILURE :
			run->command.status;
}

static int record(struct run *run)
{
	int ret;

	if (open_source(run))
		return EXIT_FAILURE;
	ret = capture_target(run);
	run->source->ops->close(run->source);
	if (!ret)
		ret = convert_all(run->dir.path, run->why_not_module);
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
		run.target.pids = run.options.pids;
		directory_init(&run.dir, run.options.dir);
		status = record(&run);
		directory_exit(&run.dir);
	}
	g_array_unref(run.options.pids);
	g_free(run.why_not_module);
	return status;
}
