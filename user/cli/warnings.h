/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_WARNINGS_H
#define JITPROF_CLI_WARNINGS_H

#include "name/recording.h"

/* Prints warnings about the flaws of a recording that are serious enough to mislead the user. */

/* Prints the warnings that follow a summary too: for a damaged or an empty recording. */
void warnings_print_always(const struct recording *recording);
/* For commands that print no summary. Also warns of unnamed JIT code, approximate lines and gaps. */
void warnings_print_all(const struct recording *recording);
/* Returns what -e live leaves out, to be freed with g_free(); or NULL if that is nothing. */
char *warnings_describe_unexamined(const struct recording *recording);
/* Returns which CPUs were not sampled, and when. Free the text with g_free(). */
char *warnings_describe_gap(const struct recording *recording,
			    const struct journal_gap *gap);

#endif /* JITPROF_CLI_WARNINGS_H */
