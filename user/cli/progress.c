// SPDX-License-Identifier: GPL-2.0-only
/*
 * The progress line. The profiled command shares the terminal, so the line
 * keeps to the right edge and leaves the cursor where it was.
 */

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/progress.h"
#include "common/clock.h"

#define INTERVAL (NSEC_PER_SEC / 4)
#define COLUMNS_DEFAULT 80

static int shown_width;
static u64 next_time = INTERVAL;

/* Returns 0 unless we are in the foreground of a terminal that can do this. */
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

void progress_show(u64 elapsed, struct capture_counts counts)
{
	g_autofree char *text = NULL;

	if (elapsed < next_time)
		return;
	next_time = elapsed + INTERVAL;
	text = g_strdup_printf("[jitprof %llu s, %s samples, %s lost]",
			       elapsed / NSEC_PER_SEC, COUNT(counts.samples),
			       COUNT(counts.lost));
	draw(text);
}

void progress_clear(void)
{
	draw("");
}
