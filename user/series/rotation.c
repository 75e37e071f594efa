// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/outfile.h"
#include "base/progress.h"
#include "base/remove.h"
#include "base/text.h"
#include "series/closer.h"
#include "series/closing.h"
#include "series/cutover.h"
#include "series/hook.h"
#include "series/lean/stock.h"
#include "series/prologue/prologue.h"
#include "series/rotation.h"
#include "series/series.h"

#define POLL_US 20000
#define POLLS_UNANNOUNCED 50
/* How long a rotation may be delayed before the user is warned, unless the period is longer. */
#define DELAY_UNANNOUNCED (5 * NSEC_PER_SEC)
/*
 * This is malloc's initial threshold. Unless it is set, malloc raises it, and large tables then
 * leave holes in the heap.
 */
#define MMAP_THRESHOLD (128 << 10)

/* A recording's directory, and its names in the series. */
struct part {
	struct folder folder;
	char *open;
	char *closed;
};

struct rotation {
	struct rotation_options options;
	struct directory *dir;
	struct hook hook;

	u64 number; /* of the latest recording */
	u64 due;
	bool is_delay_told;
	struct part current;
	/* A descriptor of @current's prologue once that is written, or -1 */
	int prologue;
	struct part ended; /* the recording before @current */
	struct closer closer; /* the child that closes @ended */
	struct journal_writer *journal;
	const char *why_not_module;
};

static const struct folder *series_of(const struct rotation *rotation)
{
	return &rotation->dir->folder;
}

static void clear_part(struct part *part)
{
	folder_close(&part->folder);
	g_clear_pointer(&part->open, g_free);
	g_clear_pointer(&part->closed, g_free);
}

static void close_prologue(struct rotation *rotation)
{
	if (rotation->prologue >= 0)
		close(rotation->prologue);
	rotation->prologue = -1;
}

struct rotation *rotation_create(struct rotation_options options,
				 struct directory *dir)
{
	struct rotation rotation = { options,
				     dir,

				     .number = series_last_number(&dir->folder),
				     .due = options.period,
				     .current.folder = FOLDER_NONE,
				     .prologue = -1,
				     .ended.folder = FOLDER_NONE };

	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
	hook_init(&rotation.hook, options.command ?: "");
	return g_memdup2(&rotation, sizeof(rotation));
}

static int make_part(const struct rotation *rotation, struct part *part)
{
	if (folder_make(&part->folder, series_of(rotation), part->open))
		return fail_write(part->folder.path, errno);
	return 0;
}

static int begin_part(struct rotation *rotation, struct journal_writer **ret)
{
	struct part *part = &rotation->current;

	close_prologue(rotation);
	clear_part(&rotation->ended);
	rotation->ended = *part;
	part->closed = series_name(++rotation->number);
	part->open = g_strconcat(part->closed, SERIES_OPEN, NULL);
	return make_part(rotation, part) ?:
		       journal_writer_create(&part->folder, JOURNAL_NAME, ret);
}

int rotation_begin(struct rotation *rotation, struct journal_writer **ret)
{
	int err;

	stock_remove_all(series_of(rotation));
	err = begin_part(rotation, ret);
	rotation->journal = *ret;
	return err;
}

void rotation_abandon(struct rotation *rotation)
{
	remove_tree(series_of(rotation)->fd, rotation->current.open);
	rotation->options.keep = 0;
	rotation->options.max_size = 0;
}

static int restore_prologue(const struct rotation *rotation)
{
	struct outfile out;

	if (rotation->prologue < 0)
		return 0;
	if (outfile_open_in(&out, &rotation->current.folder,
			    JOURNAL_PROLOGUE_NAME))
		return -1;
	out.error = outfile_copy_all(out.fd, rotation->prologue);
	return outfile_close(&out);
}

int rotation_secure(struct rotation *rotation)
{
	struct part *part = &rotation->current;

	if (directory_find_again(rotation->dir))
		return -1;
	if (folder_is_removed(&part->folder)) {
		folder_close(&part->folder);
		if (make_part(rotation, part))
			return -1;
	}
	if (!folder_has(series_of(rotation)->fd, part->open, part->folder.fd))
		return fail(
			"the series ends, as %s was taken away; move only the closed recordings",
			part->folder.path);
	g_free(part->folder.path);
	part->folder.path = folder_path_of(series_of(rotation), part->open);
	if (journal_writer_is_in(rotation->journal, &part->folder))
		return 0;
	return journal_writer_restore(rotation->journal, &part->folder) ?:
		       restore_prologue(rotation);
}

static void give_up_on(struct rotation *rotation, const GPtrArray *names,
		       const char *why)
{
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path =
			folder_path_of(series_of(rotation), names->pdata[i]);

		hook_give_up(&rotation->hook, path, why);
	}
}

