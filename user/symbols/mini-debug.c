// SPDX-License-Identifier: GPL-2.0-only
/* libdwfl would unpack the section too, but without any limit on its size. */

#include <lzma.h>

#include "symbols/mini-debug.h"

#define UNPACKED_MAX (128U << 20)
/* Symbols shrink to about a quarter. */
#define LIKELY_RATIO 8

struct mini_debug mini_debug_open(Elf *outer)
{
	Elf_Data *packed =
		elf_rawdata(elf_section(outer, ".gnu_debugdata"), NULL);
	struct mini_debug mini = { 0 };
	lzma_ret result = LZMA_BUF_ERROR;
	size_t room, size = 0;

	if (!packed || !packed->d_size)
		return mini;
	for (room = packed->d_size;
	     result == LZMA_BUF_ERROR && room < UNPACKED_MAX;) {
		uint64_t decoder_max = UNPACKED_MAX;
		size_t taken = 0;

		room = MIN(room * LIKELY_RATIO, UNPACKED_MAX);
		g_free(mini.bytes);
		mini.bytes = g_malloc(room);
		result = lzma_stream_buffer_decode(&decoder_max, 0, NULL,
						   packed->d_buf, &taken,
						   packed->d_size,
						   (u8 *)mini.bytes, &size,
						   room);
	}
	if (result == LZMA_OK)
		mini.elf = elf_memory(mini.bytes, size);
	return mini;
}

void mini_debug_close(struct mini_debug *mini)
{
	elf_end(mini->elf);
	g_free(mini->bytes);
}
