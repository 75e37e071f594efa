/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_SERIES_NAMES_H
#define JITPROF_JOURNAL_SERIES_NAMES_H

/*
 * The names of the recordings in a series. A name is the recording's number and the time at
 * which the recording began. The number preserves their order when the clock is set.
 */

#include "base/folder.h"
#include "base/types.h"

/* The suffix of a recording that is not yet closed. */
#define SERIES_OPEN ".part"

/* Returns the name for a recording that begins now. Free it with g_free(). */
char *series_name(u64 number);
u64 series_number_of(const char *name);
/* Returns the names of the recordings in @dir, oldest first. */
GPtrArray *series_list(const struct folder *dir);

#endif /* JITPROF_JOURNAL_SERIES_NAMES_H */
