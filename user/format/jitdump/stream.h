/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_STREAM_H
#define JITPROF_FORMAT_JITDUMP_STREAM_H

#include "format/jitdump/read.h"

/*
 * Reads a jitdump while it is being written. The bytes go in as they come, in
 * pieces of any size, and whole records come out. A zeroed stream is empty.
 */
struct jitdump_stream {
	u8 *bytes;
	size_t size;
	size_t capacity;
	size_t parsed; /* how many of the bytes have been read */
	bool has_header;
	struct jitdump_header header;
};

/* Invalidates the records read so far. Returns false if memory has run out. */
bool jitdump_stream_add(struct jitdump_stream *stream, const void *bytes,
			size_t size);
/* Reads the next record, after the header if that is still unread. */
enum jitdump_status jitdump_stream_next(struct jitdump_stream *stream,
					struct jitdump_record *ret);
/* Returns false if the header or record that comes next still lacks bytes. */
bool jitdump_stream_can_advance(const struct jitdump_stream *stream);
void jitdump_stream_clear(struct jitdump_stream *stream);

static inline size_t jitdump_stream_unread(const struct jitdump_stream *stream)
{
	return stream->size - stream->parsed;
}

#endif /* JITPROF_FORMAT_JITDUMP_STREAM_H */
