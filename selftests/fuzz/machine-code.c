// SPDX-License-Identifier: GPL-2.0-only
/* The input is a function's machine code, for each processor in turn. */

#include "format/machine-code/loops.h"
#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const u32 machines[] = { EM_X86_64, EM_386, EM_AARCH64 };
	g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);

	for (size_t i = 0; size && i < ARRAY_SIZE(machines); i++) {
		struct machine_code code = { machines[i], 0x1000, data, size };
		g_autoptr(GArray) all = machine_code_decode(&code, texts);
		const struct instruction *last =
			&g_array_index(all, struct instruction, all->len - 1);

		g_assert(last->offset + last->size == size);
		g_free(machine_code_find_loops(all, code.addr));
	}
	return 0;
}