/*
 * Returns the names of the recordings that exceed --keep. At a rotation, one of the two newest is
 * about to be closed.
 */
static GPtrArray *choose_surplus(struct rotation *rotation, bool at_rotation)
{
	u32 keep = rotation->options.keep;
	GPtrArray *names = keep ? series_surplus(series_of(rotation),
						 2 * at_rotation,
						 keep - at_rotation) :
				  g_ptr_array_new();

	give_up_on(
		rotation, names,
		"--keep removed that recording; make the command faster, or raise --keep");
	return names;
}

static void remove_surplus(const struct rotation *rotation,
			   const GPtrArray *names)
{
	const struct folder *series = series_of(rotation);

	for (guint i = 0; i < names->len; i++) {
		if (remove_tree(series->fd, names->pdata[i]) && errno != ENOENT)
			warning_print("cannot remove %s/%s: %s", series->path,
				      (char *)names->pdata[i], strerror(errno));
	}
}

/*
 * Only the reader can end the --on-rotate command, so it does that here for the recordings that
 * exceed --max-size. The @spared newest recordings are not counted. Measuring takes time from
 * capture, and is left out unless the command has work.
 */
static void give_up_on_oversize(struct rotation *rotation, u32 spared)
{
	g_autoptr(GPtrArray) names = NULL;
	u64 size;

	if (!rotation->options.max_size || !rotation->hook.paths.length)
		return;
	names = series_oversize(series_of(rotation), spared,
				rotation->options.max_size, &size);
	give_up_on(
		rotation, names,
		"--max-size removed that recording; make the command faster, or raise --max-size");
}

/* A recording that the --on-rotate command still needs stays until the next rotation. */
static void remove_oversize(const struct rotation *rotation, u32 spared)
{
	u64 size, limit = rotation->options.max_size;
	g_autoptr(GPtrArray) names = NULL;

	if (!limit)
		return;
	names = series_oversize(series_of(rotation), spared, limit, &size);
	for (guint i = names->len; i--;) {
		g_autofree char *path =
			folder_path_of(series_of(rotation), names->pdata[i]);

		if (hook_has(&rotation->hook, path))
			g_ptr_array_remove_index(names, i);
	}
	remove_surplus(rotation, names);
	if (size > limit)
		warning_print(
			"the newest recording in %s takes %s bytes by itself, and is kept although --max-size is %s; raise that, lower --rotate, or choose fewer files with --write",
			series_of(rotation)->path, COUNT(size), COUNT(limit));
}

/* @path is the path that @part will have once it is closed. */
static int write_outputs(const struct rotation *rotation,
			 const struct recording *recording,
			 const struct part *part, const char *path,
			 GPtrArray *files)
{
	int series = series_of(rotation)->fd;

	stock_remove(&part->folder);
	if (closing_write(recording, rotation->options.files, &part->folder,
			  path, files,
			  part == &rotation->current ? progress_set_file :
						       NULL))
		return -1;
	return renameat(series, part->open, series, part->closed) ?
		       fail_write(path, errno) :
		       0;
}

/* Opens the recording that has ended, and gives the current one its prologue. */
static int open_ended(const struct rotation *rotation,
		      const struct processes *living,
		      struct recording *recording)
{
	const struct folder *dir = &rotation->ended.folder,
			    *next = &rotation->current.folder;
	bool is_lean = closing_is_lean(rotation->options.files);
	u32 naming = closing_naming(rotation->options.files);
	struct script_owners *owners = rotation->options.script_owners;

	if (is_lean && stock_open(recording, dir, naming, owners, next))
		return 0;
	if (closing_open(recording, dir, naming, owners))
		return -1;
	if (is_lean && stock_hand_on(recording, dir, next))
		return 0;
	return prologue_write(recording, living, next);
}

/* Runs in the closer. It frees nothing, because the process exits afterwards. */
static int close_ended(struct rotation *rotation, struct capture *capture)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *path =
		folder_path_of(series_of(rotation), rotation->ended.closed);
	const struct processes *living = cutover_end_journal(capture);
	struct recording recording;

	if (journal_writer_close(rotation->journal) ||
	    open_ended(rotation, living, &recording) ||
	    write_outputs(rotation, &recording, &rotation->ended, path, files))
		return -1;
	rotation->options.print_line(&recording, path);
	return 0;
}

