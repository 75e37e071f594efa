/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_ADVICE_H
#define JITPROF_CLI_ADVICE_H

#include "name/recording.h"

/* Explains the flaws of a recording to the user, for the summary and the warnings. */

/* Returns the reason for @cause, and its cure if there is one. Free the text with g_free(). */
char *advise(const struct recording *recording, struct cause cause);

#endif
