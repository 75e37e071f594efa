// SPDX-License-Identifier: GPL-2.0-only
/* With all that a journal holds: notes, an agent's log, DWARF's scopes and tracepoints. */

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("journal", 0);
	struct journal journal;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (!journal_open_fd(&journal, fd, "input"))
		show_journal(journal, size);
	g_free(failure_take());
	return 0;
}
