// SPDX-License-Identifier: GPL-2.0-only
/* What check, sort and a recording make of a jitdump. Sorting twice must change nothing. */

#include <stdlib.h>

#include "base/error.h"
#include "lib/harness.h"
#include "repair/inspect.h"
#include "repair/rewrite.h"

static GBytes *sort(GBytes *bytes)
{
	struct jitdump_out out = { 0 };
	struct dumpfile file;
	char *sorted;
	size_t size;
	int ret;

	if (dumpfile_open(&file, bytes, "input"))
		return NULL;
	inspect_records(&file, false);
	out.swapped = jitdump_is_swapped(&file.header);
	out.file = open_memstream(&sorted, &size);
	ret = rewrite_sorted(&file, &out, false);
	fclose(out.file);
	dumpfile_close(&file);
	if (ret || out.missized)
		abort();
	return g_bytes_new_take(sorted, size);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GBytes) input = g_bytes_new_static(data, size);
	g_autoptr(GBytes) once = sort(input);
	g_autoptr(GBytes) twice = once ? sort(once) : NULL;

	if (once && !(twice && g_bytes_equal(once, twice)))
		abort();
	g_free(failure_take());
	if (once)
		show_code_file(JOURNAL_JITDUMP, data, size);
	return 0;
}
