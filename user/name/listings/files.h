/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LISTINGS_FILES_H
#define JITPROF_NAME_LISTINGS_FILES_H

#include "name/frames/native.h"
#include "profile/address-map.h"
#include "symbols/source-lines.h"

/*
 * A recording has none of a native file's code, so that is read from the file that is here now, if it is the
 * one that ran.
 */
struct listed_file {
	const char *why_unusable; /* or NULL */
	int fd;
	struct source_lines *lines;
	struct symtab *symbols;
	struct journal_mmap *mapping; /* only its path and its image matter */

	/* The frames of all its instructions that have been listed */
	struct profile *profile;
	struct natives *natives;
	GPtrArray *records; /* of GBytes, which @natives points into */
	u32 nr_scopes;
};

/* @wall_time is when the recording began. */
struct listed_file *listed_file_open(const struct region *region,
				     u64 wall_time);
void listed_file_close(struct listed_file *file);

/* Returns the symbol's bytes, to be freed with g_free(); or NULL. */
u8 *listed_file_read(const struct listed_file *file,
		     const struct symbol *symbol);
/* Reads the lines of the sorted @offsets, for listed_file_frames(). */
void listed_file_read_lines(struct listed_file *file, const GArray *offsets);
/* The frame is NULL if no function is at @offset. */
struct inlined listed_file_frames(struct listed_file *file, u64 offset);

#endif
