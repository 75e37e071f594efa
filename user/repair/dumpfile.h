/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_REPAIR_DUMPFILE_H
#define JITPROF_REPAIR_DUMPFILE_H

#include <glib.h>

#include "jitdump/lines.h"
#include "repair/findings.h"

/*
 * All that can be saved of a jitdump, and which of its records belong together.
 * It points into the file's bytes, and takes memory only for each record.
 */

#define NO_LOAD UINT32_MAX

struct item {
	u64 offset;
	u64 time;
	u32 size; /* the true one */
	u32 type;
	u32 load; /* the number of the item that it belongs to, or NO_LOAD */
	bool has_debug; /* these two are a load's */
	bool has_unwind;
};

struct dumpfile {
	struct cursor bytes;
	struct jitdump_header header; /* mended, but for its time */
	struct item *items; /* in the file's order */
	u32 count;
	u32 last_load;
	struct findings findings;
};

int dumpfile_open(struct dumpfile *file, GBytes *bytes, const char *name);
void dumpfile_close(struct dumpfile *file);

struct jitdump_record dumpfile_record(const struct dumpfile *file,
				      const struct item *item);
struct jitdump_load dumpfile_load(const struct dumpfile *file,
				  const struct item *item, struct code *code);
struct jitdump_move dumpfile_move(const struct dumpfile *file,
				  const struct item *item);

/* Whether it describes a load, and has to stand just before it. */
static inline bool item_describes(const struct item *item)
{
	return item->type == JITDUMP_DEBUG || item->type == JITDUMP_UNWIND;
}

/* Whether perf reads no further. */
static inline bool item_closes(const struct item *item)
{
	return item->type == JITDUMP_CLOSE ||
	       item->size == sizeof(struct jitdump_prefix);
}

#endif
