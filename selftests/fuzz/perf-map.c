// SPDX-License-Identifier: GPL-2.0-only

#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	show_code_file(JOURNAL_PERF_MAP, data, size);
	return 0;
}
