/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_ADVICE_H
#define JITPROF_CLI_ADVICE_H

#include "name/recording.h"

/* Returns why @cause came about and, if anything does, what cures it. Free it with g_free(). */
char *advise(const struct recording *recording, struct cause cause);

#endif
