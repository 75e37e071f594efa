// SPDX-License-Identifier: GPL-2.0-only
/*
 * plain-journal FILE...
 * Prints each journal or prologue in format 1, in which tests can search and change records. A
 * file that is not there yet, or has no record yet, prints as nothing.
 */

#include <stdio.h>

#include "base/error.h"
#include "journal/replay.h"

static void print(void *context, const struct jitprof_record *record)
{
	fwrite(record, record->size, 1, stdout);
}

static bool print_journal(const char *path)
{
	struct journal_header header = { JOURNAL_MAGIC, JOURNAL_VERSION_PLAIN };
	size_t size;
	char *bytes;
	struct journal journal;
	bool is_whole;

	if (!g_file_get_contents(path, &bytes, &size, NULL) ||
	    journal_open_bytes(&journal, g_bytes_new_take(bytes, size), path)) {
		g_free(failure_take());
		return true;
	}
	fwrite(&header, sizeof(header), 1, stdout);
	is_whole = journal_replay(&journal, print, NULL);
	journal_close(&journal);
	return is_whole;
}

int main(int argc, char **argv)
{
	bool is_whole = true;

	for (int i = 1; i < argc; i++)
		is_whole &= print_journal(argv[i]);
	return !is_whole;
}
