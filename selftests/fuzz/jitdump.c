// SPDX-License-Identifier: GPL-2.0-only
/*
 * What check, sort and a recording make of a jitdump. Sorting twice must change nothing,
 * unless the file was damaged: where its records end is then a guess, by their neighbours.
 */

#include <stdlib.h>

#include "base/error.h"
#include "format/jitdump/repair/inspect.h"
#include "format/jitdump/repair/rewrite.h"
#include "lib/harness.h"

static GBytes *sort(GBytes *bytes, bool *damaged)
{
	struct jitdump_out out = { 0 };
	struct dumpfile file;
	char *sorted;
	size_t size;
	int ret;

	if (dumpfile_open(&file, bytes, "input"))
		return NULL;
	inspect_records(&file, false);
	*damaged = file.findings.of[FOUND_GARBAGE].count ||
		   file.findings.of[FOUND_WRONG_SIZE].count ||
		   file.findings.of[FOUND_TORN_TAIL].count;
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
	bool damaged = false, doubtful = false;
	g_autoptr(GBytes) once = sort(input, &damaged);
	g_autoptr(GBytes) twice = once ? sort(once, &doubtful) : NULL;

	if (once &&
	    !(twice && ((damaged && doubtful) || g_bytes_equal(once, twice))))
		abort();
	g_free(failure_take());
	if (once)
		show_code_file(JOURNAL_JITDUMP, data, size);
	return 0;
}
