/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_SERIES_H
#define JITPROF_SERIES_SERIES_H

/* The directory of a series: which recordings it holds, and which of them are to be removed. */

#include "journal/series-names.h"

bool series_is_in(const struct folder *dir);
/* Returns the number of the newest recording, or 0 if there is none. */
u64 series_last_number(const struct folder *dir);
/*
 * Returns the names of the recordings to remove, so that the newest @spared remain and
 * @count closed ones before those. Recordings that were left open are counted separately,
 * so that a run of failures does not push out the good recordings.
 */
GPtrArray *series_surplus(const struct folder *dir, u32 spared, u32 count);
/*
 * Returns the names of the oldest recordings, without which the closed ones take at most @limit
 * bytes. The newest @spared are neither counted nor named. Recordings that were left open are never
 * lean, so they have a total of their own, and do not push out the others. The newest of each kind
 * is not named for its size. @newest gets the size of the newest closed one.
 */
GPtrArray *series_oversize(const struct folder *dir, u32 spared, u64 limit,
			   u64 *newest);

#endif
