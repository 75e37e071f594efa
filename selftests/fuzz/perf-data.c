// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "input/perf/import.h"
#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
	struct journal journal;

	if (perf_has_magic(bytes) &&
	    !perf_import(bytes, "/none/perf.data", &INPUT_NEEDS_ALL, warnings,
			 &journal))
		show_journal(journal, size);
	g_free(failure_take());
	return 0;
}
