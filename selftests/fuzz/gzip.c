// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>

#include "base/error.h"
#include "input/gzip.h"
#include "lib/harness.h"

#define SIZE_MAX_UNPACKED (1U << 18)

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GBytes) packed = g_bytes_new_static(data, size);
	g_autoptr(GBytes) head = gzip_peek(packed, SIZE_MAX_UNPACKED);
	g_autoptr(GBytes) all = gzip_unpack(packed, "input", SIZE_MAX_UNPACKED);

	if (all && !g_bytes_equal(all, head))
		abort();
	g_free(failure_take());
	return 0;
}
