/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SUMMARY_ROW_H
#define JITPROF_CLI_SUMMARY_ROW_H

#include <glib.h>
#include <stdio.h>

/* Prints one row of the summary. A row with an empty title continues the one before. */
__attribute__((format(printf, 2, 3))) static inline void row(const char *title,
							     const char *format,
							     ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	fprintf(stderr, "  %-9s %s\n", title, text);
}

#endif
