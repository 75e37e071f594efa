// SPDX-License-Identifier: GPL-2.0-only

#include <limits.h>

#include "output/perf/stream.h"

void perf_put(GString *out, const void *data, size_t size)
{
	g_string_append_len(out, data, (gssize)size);
}

void perf_put_u32(GString *out, u32 value)
{
	perf_put(out, &value, sizeof(value));
}

void perf_put_u64(GString *out, u64 value)
{
	perf_put(out, &value, sizeof(value));
}

/*
 * Appends @text with a NUL, padded to a multiple of 8 bytes. perf has room for only PATH_MAX bytes,
 * so longer text is cut.
 */
void perf_put_text(GString *out, const char *text)
{
	static const char zeros[8];
	size_t length = strnlen(text, PATH_MAX - 1);

	perf_put(out, text, length);
	perf_put(out, zeros, ALIGN8(length + 1) - length);
}

GString *perf_stream_begin(struct perf_stream *stream, u32 type, u16 misc)
{
	struct perf_event_header header = { type, misc };

	g_string_truncate(stream->record, 0);
	perf_put(stream->record, &header, sizeof(header));
	return stream->record;
}

void perf_stream_end(struct perf_stream *stream)
{
	GString *record = stream->record;

	((struct perf_event_header *)record->str)->size = record->len;
	fwrite(record->str, record->len, 1, stream->file);
	stream->size += record->len;
}

void perf_stream_end_for(struct perf_stream *stream, u32 pid, u32 tid)
{
	perf_put_u32(stream->record, pid);
	perf_put_u32(stream->record, tid);
	perf_put_u64(stream->record, stream->time);
	perf_put_u64(stream->record, 0); /* CPU */
	perf_put_u64(stream->record, 1); /* the first event's id */
	perf_stream_end(stream);
}
