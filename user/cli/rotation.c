// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/remove.h"
#include "cli/progress.h"
#include "cli/rotation.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "output/output.h"
#include "rotate/hook.h"
#include "rotate/prologue.h"
#include "rotate/series.h"

#define POLL_US 20000
#define POLLS_UNANNOUNCED 50
/* malloc's first. Left alone it rises, and large tables then leave holes in the heap. */
#define MMAP_THRESHOLD (128 << 10)

/* A recording's directory. */
struct part {
	char *open;
	char *closed;
};

struct rotation {
	const struct record_options *options;
	const char *dir;
	struct hook hook;
	u32 keep; /* or 0, for all */
	u64 number; /* of the latest */
	u64 due;
	struct part current;
	struct part ended; /* the one before */
	pid_t closer; /* that is at work on that, or 0 */
	struct journal_writer *journal;
};

static void clear_part(struct part *part)
{
	g_clear_pointer(&part->open, g_free);
	g_clear_pointer(&part->closed, g_free);
}

struct rotation *rotation_create(const struct record_options *options,
				 const char *dir)
{
	struct rotation rotation = { options, dir, .keep = options->keep,
				     .number = series_last_number(dir),
				     .due = options->rotate };

	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
	hook_init(&rotation.hook, options->on_rotate ?: "");
	return g_memdup2(&rotation, sizeof(rotation));
}

static int begin_part(struct rotation *rotation, struct journal_writer **ret)
{
	struct part *part = &rotation->current;

	clear_part(&rotation->ended);
	rotation->ended = *part;
	part->closed = series_path(rotation->dir, ++rotation->number);
	part->open = g_strconcat(part->closed, SERIES_OPEN, NULL);
	if (mkdir(part->open, 0700))
		return fail_write(part->open, errno);
	return journal_writer_create(part->open, JOURNAL_NAME, ret);
}

int rotation_begin(struct rotation *rotation, struct journal_writer **ret)
{
	int err = begin_part(rotation, ret);

	rotation->journal = *ret;
	return err;
}

void rotation_abandon(struct rotation *rotation)
{
	remove_tree(rotation->current.open);
	rotation->keep = 0;
}

/* Those that --keep has no room for. At a seam, one of the two newest is about to be closed. */
static GPtrArray *choose_surplus(struct rotation *rotation, bool at_seam)
{
	u32 keep = rotation->keep;
	GPtrArray *paths = keep ? series_surplus(rotation->dir, 2 * at_seam,
						 keep - at_seam) :
				  g_ptr_array_new();

	for (guint i = 0; i < paths->len; i++)
		hook_give_up(
			&rotation->hook, paths->pdata[i],
			"--keep removed that; make it faster, or keep more");
	return paths;
}

static void remove_surplus(const GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++) {
		if (remove_tree(paths->pdata[i]) && errno != ENOENT)
			warning_print("cannot remove %s: %s",
				      (char *)paths->pdata[i], strerror(errno));
	}
}

static int write_outputs(const struct recording *recording,
			 const struct part *part, GPtrArray *files)
{
	if (output_write_all(recording->profile, part->open, part->closed,
			     files))
		return -1;
	return rename(part->open, part->closed) ?
		       fail_write(part->closed, errno) :
		       0;
}

/* The child's whole work. Whatever it holds goes with it. */
static int close_ended(struct rotation *rotation,
		       const struct processes *living)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	struct recording recording;

	if (journal_writer_close(rotation->journal) ||
	    recording_open(&recording, rotation->ended.open, 0) ||
	    prologue_write(&recording, living, rotation->current.open) ||
	    write_outputs(&recording, &rotation->ended, files))
		return -1;
	summary_print_line(&recording, rotation->ended.closed);
	return 0;
}

static int rotate(struct rotation *rotation, struct capture *capture)
{
	g_autoptr(GPtrArray) surplus = NULL;
	struct journal_writer *next;
	int ret;

	if (access(rotation->current.open, F_OK))
		return fail(
			"the series ends, as %s was taken away; move only the closed recordings",
			rotation->current.open);
	if (begin_part(rotation, &next))
		return -1;
	progress_clear();
	surplus = choose_surplus(rotation, true);
	ret = capture_seam(capture, next);
	rotation->closer = MAX(ret, 0);
	if (ret)
		return MIN(ret, 0);

	ret = close_ended(rotation, capture_processes(capture));
	failure_print();
	if (!ret)
		remove_surplus(surplus);
	_exit(ret ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void announce(struct rotation *rotation, const struct part *part)
{
	if (rotation->options->on_rotate)
		hook_add(&rotation->hook, part->closed);
}

/* Without its prologue no later recording would be whole, so a failure ends the series. */
static int collect_closer(struct rotation *rotation, int flags)
{
	int status = 0;

	if (!rotation->closer ||
	    !TEMP_FAILURE_RETRY(waitpid(rotation->closer, &status, flags)))
		return 0;
	rotation->closer = 0;
	if (WIFSIGNALED(status))
		return fail(
			"the process that closed %s died of signal %d; if memory ran out, give --rotate less",
			rotation->ended.open, WTERMSIG(status));
	if (status)
		return fail(
			"the series ends, as %s could not be closed; convert may still read its journal",
			rotation->ended.open);
	announce(rotation, &rotation->ended);
	return 0;
}

int rotation_step(struct rotation *rotation, struct capture *capture,
		  u64 time_left)
{
	u64 period = rotation->options->rotate,
	    time = capture_seam_time(capture);

	if (collect_closer(rotation, WNOHANG))
		return -1;
	hook_step(&rotation->hook);
	/* Seams keep to the beat, but leave no recording less than half a period. */
	if (time < rotation->due || time_left <= period / 2 || rotation->closer)
		return 0;
	rotation->due = (time + period / 2) / period * period + period;
	return rotate(rotation, capture);
}

int rotation_close_last(struct rotation *rotation, const char *why_not_module)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	struct recording recording;
	int ret;

	if (collect_closer(rotation, 0) ||
	    recording_open(&recording, rotation->current.open, 0))
		return -1;
	hook_step(&rotation->hook);
	ret = write_outputs(&recording, &rotation->current, files);
	if (!ret && recording.journal.prologue &&
	    !recording.profile->samples->len)
		summary_print_line(&recording, rotation->current.closed);
	else if (!ret)
		summary_print(&recording, rotation->current.closed, files,
			      why_not_module);
	if (!ret)
		announce(rotation, &rotation->current);
	recording_close(&recording);
	return ret;
}

void rotation_end(struct rotation *rotation, pid_t profiled)
{
	int requests = signals_relay(profiled);
	g_autoptr(GPtrArray) surplus = NULL;

	collect_closer(rotation, 0);
	for (int polls = 0;
	     hook_step(&rotation->hook) && signals_relay(profiled) == requests;
	     polls++) {
		if (polls == POLLS_UNANNOUNCED)
			fputs("jitprof-read: waiting for the --on-rotate command; Ctrl-C ends it\n",
			      stderr);
		g_usleep(POLL_US);
	}
	hook_exit(&rotation->hook);

	/* Only now, so that the command has had all the time that it wants. */
	surplus = choose_surplus(rotation, false);
	remove_surplus(surplus);
	clear_part(&rotation->ended);
	clear_part(&rotation->current);
	g_free(rotation);
}