static int rotate(struct rotation *rotation, struct capture *capture)
{
	g_autoptr(GPtrArray) surplus = NULL;
	struct journal_writer *next;
	int ret;

	if (rotation_secure(rotation) || begin_part(rotation, &next))
		return -1;
	progress_clear();
	surplus = choose_surplus(rotation, true);
	give_up_on_oversize(rotation, 2);
	ret = cutover_fork(capture, next);
	rotation->closer =
		(struct closer){ MAX(ret, 0), &rotation->ended.folder };
	rotation->is_delay_told = false;
	if (ret)
		return MIN(ret, 0);

	/* If the reader is killed, the child still finishes, even if it was stopped. */
	closer_enter(&rotation->ended.folder, SIGCONT);
	ret = close_ended(rotation, capture);
	failure_print();
	if (!ret) {
		remove_surplus(rotation, surplus);
		remove_oversize(rotation, 1);
	}
	_exit(ret ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void announce(struct rotation *rotation, const struct part *part)
{
	g_autofree char *path =
		folder_path_of(series_of(rotation), part->closed);

	if (rotation->options.command)
		hook_add(&rotation->hook, path);
}

/*
 * The closer writes the prologue that all later recordings depend on, so its failure ends the
 * series.
 */
static int collect_closer(struct rotation *rotation,
			  int (*collect)(struct closer *))
{
	int ret;

	if (!rotation->closer.pid)
		return 0;
	ret = collect(&rotation->closer);
	if (ret < 0)
		return fail(
			"the series ends, as %s could not be closed; convert may still read its journal",
			rotation->ended.folder.path);
	if (!ret) {
		rotation->prologue =
			openat(rotation->current.folder.fd,
			       JOURNAL_PROLOGUE_NAME,
			       O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		announce(rotation, &rotation->ended);
	}
	return 0;
}

static void tell_of_delay(struct rotation *rotation, u64 delay)
{
	if (rotation->is_delay_told ||
	    delay < MAX(rotation->options.period, DELAY_UNANNOUNCED))
		return;
	warning_print(
		"%s is still being closed, by process %d; the next recording goes on until that is done",
		rotation->ended.folder.path, rotation->closer.pid);
	rotation->is_delay_told = true;
}

int rotation_step(struct rotation *rotation, struct capture *capture,
		  u64 time_left)
{
	u64 period = rotation->options.period, time = cutover_time(capture);

	if (collect_closer(rotation, closer_poll))
		return -1;
	hook_step(&rotation->hook);
	/*
	 * Rotations are due at multiples of the period, but leave no recording shorter than half a
	 * period.
	 */
	if (time < rotation->due || time_left <= period / 2)
		return 0;
	if (rotation->closer.pid) {
		tell_of_delay(rotation, time - rotation->due);
		return 0;
	}
	rotation->due = (time + period / 2) / period * period + period;
	return rotate(rotation, capture);
}

static int await_closer(struct rotation *rotation)
{
	int ret;

	if (!rotation->closer.pid)
		return 0;
	progress_set_stage("waiting for the recording before the last");
	ret = collect_closer(rotation, closer_wait);
	progress_stop();
	return ret;
}

static int close_current(void *context)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	const struct rotation *rotation = context;
	const struct part *part = &rotation->current;
	g_autofree char *path =
		folder_path_of(series_of(rotation), part->closed);
	struct recording recording;
	int ret;

	progress_set_stage("naming the samples");
	if (closing_open(&recording, &part->folder,
			 closing_naming(rotation->options.files),
			 rotation->options.script_owners)) {
		progress_stop();
		return -1;
	}
	ret = write_outputs(rotation, &recording, part, path, files);
	progress_stop();
	if (!ret && recording.journal.prologue &&
	    !recording.profile->samples->len)
		rotation->options.print_line(&recording, path);
	else if (!ret)
		rotation->options.print_summary(&recording, path, files,
						rotation->why_not_module);
	recording_close(&recording);
	return ret;
}

int rotation_close_last(struct rotation *rotation, const char *why_not_module)
{
	rotation->why_not_module = why_not_module;
	if (await_closer(rotation))
		return -1;
	hook_step(&rotation->hook);
	if (closer_run(&rotation->current.folder, close_current, rotation))
		return -1;
	announce(rotation, &rotation->current);
	return 0;
}

void rotation_end(struct rotation *rotation)
{
	int requests = rotation->options.stop_requests();
	g_autoptr(GPtrArray) surplus = NULL;

	await_closer(rotation);
	for (int polls = 0; !interrupted() && hook_step(&rotation->hook) &&
			    rotation->options.stop_requests() == requests;
	     polls++) {
		if (polls == POLLS_UNANNOUNCED)
			fputs("jitprof-read: waiting for the --on-rotate command; Ctrl-C ends it\n",
			      stderr);
		g_usleep(POLL_US);
	}
	hook_exit(&rotation->hook);

	/*
	 * Recordings are removed last, so that the --on-rotate command has had all the time it
	 * needs.
	 */
	surplus = choose_surplus(rotation, false);
	remove_surplus(rotation, surplus);
	remove_oversize(rotation, 0);
	close_prologue(rotation);
	clear_part(&rotation->ended);
	clear_part(&rotation->current);
	g_free(rotation);
}
