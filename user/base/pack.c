// SPDX-License-Identifier: GPL-2.0-only

#include <zlib.h>

#include "base/fatal.h"
#include "base/pack.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define STEP (1U << 20)

GString *pack_gzip(const GString *bytes)
{
	z_stream stream = { .next_in = (Bytef *)bytes->str };
	GString *out = g_string_new(NULL);
	size_t left;

	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		fatal_out_of_memory();
	do {
		left = bytes->len - stream.total_in;
		g_string_set_size(out, stream.total_out + STEP);
		stream.next_out = (Bytef *)out->str + stream.total_out;
		stream.avail_out = STEP;
		stream.avail_in = MIN(left, STEP);
	} while (deflate(&stream, left > STEP ? Z_NO_FLUSH : Z_FINISH) == Z_OK);
	g_string_truncate(out, stream.total_out);
	deflateEnd(&stream);
	return out;
}
