/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_ADVICE_H
#define JITPROF_CLI_ADVICE_H

#include "name/recording.h"

/* The likeliest cause of a flaw, and its cure. */

const char *advise_on_code(const struct quality *quality);
/* Free it with g_free(). */
char *advise(const struct recording *recording, struct cause cause);

#endif
