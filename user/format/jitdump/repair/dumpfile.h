/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_DUMPFILE_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_DUMPFILE_H

#include <glib.h>

#include "format/jitdump/lines.h"
#include "format/jitdump/repair/findings.h"

/*
 * An index of a whole jitdump, which may be damaged: an item for each record that can be
 * recovered, and the load that the record belongs to. The index points into the file's bytes,
 * and does not copy them.
 */

#define NO_LOAD UINT32_MAX

struct item {
	u64 offset;
	u64 time;
	u32 size; /* the true size, even if the record's prefix is wrong */
	u32 type;
	u32 load; /* the item number of the record's load, or NO_LOAD */
	bool has_debug : 1; /* these three are for loads */
	bool has_unwind : 1;
	bool biases_lines : 1;
	bool lacks_contents : 1; /* a load lacks its code, or a debug record some entries */
	bool has_garbled_name : 1; /* these three are for debug records */
	bool has_short_name : 1;
	bool starts_at_bias : 1; /* its first entry is JITDUMP_LINE_BIAS into the code */
	u64 addr; /* of a load or a debug record */
};

struct dumpfile {
	struct cursor bytes;
	bool sheds; /* see dumpfile_shed() */
	u64 unshed;
	struct jitdump_header header; /* corrected, except for its time */
	struct item *items; /* in the file's order */
	u32 count;
	u32 last_load;
	u64 torn_time; /* of the record in which the file ends, or 0 */
	u32 unpaired[JITDUMP_UNWIND + 1]; /* by type */
	struct findings findings;
};

int dumpfile_open(struct dumpfile *file, GBytes *bytes, const char *name);
int dumpfile_open_shedding(struct dumpfile *file, GBytes *bytes);
void dumpfile_shed(struct dumpfile *file, u64 bytes_read);
void dumpfile_close(struct dumpfile *file);

struct jitdump_load dumpfile_load(const struct dumpfile *file,
				  const struct item *item, struct code *code);
struct jitdump_move dumpfile_move(const struct dumpfile *file,
				  const struct item *item);

static inline struct jitdump_record dumpfile_record(const struct dumpfile *file,
						    const struct item *item)
{
	struct jitdump_record record = {
		.prefix = { item->type, item->size, item->time },
		.body = { file->bytes.pos + item->offset, item->size },
		.swapped = jitdump_is_swapped(&file->header),
	};

	cursor_take(&record.body, sizeof(record.prefix));
	return record;
}

/* Whether @item describes a load, and so must come directly before the load. */
static inline bool item_describes(const struct item *item)
{
	return item->type == JITDUMP_DEBUG || item->type == JITDUMP_UNWIND;
}

/* Whether perf stops reading at @item. */
static inline bool item_closes(const struct item *item)
{
	return item->type == JITDUMP_CLOSE ||
	       item->size == sizeof(struct jitdump_prefix);
}

#endif
