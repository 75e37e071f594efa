/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_DECOMPRESS_H
#define JITPROF_JOURNAL_DECOMPRESS_H

#include <zstd.h>

#include "journal/blocks.h"

/* Decompresses the payloads of a journal's blocks. */

static inline ZSTD_DCtx *decompressor_create(void)
{
	ZSTD_DCtx *decompressor = ZSTD_createDCtx();

	ZSTD_DCtx_setParameter(decompressor, ZSTD_d_windowLogMax,
			       JOURNAL_WINDOW_LOG_MAX);
	return decompressor;
}

/* Continues the stream with @block. Returns whether that filled the block's unpacked size at @ret. */
static inline bool block_decompress(ZSTD_DCtx *decompressor,
				    const struct journal_block *block,
				    void *ret)
{
	ZSTD_inBuffer in = { block->payload, block->payload_size };
	ZSTD_outBuffer out = { ret, block->unpacked_size };

	return !ZSTD_isError(ZSTD_decompressStream(decompressor, &out, &in)) &&
	       in.pos == in.size && out.pos == out.size;
}

#endif
