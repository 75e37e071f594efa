// SPDX-License-Identifier: GPL-2.0-only
/*
 * The profiled command shares the terminal, so the progress line stays at the right edge and
 * leaves the cursor where it was.
 */

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/thread.h"

#define INTERVAL (NSEC_PER_SEC / 4)
#define COLUMNS_DEFAULT 80
#define FIRST_LINE (2 * NSEC_PER_SEC)
#define LINE_INTERVAL (10 * NSEC_PER_SEC)

static int shown_width;
static u64 next_time = INTERVAL;

static struct {
	GThread *thread; /* or NULL */
	GMutex lock; /* protects the members below */
	GCond stopped;
	char *stage; /* NULL tells the thread to end */
	u64 start;
	u64 next_line;
} closing = { .next_line = FIRST_LINE };

/*
 * Returns the terminal's width, or 0 unless we are in the foreground of a terminal that can
 * move its cursor.
 */
static int columns(void)
{
	struct winsize size;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp() ||
	    !g_strcmp0(getenv("TERM"), "dumb") ||
	    ioctl(STDERR_FILENO, TIOCGWINSZ, &size))
		return 0;
	return size.ws_col ?: COLUMNS_DEFAULT;
}

static void draw(const char *text)
{
	int width = MAX(shown_width, (int)strlen(text));
	int column = columns() - width;

	if (column < 1 || !width)
		return;
	fprintf(stderr, "\0337\033[%dG\033[2m%*s\033[0m\0338", column, width,
		text);
	fflush(stderr);
	shown_width = (int)strlen(text);
}

void progress_show(u64 elapsed, u64 samples, u64 lost)
{
	g_autofree char *text = NULL;

	if (elapsed < next_time)
		return;
	next_time = elapsed + INTERVAL;
	text = g_strdup_printf("[jitprof %llu s, %s samples, %s lost]",
			       elapsed / NSEC_PER_SEC, COUNT(samples),
			       COUNT(lost));
	draw(text);
}

void progress_clear(void)
{
	draw("");
}

static void show_closing(void)
{
	u64 elapsed = monotonic_ns() - closing.start;
	g_autofree char *text = g_strdup_printf("[jitprof closing, %llu s: %s]",
						elapsed / NSEC_PER_SEC,
						closing.stage);

	draw(text);
	if (elapsed < closing.next_line)
		return;
	fprintf(stderr,
		"jitprof-read: closing for %llu s, now %s; Ctrl-C stops that, and keeps the journal\n",
		elapsed / NSEC_PER_SEC, closing.stage);
	closing.next_line = columns() ? TIME_NEVER : elapsed + LINE_INTERVAL;
}

static void *keep_showing(void *unused)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&closing.lock);

	while (closing.stage) {
		gint64 due = g_get_monotonic_time() +
			     (gint64)(INTERVAL / NSEC_PER_USEC);

		if (!g_cond_wait_until(&closing.stopped, &closing.lock, due) &&
		    closing.stage)
			show_closing();
	}
	return NULL;
}

/* Takes over @stage. */
static void set_stage(char *stage)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&closing.lock);

	g_free(closing.stage);
	closing.stage = stage;
	closing.start = closing.start ?: monotonic_ns();
	if (!stage)
		g_cond_signal(&closing.stopped);
	else if (!closing.thread)
		closing.thread = thread_start("progress", keep_showing, NULL);
}

void progress_set_stage(const char *stage)
{
	set_stage(g_strdup(stage));
}

void progress_set_file(const char *name)
{
	set_stage(g_strconcat("writing ", name, NULL));
}

void progress_stop(void)
{
	set_stage(NULL);
	g_clear_pointer(&closing.thread, g_thread_join);
	progress_clear();
}

void progress_erase(void)
{
	if (columns())
		fputs("\r\033[K", stderr);
}
