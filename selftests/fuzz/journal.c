// SPDX-License-Identifier: GPL-2.0-only
/* With all that a journal holds: notes, an agent's log, DWARF's scopes and tracepoints. */

#include "base/error.h"
#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct journal journal;

	if (!journal_open_bytes(&journal, g_bytes_new(data, size), "input"))
		show_journal(journal, size);
	g_free(failure_take());
	return 0;
}
