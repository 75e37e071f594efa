/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SOURCE_LINES_H
#define JITPROF_SYMBOLS_SOURCE_LINES_H

#include "journal/writer.h"
#include "symbols/binary.h"

/* Finds the source lines and the inlined functions of a file's instructions, from DWARF. */

/* Writes a source line for each of the sorted @offsets. *@scopes counts the journal's scopes. */
void source_lines_write(struct binary *binary, const GArray *offsets,
			struct journal_source_line head, u32 *scopes,
			struct journal_writer *journal);

#endif
