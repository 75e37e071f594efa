/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_STREAMS_H
#define JITPROF_PRELOAD_STREAMS_H

#include <stdio.h>
#include <sys/uio.h>

#include "base/types.h"

/* The descriptors through which this process writes its jitdump. */
struct stream;

extern pid_t streams_owner; /* the process that has opened one, or 0 */

static inline bool streams_exist(void)
{
	return __atomic_load_n(&streams_owner, __ATOMIC_RELAXED);
}

/* None of these changes errno. */
void stream_opened(int fd, const char *path);
/* For a dump of any name. With @is_stamped false, the stream is only silenced once abandoned. */
void stream_opened_dump(int fd, bool is_stamped);
void streams_closing(unsigned int first, unsigned int last);

static inline void stream_closing(int fd)
{
	streams_closing(fd, fd);
}

/*
 * A write to a jitdump goes between these two. For any other descriptor the
 * first returns NULL, having taken no lock, and the second does nothing.
 * @file is NULL for a write that does not go through stdio.
 */
struct stream *stream_begin_write(int fd, FILE *file);
void stream_end_write(struct stream *stream, const struct iovec *pieces,
		      ssize_t written);

#endif /* JITPROF_PRELOAD_STREAMS_H */
