/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SOURCE_LINES_H
#define JITPROF_SYMBOLS_SOURCE_LINES_H

#include "journal/writer.h"
#include "symbols/binary.h"

/* Finds the source lines and the inlined functions of a file's instructions, from DWARF. */

struct source_lines {
	struct binary binary;
	/* Both are NULL until source_lines_index(). Without DWARF, the first stays so. */
	Dwarf *dwarf;
	GArray *units;
};

/* @fd stays the caller's. */
struct source_lines *source_lines_open(int fd);
void source_lines_close(struct source_lines *lines);
/* Inflates the DWARF and finds its compilation units, unless that has been done. */
void source_lines_index(struct source_lines *lines);
/* Writes a source line for each of the sorted @offsets. *@scopes counts the journal's scopes. */
void source_lines_write(struct source_lines *lines, const GArray *offsets,
			struct journal_source_line head, u32 *scopes,
			struct journal_writer *journal);

#endif
