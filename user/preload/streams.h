/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_STREAMS_H
#define JITPROF_PRELOAD_STREAMS_H

#include <stdio.h>
#include <sys/uio.h>

#include "base/types.h"

/*
 * A stream is a descriptor through which this process writes its jitdump. The records that are
 * written to a stream are announced to the module.
 */
struct stream;

extern pid_t streams_owner; /* the process that opened a stream, or 0 */

static inline bool streams_exist(void)
{
	return __atomic_load_n(&streams_owner, __ATOMIC_RELAXED);
}

/* None of these changes errno. */
void stream_opened(int fd, const char *path);
/*
 * Adds a stream for a dump of any name. Without @is_stamped, no records are announced, and the
 * stream is only silenced once the dump is abandoned.
 */
void stream_opened_dump(int fd, bool is_stamped);
void streams_closing(unsigned int first, unsigned int last);

static inline void stream_closing(int fd)
{
	streams_closing(fd, fd);
}

/*
 * Call these two functions around a write. For a descriptor that is not a jitdump's,
 * stream_begin_write() takes no lock and returns NULL, and stream_end_write() does nothing. @file
 * is NULL for a write that does not go through stdio.
 */
struct stream *stream_begin_write(int fd, FILE *file);
void stream_end_write(struct stream *stream, const struct iovec *pieces,
		      ssize_t written);

/* A write to a jitdump has failed, as on a full disk. The reader is told, once. */
void streams_report_failure(void);

#endif /* JITPROF_PRELOAD_STREAMS_H */
