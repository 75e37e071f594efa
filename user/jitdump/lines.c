// SPDX-License-Identifier: MIT
/* A jitdump's debug records, with what V8 gets wrong in them put right. */

#include <errno.h>
#include <stdlib.h>

#include "jitdump/read.h"

/* V8 adds this to addresses, for a bug that perf had before Linux 5.8. */
#define V8_ADDRESS_BIAS 0x40
/* V8 pads a record to a multiple of 8. */
#define V8_PADDING_MAX 7

static bool is_text(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if ((u8)name[i] < ' ' || (u8)name[i] > 0xf4)
			return false;
	}
	return true;
}

/* Fills @lines; a name takes @name_size bytes or, if that is 0, up to a NUL. */
static bool read_entries(struct cursor body, const struct code *code, u64 bias,
			 size_t name_size, struct jitprof_line *lines,
			 size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct jitdump_debug_entry entry;
		const char *file;
		u64 offset;

		if (!cursor_read(&body, &entry, sizeof(entry)))
			return false;
		file = name_size ? cursor_take(&body, name_size) :
				   cursor_string(&body);
		offset = entry.addr - bias - code->addr;
		if (!file || offset > code->size ||
		    (i && offset < lines[i - 1].offset))
			return false;

		if (!name_size && i && !strcmp(file, "\xff"))
			file = lines[i - 1].file;
		else if (name_size || !is_text(file, strlen(file)))
			file = "";
		lines[i] = (struct jitprof_line){ offset, entry.line,
						  entry.column, file };
	}
	return true;
}

/* Finds a path of @length bytes in "JS:*name PATH:LINE:COLUMN", or gives "". */
static const char *copy_script(const struct code *code, size_t length,
			       char *room)
{
	const char *end = code->name + code->name_size;

	for (int numbers = 0; numbers < 2 && end; numbers++)
		end = memrchr(code->name, ':', end - code->name);
	if (!end || (size_t)(end - code->name) <= length ||
	    *(end - length - 1) != ' ')
		return "";
	return memcpy(room, end - length, length);
}

/*
 * Node 20 can write a file's name after freeing it: the length is right, but
 * the bytes are garbage and may hold NULs. If all names are of one length, that
 * follows from the record's size, and the load's name has the path.
 */
static bool read_v8_entries(struct cursor body, const struct code *code,
			    struct jitprof_line *lines, size_t count)
{
	size_t fixed = sizeof(struct jitdump_debug_entry);

	if (read_entries(body, code, V8_ADDRESS_BIAS, 0, lines, count))
		return true;

	for (size_t stride = body.left / count;
	     stride > fixed && body.left - stride * count <= V8_PADDING_MAX;
	     stride--) {
		const char *script;

		if (!read_entries(body, code, V8_ADDRESS_BIAS, stride - fixed,
				  lines, count))
			continue;
		script = copy_script(code, stride - fixed - 1,
				     (char *)&lines[count]);
		for (size_t i = 0; i < count; i++)
			lines[i].file = script;
		return true;
	}
	return false;
}

/*
 * Gives @code the lines of a debug record, unless they make no sense for it.
 * The caller frees them. A file name that was lost is empty.
 */
int jitdump_read_lines(struct cursor body, const struct jitdump_header *header,
		       struct code *code)
{
	bool v8 = header->padding == JITDUMP_PADDING_V8;
	struct jitprof_line *lines;
	struct jitdump_debug debug;

	if (!cursor_read(&body, &debug, sizeof(debug)) || !debug.count ||
	    debug.count > body.left / sizeof(struct jitdump_debug_entry))
		return 0;

	/* With room for one name that has to be taken from the load's. */
	lines = calloc(1, debug.count * sizeof(*lines) + code->name_size + 1);
	if (!lines)
		return -ENOMEM;

	if ((v8 && read_v8_entries(body, code, lines, debug.count)) ||
	    read_entries(body, code, 0, 0, lines, debug.count)) {
		code->lines = lines;
		code->nr_lines = debug.count;
	} else {
		free(lines);
	}
	return 0;
}
