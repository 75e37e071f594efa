/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_LATE_NAMES_H
#define JITPROF_NAME_FRAMES_LATE_NAMES_H

#include "journal/format.h"
#include "symbols/symtab.h"

/*
 * Finds the native names and lines that a recording lacks, in the files that have its images' build ids on
 * this machine or on a debuginfod server. A file is looked for when one of its addresses is first asked
 * about. The journal itself does not change.
 */
struct late_names;

struct late_names *late_names_create(void);
void late_names_destroy(struct late_names *all);

/* Apply all of a journal's records first. They must outlive @all. */
void late_names_apply(struct late_names *all,
		      const struct jitprof_record *record);

/* Returns the named function at @offset, or NULL. */
const struct symbol *late_names_symbol(struct late_names *all, u32 image,
				       u64 offset);
/*
 * Returns the records that the journal would have for the line at @offset, or NULL. They last as long
 * as @all. The journal has @scopes scopes so far, and @symbol is the function at @offset, or NULL.
 */
GBytes *late_names_line(struct late_names *all, u32 image, u64 offset,
			const struct symbol *symbol, u32 scopes);

#endif
