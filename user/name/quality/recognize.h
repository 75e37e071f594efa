/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_QUALITY_RECOGNIZE_H
#define JITPROF_NAME_QUALITY_RECOGNIZE_H

#include "name/codemap/codemap.h"
#include "runtime/runtime.h"

/*
 * Works out which runtime a process ran, and whether the runtime announced its code. The summary's
 * advice depends on both.
 */

/* How much of its code a process has announced. */
enum announced {
	ANNOUNCED_NOTHING,
	ANNOUNCED_UNFLUSHED, /* its jitdump is empty or torn, and it has no perf map */
	ANNOUNCED_MAP, /* in a perf map, and it has no jitdump */
	ANNOUNCED_REPORTS, /* when it was asked, and it has no jitdump */
	ANNOUNCED_CODE,
	ANNOUNCED_NOTHING_BUT_READ, /* a frame reader has read its code from its memory */
};

/* What a process runs, going by the files that it maps. */
struct recognition {
	const struct runtime *runtime; /* or NULL */
	u32 image; /* the file that shows it to be that runtime */
	enum announced announced;
	/* A library that also generates code in the process, or NULL */
	const struct runtime *library;
};

/* The code map must be complete. The result lasts as long as @space. */
const struct recognition *recognize(struct space *space);

#endif
