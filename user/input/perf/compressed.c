// SPDX-License-Identifier: GPL-2.0-only

#include <zstd.h>

#include "base/pages.h"
#include "input/perf/compressed.h"

#define SCRATCH_SIZE (1U << 16)

/*
 * Returns the size of the stream, or more than @room. The stream is kept if @ret is not NULL, and that
 * has @room bytes.
 */
static u64 unpack(const GArray *pieces, u8 *ret, u64 room, bool *is_damaged)
{
	ZSTD_DCtx *decompressor = ZSTD_createDCtx();
	u8 scratch[SCRATCH_SIZE];
	u64 size = 0;

	*is_damaged = false;
	for (guint i = 0; i < pieces->len && !*is_damaged; i++) {
		struct cursor piece = g_array_index(pieces, struct cursor, i);
		ZSTD_inBuffer in = { piece.pos, piece.left };
		bool has_more = true;

		while (has_more && size <= room && !*is_damaged) {
			ZSTD_outBuffer out = { scratch, SCRATCH_SIZE };

			if (ret && size < room)
				out = (ZSTD_outBuffer){ ret + size,
							MIN(room - size,
							    SCRATCH_SIZE) };
			*is_damaged = ZSTD_isError(
				ZSTD_decompressStream(decompressor, &out, &in));
			has_more = in.pos < in.size || out.pos == out.size;
			size += out.pos;
		}
	}
	ZSTD_freeDCtx(decompressor);
	return size;
}

/* The stream does not tell its size. A first pass finds that, so that a refusal takes no memory. */
struct perf_unpacked perf_unpack(const GArray *pieces, u64 room)
{
	struct perf_unpacked unpacked = { 0 };
	u64 size = unpack(pieces, NULL, room, &unpacked.is_damaged), kept;
	u8 *bytes;

	if (size > room)
		return unpacked;
	bytes = g_malloc(size + 1);
	pages_prefer_huge(bytes, size);
	kept = unpack(pieces, bytes, size, &unpacked.is_damaged);
	unpacked.bytes = g_bytes_new_take(bytes, MIN(kept, size));
	return unpacked;
}
