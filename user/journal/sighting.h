/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_SIGHTING_H
#define JITPROF_JOURNAL_SIGHTING_H

#include "base/code.h"
#include "journal/writer.h"

/*
 * A sighting describes code that a frame reader has read from a process's memory; see struct
 * journal_sighting. These functions convert between the record and a struct code.
 */

/*
 * @time is that of the sample that has led to the code. A frame reader writes a sighting again
 * for a new journal, and for a sample that is older than the sighting. @code may have no name.
 */
void sighting_write(struct journal_writer *journal, u32 pid, u64 time,
		    const struct code *code);
/* Returns the record that sighting_write() would write. Free it with g_free(). */
struct journal_sighting *sighting_create(u32 pid, u64 time,
					 const struct code *code);

/*
 * Returns false if the record has no description, or a malformed one. Otherwise @ret points into
 * the record, and the caller frees the lines and the tree.
 */
bool sighting_read(const struct journal_sighting *sighting, struct code *ret);

#endif /* JITPROF_JOURNAL_SIGHTING_H */
