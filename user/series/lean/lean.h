/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_LEAN_LEAN_H
#define JITPROF_SERIES_LEAN_LEAN_H

#include "name/recording.h"

/*
 * A lean journal has saved code in place of the runtimes' announcements: all of the code that names
 * a sample, the outline of some more, and nothing of the rest. It names every sample as the whole
 * journal did. It has its prologue's records inside, so that one rename replaces both files.
 */

/*
 * Replaces the journal in @dir, from which @recording was named with NAMING_LIST_ADDRESSES. After a
 * failure, the directory is as it was. Otherwise *@dropped is how many pieces of code were left out.
 */
int lean_replace_journal(const struct recording *recording,
			 const struct folder *dir, size_t *dropped);

bool journal_is_lean(const struct journal *journal);
/* Returns the counts of @recording's announcements. Free the record with g_free(). */
struct journal_lean *lean_save_counts(const struct recording *recording);

#endif
