// SPDX-License-Identifier: MIT

#include <errno.h>
#include <linux/jitprof.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "protocol/notes.h"
#include "protocol/tree.h"

static bool starts_file(const struct code *code, size_t i)
{
	return !i || strcmp(code->lines[i].file, code->lines[i - 1].file) != 0;
}

static size_t lines_size(const struct code *code)
{
	size_t size = sizeof(struct jitprof_lines_note);

	if (!code->nr_lines)
		return 0;
	for (size_t i = 0; i < code->nr_lines; i++) {
		size += sizeof(struct jitprof_line_entry);
		if (starts_file(code, i))
			size += strlen(code->lines[i].file) + 1;
	}
	return size;
}

static size_t unwind_size(const struct code *code)
{
	if (!code->unwind.size)
		return 0;
	return sizeof(struct jitprof_unwind_note) + code->unwind.size;
}

static size_t traits_size(const struct code *code)
{
	if (!code->flags && !code->tier)
		return 0;
	return sizeof(struct jitprof_traits_note) + strlen(code->tier ?: "") +
	       1;
}

static size_t columns_size(const struct code *code)
{
	if (!code->columns || !code->tree || !code->tree->nr_frames)
		return 0;
	return sizeof(struct jitprof_columns_note) +
	       code->tree->nr_frames * sizeof(*code->columns);
}

size_t notes_size(const struct code *code)
{
	return ALIGN8(lines_size(code)) + ALIGN8(unwind_size(code)) +
	       ALIGN8(tree_note_size(code->tree)) + ALIGN8(columns_size(code)) +
	       ALIGN8(traits_size(code)) +
	       code->twin.exists * sizeof(struct jitprof_jitdump_note);
}

static size_t write_lines(const struct code *code,
			  struct jitprof_lines_note *note)
{
	char *end = (char *)&note->entries[code->nr_lines];
	u32 file = 0;

	for (size_t i = 0; i < code->nr_lines; i++) {
		const struct jitprof_line *line = &code->lines[i];

		if (starts_file(code, i)) {
			file = end - (char *)note;
			end = stpcpy(end, line->file) + 1;
		}
		note->entries[i] =
			(struct jitprof_line_entry){ line->offset, line->line,
						     line->column, file };
	}
	note->count = code->nr_lines;
	note->note.type = JITPROF_NOTE_LINES;
	note->note.size = end - (char *)note;
	return ALIGN8(note->note.size);
}

static size_t write_unwind(const struct code *code,
			   struct jitprof_unwind_note *note)
{
	note->note.type = JITPROF_NOTE_UNWIND;
	note->note.size = unwind_size(code);
	note->eh_frame_hdr_size = code->unwind.eh_frame_hdr_size;
	note->mapped_size = code->unwind.mapped_size;
	memcpy(note->data, code->unwind.data, code->unwind.size);
	return ALIGN8(note->note.size);
}

static size_t write_columns(const struct code *code,
			    struct jitprof_columns_note *note)
{
	note->note.type = JITPROF_NOTE_COLUMNS;
	note->note.size = columns_size(code);
	memcpy(note->columns, code->columns, note->note.size - sizeof(*note));
	return ALIGN8(note->note.size);
}

static size_t write_traits(const struct code *code,
			   struct jitprof_traits_note *note)
{
	note->note.type = JITPROF_NOTE_TRAITS;
	note->note.size = traits_size(code);
	note->flags = code->flags;
	stpcpy(note->tier, code->tier ?: "");
	return ALIGN8(note->note.size);
}

/* @notes is notes_size() zeroed bytes, 8-aligned. */
void notes_write(const struct code *code, void *notes)
{
	struct jitprof_jitdump_note twin = {
		{ JITPROF_NOTE_JITDUMP, sizeof(twin) },
		code->twin.time,
		code->twin.index,
	};
	u8 *next = notes;

	if (code->nr_lines)
		next += write_lines(code, (void *)next);
	if (code->unwind.size)
		next += write_unwind(code, (void *)next);
	if (code->tree)
		next += ALIGN8(tree_note_write(code->tree, (void *)next));
	if (columns_size(code))
		next += write_columns(code, (void *)next);
	if (traits_size(code))
		next += write_traits(code, (void *)next);
	if (code->twin.exists)
		memcpy(next, &twin, sizeof(twin));
}

