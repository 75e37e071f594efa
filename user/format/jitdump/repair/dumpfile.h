/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_DUMPFILE_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_DUMPFILE_H

#include <glib.h>

#include "format/jitdump/lines.h"
#include "format/jitdump/repair/findings.h"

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
	bool has_debug : 1; /* these three are a load's */
	bool has_unwind : 1;
	bool biases_lines : 1;
	bool lacks_contents : 1; /* a load its code, or a debug record some entries */
	bool has_garbled_name : 1; /* these three are a debug record's */
	bool has_short_name : 1;
	bool starts_at_bias : 1; /* its first entry is JITDUMP_LINE_BIAS into the code */
	u64 addr; /* of a load or a debug record */
};

struct dumpfile {
	struct cursor bytes;
	bool sheds; /* see dumpfile_shed() */
	u64 unshed;
	struct jitdump_header header; /* mended, but for its time */
	struct item *items; /* in the file's order */
	u32 count;
	u32 last_load;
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

/* For a pass that reads the start of each record, and is at item @number. */
static inline void dumpfile_look_ahead(const struct dumpfile *file, u32 number)
{
	const struct item *item =
		&file->items[MIN(number + 24, file->count - 1)];

	if (item->type == JITDUMP_LOAD)
		__builtin_prefetch(file->bytes.pos + item->offset + 32);
}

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
