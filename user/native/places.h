/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NATIVE_PLACES_H
#define JITPROF_NATIVE_PLACES_H

#include "journal/writer.h"
#include "native/binary.h"

/* Where in the source a file's code is, and what was inlined there, from DWARF. */

/* Journals each offset in the set @offsets. @scopes counts those of the journal. */
void places_keep(struct binary *binary, GHashTable *offsets,
		 struct journal_place head, u32 *scopes,
		 struct journal_writer *journal);

#endif
