// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "journal/record.h"
#include "symbols/dwarf-frames.h"
#include "symbols/go-binary.h"
#include "symbols/source-lines.h"

struct source_lines *source_lines_open(int fd)
{
	struct source_lines *lines = g_new0(struct source_lines, 1);

	binary_open(&lines->binary, fd);
	return lines;
}

void source_lines_close(struct source_lines *lines)
{
	g_clear_pointer(&lines->go, go_binary_close);
	g_clear_pointer(&lines->dwarf, dwarf_frames_close);
	binary_close(&lines->binary);
	g_free(lines);
}

void source_lines_index(struct source_lines *lines)
{
	lines->dwarf = lines->dwarf ?: dwarf_frames_open(&lines->binary);
}

/* Go's table comes first, as its DWARF lacks the files of inlined functions. */
static u32 find_frames(struct source_lines *lines, u64 offset,
		       const struct symbol *symbol, struct source_frame *ret)
{
	const struct binary *binary = &lines->binary;
	u64 address = binary_address(binary, offset);
	u32 count;

	lines->go = lines->go ?: go_binary_open(binary);
	count = go_binary_frames_at(lines->go, address, ret);
	if (count)
		return count;
	source_lines_index(lines);
	return dwarf_frames_at(lines->dwarf, address,
			       symbol ? binary_address(binary, symbol->start) :
					0,
			       ret);
}

/* Returns the id of @frame's scope, which is inlined into the scope @caller at @line. */
static u32 write_scope(const struct line_output *output,
		       const struct source_frame *frame, u32 caller, u32 line)
{
	struct journal_scope scope = {
		RECORD_HEAD(scope, JOURNAL_SCOPE, output->time),
		GPOINTER_TO_UINT(g_hash_table_lookup(output->scope_ids,
						     hash_key(frame->key))),
		caller,
		line,
	};
	g_autofree char *text = NULL;

	if (scope.id)
		return scope.id;
	scope.id = ++*output->scopes;
	text = g_strconcat(frame->name, "\n", frame->file, NULL);
	journal_append_text(output->journal, &scope, sizeof(scope), text);
	g_hash_table_insert(output->scope_ids, hash_key(frame->key),
			    GUINT_TO_POINTER(scope.id));
	return scope.id;
}

void source_lines_write(struct source_lines *lines,
			const struct line_output *output, u64 offset,
			const struct symbol *symbol)
{
	struct source_frame frames[SOURCE_FRAMES_MAX];
	u32 count = find_frames(lines, offset, symbol, frames);
	struct journal_source_line record = {
		RECORD_HEAD(record, JOURNAL_SOURCE_LINE, output->time),
		output->image, .offset = offset
	};

	for (u32 i = 0; i < count; i++) {
		record.scope = write_scope(output, &frames[i], record.scope,
					   record.line);
		record.line = frames[i].line;
	}
	if (count)
		journal_append(output->journal, &record.record);
}

char *source_lines_problem(const struct source_lines *lines, const char *path)
{
	g_autofree char *problem =
		lines->dwarf ? dwarf_frames_problem(lines->dwarf) : NULL;

	return problem ? g_strconcat(path, " ", problem, NULL) : NULL;
}
