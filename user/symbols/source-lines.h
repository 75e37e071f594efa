/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SOURCE_LINES_H
#define JITPROF_SYMBOLS_SOURCE_LINES_H

#include "journal/writer.h"
#include "symbols/binary.h"

/* Where in the source a file's code is, and what was inlined there, from DWARF. */

/* Journals each offset in the set @offsets. @scopes counts those of the journal. */
void source_lines_write(struct binary *binary, GHashTable *offsets,
			struct journal_source_line head, u32 *scopes,
			struct journal_writer *journal);

#endif
