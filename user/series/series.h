/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_SERIES_H
#define JITPROF_SERIES_SERIES_H

#include <glib.h>

#include "base/folder.h"
#include "base/types.h"

/*
 * A directory of recordings, each named by its number and the time at which it began. The
 * number keeps them in order when the clock is set.
 */

/* Ends the name of one that is not closed. */
#define SERIES_OPEN ".part"

bool series_is_in(const struct folder *dir);
/* Fails if @dir holds one, where one recording is wanted. */
int series_refuse(const struct folder *dir);

u64 series_last_number(const struct folder *dir);
/* Returns the name of one that begins now; free it with g_free(). */
char *series_name(u64 number);
/*
 * Passes over the newest @spared, and returns the names of all that come before @count closed
 * ones. Those that were left open are counted apart, so that failures cost no good recording.
 */
GPtrArray *series_surplus(const struct folder *dir, u32 spared, u32 count);

#endif
