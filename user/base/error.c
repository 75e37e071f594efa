// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

static __thread char *message;

__attribute__((format(printf, 1, 0))) static char *format_cleanly(
	const char *format, va_list args)
{
	g_autofree char *raw = g_strdup_vprintf(format, args);

	return text_clean(raw, strlen(raw));
}

void failure_set(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message = message ?: format_cleanly(format, args);
	va_end(args);
}

void failure_set_write(const char *path, int err)
{
	const char *cure = "choose another path with -o";

	if (err == ENOSPC || err == EDQUOT)
		cure = "free some space, or choose another disk with -o";
	else if (err == EFBIG)
		cure = "raise the limit on file size (ulimit -f)";
	failure_set("cannot write %s: %s; %s", path, strerror(err), cure);
}

char *failure_take(void)
{
	return g_steal_pointer(&message);
}

void failure_print(void)
{
	g_autofree char *line = failure_take();

	if (line)
		fprintf(stderr, "jitprof-read: %s\n", line);
}

void warning_print(const char *format, ...)
{
	g_autofree char *line = NULL;
	va_list args;

	va_start(args, format);
	line = format_cleanly(format, args);
	va_end(args);
	fprintf(stderr, "jitprof-read: WARNING: %s\n", line);
}
