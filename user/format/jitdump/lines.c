// SPDX-License-Identifier: MIT

#include <errno.h>
#include <limits.h>
#include <linux/jitprof.h>
#include <stdlib.h>

#include "format/jitdump/lines.h"
#include "format/jitdump/quirks.h"

#define PROLOGUE_MAX 0x100

bool jitdump_entries_begin(struct jitdump_entries *entries,
			   const struct jitdump_record *record,
			   const struct jitdump_header *header)
{
	*entries = (struct jitdump_entries){
		.record = *record,
		.suspect = jitdump_may_garble_names(header),
	};
	return jitdump_take(&entries->record, &entries->debug);
}

static bool entry_begins_at(const struct jitdump_entries *entries, size_t skip)
{
	struct jitdump_record rest = entries->record;
	struct jitdump_debug_entry entry;

	return cursor_take(&rest.body, skip) && jitdump_take(&rest, &entry) &&
	       entry.addr - entries->debug.addr <= JITPROF_CODE_MAX;
}

/*
 * Node can write a file's name after freeing it: the length is right, but the bytes are garbage
 * and may hold NULs. So a name ends at the first NUL that is followed by a plausible entry, and
 * the last name ends where the padding begins.
 */
static size_t true_length(struct jitdump_entries *entries, size_t first_nul)
{
	const struct cursor *rest = &entries->record.body;
	size_t end = first_nul;

	if (entries->taken == entries->debug.count) {
		if (rest->left > PATH_MAX + 8)
			return end;
		for (size_t i = end; entries->suspect && i + 1 < rest->left;
		     i++)
			end = rest->pos[i] && !rest->pos[i + 1] ? i + 1 : end;
		return end;
	}

	for (; !entries->astray && end < rest->left &&
	       end <= first_nul + PATH_MAX;
	     end++) {
		if (!rest->pos[end] && entry_begins_at(entries, end + 1))
			return end;
	}
	entries->astray = true;
	return first_nul;
}

/* The fast path: most entries repeat the previous entry's file name, even a garbled name. */
static bool take_repeat(struct jitdump_entries *entries)
{
	struct cursor *body = &entries->record.body;
	size_t head = sizeof(entries->entry), size = entries->file_size + 1;
	u64 next;

	if (!entries->taken || entries->astray ||
	    entries->taken + 1 >= entries->debug.count ||
	    body->left < head + size + head)
		return false;
	/* An entry begins with its address. */
	memcpy(&next, body->pos + head + size, sizeof(next));
	if (entries->record.swapped)
		next = __builtin_bswap64(next);
	if (next - entries->debug.addr > JITPROF_CODE_MAX ||
	    memcmp(body->pos + head, entries->file, size) != 0)
		return false;

	jitdump_take(&entries->record, &entries->entry);
	entries->file = cursor_take(body, size);
	entries->taken++;
	entries->repeats = true;
	return true;
}

static bool take_entry(struct jitdump_entries *entries)
{
	struct jitdump_record rest = entries->record;
	bool garbled = false;
	size_t length;

	if (entries->taken == entries->debug.count ||
	    !jitdump_take(&rest, &entries->entry))
		return false;
	length = strnlen((const char *)rest.body.pos, rest.body.left);
	if (length == rest.body.left)
		return false;

	entries->taken++;
	entries->record = rest;
	entries->file_size = true_length(entries, length);
	entries->file =
		cursor_take(&entries->record.body, entries->file_size + 1);

	entries->repeats = false;
	for (size_t i = 0; !garbled && i < entries->file_size; i++)
		garbled = (u8)entries->file[i] < ' ';
	entries->garbled = garbled;
	entries->suspect |= garbled;
	return true;
}

/* False after the last entry, or where the record ends too soon. */
bool jitdump_entries_next(struct jitdump_entries *entries)
{
	return take_repeat(entries) || take_entry(entries);
}

/* Finds a path of @length bytes in "TAG:name PATH:LINE[:COLUMN]", or gives NULL. */
const char *jitdump_script_in_name(const struct code *code, size_t length)
{
	const char *end = code->name + code->name_size;

	for (int numbers = 0; numbers < 2; numbers++) {
		const char *digits = end;

		while (digits > code->name && digits[-1] >= '0' &&
		       digits[-1] <= '9')
			digits--;
		if (digits == end || digits == code->name || digits[-1] != ':')
			break;
		end = digits - 1;
	}
	if ((size_t)(end - code->name) <= length || *(end - length - 1) != ' ')
		return NULL;
	return end - length;
}

/*
 * Returns the amount by which the line addresses of @load are too high. Only LLVM leaves a
 * load's vma at 0, though not every LLVM does; see repair/line-bias.h.
 */
u64 jitdump_line_bias(const struct jitdump_header *header,
		      const struct jitdump_load *load)
{
	return jitdump_biases_lines(header) || !load->vma ? JITDUMP_LINE_BIAS :
							    0;
}

/*
 * Returns the entry's file name. A garbled name is recovered from the name of @code, and is
 * copied to @room.
 */
static const char *file_of(const struct jitdump_entries *entries,
			   const struct code *code, const char *previous,
			   char *room)
{
	const char *script;

	if (!entries->garbled)
		return strcmp(entries->file, JITDUMP_SAME_FILE) ?
			       entries->file :
			       previous;
	script = jitdump_script_in_name(code, entries->file_size);
	if (!script || (*room && strlen(room) != entries->file_size))
		return "";
	return memcpy(room, script, entries->file_size);
}

static bool fill(struct jitdump_entries entries, const struct code *code,
		 u64 bias, struct jitprof_line *lines)
{
	char *room = (char *)&lines[entries.debug.count];

	for (size_t i = 0; i < entries.debug.count; i++) {
		u64 offset;

		if (!jitdump_entries_next(&entries))
			return false;
		offset = entries.entry.addr - bias - code->addr;
		/* Erlang begins a function's table in the entry code before it. */
		if (!bias && !i && (s64)offset < 0 && -offset < PROLOGUE_MAX)
			offset = 0;
		if (offset > code->size || (i && offset < lines[i - 1].offset))
			return false;

		lines[i] = (struct jitprof_line){
			offset,
			entries.entry.line,
			entries.entry.column,
			i && entries.repeats ?
				lines[i - 1].file :
				file_of(&entries, code,
					i ? lines[i - 1].file : "", room),
		};
	}
	return true;
}

/*
 * Gives @code the lines of a debug record, unless the lines do not fit the code. The caller
 * frees the lines. A file name that cannot be recovered is empty.
 */
int jitdump_read_lines(const struct jitdump_record *record,
		       const struct jitdump_header *header, u64 bias,
		       struct code *code)
{
	struct jitdump_entries entries;
	struct jitprof_line *lines;
	u64 count;

	if (!jitdump_entries_begin(&entries, record, header))
		return 0;
	count = entries.debug.count;
	if (!count || count > record->body.left / sizeof(entries.entry))
		return 0;

	lines = calloc(1, count * sizeof(*lines) + code->name_size + 1);
	if (!lines)
		return -ENOMEM;

	if (fill(entries, code, bias, lines) ||
	    (bias && fill(entries, code, 0, lines))) {
		code->lines = lines;
		code->nr_lines = count;
	} else {
		free(lines);
	}
	return 0;
}
