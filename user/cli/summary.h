/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SUMMARY_H
#define JITPROF_CLI_SUMMARY_H

#include "name/recording.h"

/* Prints the summary of a recording: what it holds, what is wrong with it, and its files. */

void summary_print(const struct recording *recording, const char *dir,
		   const GPtrArray *files, const char *why_not_module);
/* Prints the short form, for a recording of a series. */
void summary_print_line(const struct recording *recording, const char *dir);

#endif /* JITPROF_CLI_SUMMARY_H */
