/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PPROF_TABLES_H
#define JITPROF_INPUT_PPROF_TABLES_H

/*
 * Indexes the parts of a pprof file that its samples refer to, which may come in any order, and
 * names the frames of its locations.
 */

#include "format/pprof/fields.h"
#include "format/protobuf/decode.h"
#include "input/builder.h"

struct pprof_tables {
	struct builder *builder;
	struct cursor file;
	u64 numbers[PPROF_FIELDS]; /* the outermost fields that are numbers */
	const char *fault; /* the first thing that was found wrong, or NULL */

	GPtrArray *strings;
	GStringChunk *texts;
	/* These three are by id. */
	GHashTable *mappings; /* the path of each one's file */
	GHashTable *functions;
	GHashTable *locations; /* a GPtrArray of frames, innermost first */
	GHashTable *files; /* the first source file of each function's name */
};

/* Check @tables->fault afterwards, and call pprof_tables_exit() in either case. */
void pprof_tables_init(struct pprof_tables *tables, struct builder *builder);
void pprof_tables_exit(struct pprof_tables *tables);

/* Notes @fault unless @is_sound. @fault continues "it has ". */
void pprof_require(struct pprof_tables *tables, bool is_sound,
		   const char *fault);
/* Returns "" for an index that is out of range, which is a fault. Equal strings have one address. */
const char *pprof_string(struct pprof_tables *tables, u64 index);
/* Pushes the frames of the location @id onto the builder's stack. */
void pprof_push_location(struct pprof_tables *tables, u64 id);

#endif
