/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_SPOOL_H
#define JITPROF_PROTOCOL_SPOOL_H

#include <stdbool.h>
#include <sys/stat.h>

/*
 * A spool is a directory for the files that programs write only for jitprof-read. The main
 * spool is inside the recording. The spare spool is for processes that cannot reach the main
 * spool, such as another user's.
 */
#define SPOOL_VARIABLE "JITPROF_SPOOL"
#define SPARE_SPOOL_VARIABLE "JITPROF_SPARE_SPOOL"
/* The reader holds a lock on this file in each spool for as long as it records. */
#define SPOOL_LOCK_NAME "lock"
/*
 * The reader creates this file when the recording is over, for processes that cannot try the
 * lock.
 */
#define SPOOL_OVER_NAME "over"

/* The reader gives this mode to a file that it has removed, and that nobody will read again. */
#define SPOOL_ABANDONED_MODE 0

static inline bool file_is_abandoned(const struct stat *st)
{
	return !st->st_nlink &&
	       (st->st_mode & ALLPERMS) == SPOOL_ABANDONED_MODE;
}

/* A process that can reach no spool writes its jitdump to /tmp/jit-PID with this suffix. */
#define SPOOL_STRAY_SUFFIX ".jitprof.dump"

/* The first spool that this process may write in, or NULL. */
const char *spool_choose(void);

#endif
