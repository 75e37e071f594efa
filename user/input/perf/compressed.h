/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_COMPRESSED_H
#define JITPROF_INPUT_PERF_COMPRESSED_H

#include <glib.h>

#include "base/cursor.h"

/*
 * Unpacks what 'perf record -z' has compressed. The contents of one file's compressed records are the
 * pieces of one Zstandard stream, which holds further records and has no end mark.
 */

/* The records of a recording may unpack to this many bytes, which all stay in memory. */
#define PERF_UNPACKED_MAX (4ULL << 30)

struct perf_unpacked {
	GBytes *bytes; /* NULL if there would be too many */
	bool is_damaged; /* @bytes end at the damage */
};

/* @pieces is an array of struct cursor. At most @room bytes are unpacked. */
struct perf_unpacked perf_unpack(const GArray *pieces, u64 room);

#endif
