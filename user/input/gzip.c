// SPDX-License-Identifier: GPL-2.0-only

#define ZLIB_CONST
#include <zlib.h>

#include "input/gzip.h"
#include "base/bytes.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/fatal.h"
#include "base/text.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define STEP (1U << 16)

bool gzip_has_magic(GBytes *bytes)
{
	return g_bytes_get_size(bytes) >= 2 &&
	       !memcmp(g_bytes_get_data(bytes, NULL), "\x1f\x8b", 2);
}

/*
 * Unpacks up to @most bytes into @out or, if that is NULL, only counts them. Returns zlib's status,
 * which is Z_STREAM_END if the contents are whole.
 */
static int inflate_members(GBytes *packed, u8 *out, u64 most, u64 *ret_size)
{
	struct cursor in = cursor_of(packed);
	z_stream stream = { 0 };
	int status = Z_OK;
	u8 scratch[STEP];

	if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
		fatal_out_of_memory();
	for (*ret_size = 0; status == Z_OK && *ret_size < most;) {
		u32 room = MIN(most - *ret_size, STEP);

		stream.next_in = in.pos;
		stream.avail_in = MIN(in.left, STEP);
		stream.next_out = out ? out + *ret_size : scratch;
		stream.avail_out = room;
		status = inflate(&stream, Z_NO_FLUSH);
		cursor_take(&in, stream.next_in - in.pos);
		*ret_size += room - stream.avail_out;

		/* A member may be padded with zeros. */
		while (status == Z_STREAM_END && in.left && !*in.pos)
			cursor_take(&in, 1);
		if (status == Z_STREAM_END && in.left)
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	if (status == Z_MEM_ERROR)
		fatal_out_of_memory();
	return status;
}

GBytes *gzip_peek(GBytes *packed, size_t size)
{
	u8 *out = g_malloc(size + 1);
	u64 length;

	inflate_members(packed, out, size, &length);
	return g_bytes_new_take(out, length);
}

GBytes *gzip_unpack(GBytes *packed, const char *path, u64 size_max)
{
	u64 size;
	int status = inflate_members(packed, NULL, size_max + 1, &size);

	if (size > size_max)
		failure_set(
			"%s unpacks to over %s MiB, which is the limit; name a shorter profile",
			path, COUNT(size_max >> 20));
	else if (status != Z_STREAM_END)
		failure_set(
			"%s is compressed with gzip, and is %s; copy the file again",
			path, status == Z_BUF_ERROR ? "cut short" : "damaged");
	else
		return gzip_peek(packed, size);
	return NULL;
}
