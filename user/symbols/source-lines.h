/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SOURCE_LINES_H
#define JITPROF_SYMBOLS_SOURCE_LINES_H

#include "journal/writer.h"
#include "symbols/binary.h"
#include "symbols/symtab.h"

/*
 * Writes the source lines and the inlined functions of a file's instructions to a journal, from DWARF
 * or from Go's own table.
 */

struct source_lines {
	struct binary binary;
	/* Both are NULL until they are needed. */
	struct dwarf_frames *dwarf;
	struct go_binary *go;
};

/* Where the lines of one image go. */
struct line_output {
	struct journal_writer *journal;
	u32 image;
	u64 time;
	u32 *scopes; /* counts the journal's scopes */
	GHashTable *scope_ids; /* empty at first, and hashed directly */
};

/* @fd stays the caller's. */
struct source_lines *source_lines_open(int fd);
void source_lines_close(struct source_lines *lines);
/* Inflates the DWARF and finds its compilation units, unless that has been done. */
void source_lines_index(struct source_lines *lines);
/* Writes the line at @offset, if that is known. @symbol is the function there, or NULL. */
void source_lines_write(struct source_lines *lines,
			const struct line_output *output, u64 offset,
			const struct symbol *symbol);
/* Returns a sentence on why the binary at @path lacks lines so far, or NULL. Free it with g_free(). */
char *source_lines_problem(const struct source_lines *lines, const char *path);

#endif