static int read_lines(struct code *code, const struct jitprof_lines_note *note)
{
	const char *base = (const char *)note;
	u32 size = note->note.size;
	struct jitprof_line *lines;

	/* A NUL at the very end terminates every name. */
	if (size < sizeof(*note) || !note->count || base[size - 1] ||
	    note->count > (size - sizeof(*note)) / sizeof(note->entries[0]))
		return 0;

	lines = calloc(note->count, sizeof(*lines));
	if (!lines)
		return -ENOMEM;
	for (u32 i = 0; i < note->count; i++) {
		const struct jitprof_line_entry *entry = &note->entries[i];

		if (entry->file >= size || entry->offset > code->size ||
		    (i && entry->offset < entry[-1].offset)) {
			free(lines);
			return 0;
		}
		lines[i] = (struct jitprof_line){ entry->offset, entry->line,
						  entry->column,
						  base + entry->file };
	}
	code->lines = lines;
	code->nr_lines = note->count;
	return 0;
}

static void read_unwind(struct code *code,
			const struct jitprof_unwind_note *note)
{
	if (note->note.size < sizeof(*note) ||
	    note->eh_frame_hdr_size > note->note.size - sizeof(*note))
		return;

	code->unwind = (struct code_unwind){
		.data = note->data,
		.size = note->note.size - sizeof(*note),
		.eh_frame_hdr_size = note->eh_frame_hdr_size,
		.mapped_size = note->mapped_size,
	};
}

static void read_columns(struct code *code,
			 const struct jitprof_columns_note *note)
{
	if (code->tree && (note->note.size - sizeof(*note)) / sizeof(u32) ==
				  code->tree->nr_frames)
		code->columns = note->columns;
}

static void read_traits(struct code *code,
			const struct jitprof_traits_note *note)
{
	if (note->note.size <= sizeof(*note) ||
	    ((const char *)note)[note->note.size - 1])
		return;
	code->flags = note->flags;
	code->tier = *note->tier ? note->tier : NULL;
}

static void read_twin(struct code *code,
		      const struct jitprof_jitdump_note *note)
{
	if (note->note.size >= sizeof(*note))
		code->twin =
			(struct code_twin){ true, note->time, note->index };
}

/*
 * Adds the 8-aligned @notes to @code, and ignores malformed notes. @code then points into
 * @notes. The caller frees @code->lines and @code->tree.
 */
int notes_read(struct code *code, const void *notes, size_t size)
{
	struct cursor cursor = { notes, size };
	const struct jitprof_note *note;
	int ret = 0;

	while (!ret && (note = cursor_take(&cursor, sizeof(*note)))) {
		if (note->size < sizeof(*note) ||
		    !cursor_take(&cursor, note->size - sizeof(*note)))
			break;
		if (note->type == JITPROF_NOTE_LINES && !code->lines)
			ret = read_lines(code, (const void *)note);
		else if (note->type == JITPROF_NOTE_TREE && !code->tree)
			ret = tree_note_read(code, (const void *)note);
		else if (note->type == JITPROF_NOTE_COLUMNS)
			read_columns(code, (const void *)note);
		else if (note->type == JITPROF_NOTE_TRAITS)
			read_traits(code, (const void *)note);
		else if (note->type == JITPROF_NOTE_UNWIND)
			read_unwind(code, (const void *)note);
		else if (note->type == JITPROF_NOTE_JITDUMP)
			read_twin(code, (const void *)note);
		if (!cursor_take(&cursor, ALIGN8(note->size) - note->size))
			break;
	}
	return ret;
}
