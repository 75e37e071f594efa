/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_CODE_LINES_H
#define JITPROF_NAME_LOADS_CODE_LINES_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"

/* Gives announced code the lines of its JOURNAL_CODE_LINES. The map must have all its code. */
void code_lines_add(struct codemap *map, const struct journal *journal);

/* Returns the code that such a record is about, or NULL. */
struct jit_code *code_lines_owner(struct codemap *map,
				  const struct journal_code_lines *record);

#endif
