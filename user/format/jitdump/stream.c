// SPDX-License-Identifier: MIT

#include <stdlib.h>

#include "format/jitdump/mend.h"
#include "format/jitdump/stream.h"

#define CAPACITY_MIN 4096

bool jitdump_stream_add(struct jitdump_stream *stream, const void *bytes,
			size_t size)
{
	if (stream->parsed) {
		stream->size -= stream->parsed;
		memmove(stream->bytes, stream->bytes + stream->parsed,
			stream->size);
		stream->parsed = 0;
	}

	if (stream->size + size >= stream->capacity) {
		size_t capacity = 2 * (stream->size + size) + CAPACITY_MIN;
		u8 *grown = realloc(stream->bytes, capacity);

		if (!grown)
			return false;
		stream->bytes = grown;
		stream->capacity = capacity;
	}
	memcpy(stream->bytes + stream->size, bytes, size);
	stream->size += size;
	return true;
}

static struct cursor unread_bytes(const struct jitdump_stream *stream)
{
	return (struct cursor){ stream->bytes + stream->parsed,
				jitdump_stream_unread(stream) };
}

enum jitdump_status jitdump_stream_next(struct jitdump_stream *stream,
					struct jitdump_record *ret)
{
	struct cursor rest = unread_bytes(stream);
	enum jitdump_status status;

	if (!stream->has_header) {
		status = jitdump_read_header(&rest, &stream->header);
		if (status != JITDUMP_WHOLE)
			return status;
		stream->has_header = true;
		stream->parsed = stream->size - rest.left;
	}
	status = jitdump_read_mending(&rest, &stream->header, ret);
	if (status == JITDUMP_WHOLE)
		stream->parsed = stream->size - rest.left;
	return status;
}

bool jitdump_stream_can_advance(const struct jitdump_stream *stream)
{
	struct cursor rest = unread_bytes(stream);
	struct jitdump_header header;
	struct jitdump_record record;

	if (!stream->has_header)
		return jitdump_read_header(&rest, &header) != JITDUMP_PARTIAL;
	return jitdump_read_mending(&rest, &stream->header, &record) !=
	       JITDUMP_PARTIAL;
}

void jitdump_stream_clear(struct jitdump_stream *stream)
{
	free(stream->bytes);
	*stream = (struct jitdump_stream){ 0 };
}
