// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "format/go/table.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The words that follow the header's first 8 bytes. All but the first three are offsets in the table. */
enum {
	WORD_FUNCTION_COUNT,
	WORD_FILE_COUNT,
	WORD_TEXT,
	WORD_NAMES,
	WORD_UNITS,
	WORD_FILES,
	WORD_VALUES,
	WORD_FUNCTIONS,
	WORDS
};

/* Where a function has its inlined calls, among its sequences and among its data */
#define SEQUENCE_OF_CALLS 2
#define DATA_OF_CALLS 3

struct header {
	u32 magic;
	u16 zero;
	u8 quantum;
	u8 word_size;
};

/* The functions begin with an array of these, and then the offset at which the last function ends. */
struct index_entry {
	u32 start;
	u32 record;
};

/* A record is this, a start line, a struct record_end, and the offsets of sequences and of data. */
struct record {
	u32 start;
	u32 name;
	u32 unused[2];
	u32 sequences[GO_INLINED_CALL];
	u32 nr_sequences;
	u32 first_file;
};

struct record_end {
	u8 kind;
	u8 flags;
	u8 unused;
	u8 nr_data;
};

static bool read_header(struct cursor bytes, struct header *header, u64 *words)
{
	if (!cursor_read(&bytes, header, sizeof(*header)) ||
	    (header->magic != MAGIC_1_18 && header->magic != MAGIC_1_20) ||
	    header->zero || !header->quantum ||
	    (header->word_size != 4 && header->word_size != 8))
		return false;
	for (int i = 0; i < WORDS; i++) {
		words[i] = 0;
		if (!cursor_read(&bytes, &words[i], header->word_size))
			return false;
	}
	return true;
}

u64 go_table_names_offset(struct cursor bytes)
{
	struct header header;
	u64 words[WORDS];

	return read_header(bytes, &header, words) ? words[WORD_NAMES] : 0;
}

/* The result is empty if @offset is out of range. */
static struct cursor rest_from(struct cursor bytes, u64 offset)
{
	if (!cursor_take(&bytes, offset))
		bytes.left = 0;
	return bytes;
}

struct go_table go_table_of(struct cursor bytes, u64 text)
{
	struct go_table table = { text };
	struct header header;
	u64 words[WORDS];

	if (!read_header(bytes, &header, words))
		return table;
	table.quantum = header.quantum;
	table.has_start_lines = header.magic == MAGIC_1_20;
	table.names = rest_from(bytes, words[WORD_NAMES]);
	table.units = rest_from(bytes, words[WORD_UNITS]);
	table.files = rest_from(bytes, words[WORD_FILES]);
	table.values = rest_from(bytes, words[WORD_VALUES]);
	table.functions = rest_from(bytes, words[WORD_FUNCTIONS]);
	if (words[WORD_FUNCTION_COUNT] <
	    table.functions.left / sizeof(struct index_entry))
		table.count = words[WORD_FUNCTION_COUNT];
	return table;
}

static u32 number_at(struct cursor bytes, u64 index, u32 otherwise)
{
	bytes = rest_from(bytes, index * sizeof(u32));
	cursor_read(&bytes, &otherwise, sizeof(otherwise));
	return otherwise;
}

/* Returns NULL unless a text begins at @offset. The first text is at 0, and each other follows a NUL. */
static const char *text_at(struct cursor texts, u32 offset)
{
	texts = rest_from(texts, offset);
	return texts.left && (!offset || !texts.pos[-1]) ?
		       cursor_string(&texts) :
		       NULL;
}

static u64 start_of(const struct go_table *table, u64 nth)
{
	return table->text + number_at(table->functions, 2 * nth, 0);
}

u64 go_table_code_size(const struct go_table *table)
{
	return table->count ? start_of(table, table->count) - table->text : 0;
}

bool go_table_nth(const struct go_table *table, u32 nth,
		  struct go_function *ret)
{
	struct record_end end;
	struct record record;
	struct cursor rest;

	if (nth >= table->count)
		return false;
	rest = rest_from(table->functions,
			 number_at(table->functions, 2ULL * nth + 1, 0));
	if (!cursor_read(&rest, &record, sizeof(record)) ||
	    !cursor_take(&rest, table->has_start_lines ? sizeof(u32) : 0) ||
	    !cursor_read(&rest, &end, sizeof(end)))
		return false;

	*ret = (struct go_function){
		.start = start_of(table, nth),
		.end = start_of(table, nth + 1ULL),
		.name = text_at(table->names, record.name),
		.flags = end.flags,
		.first_file = record.first_file,
		.calls = GO_NO_CALLS,
	};
	memcpy(ret->sequences, record.sequences, sizeof(record.sequences));
	if (record.nr_sequences > SEQUENCE_OF_CALLS)
		ret->sequences[GO_INLINED_CALL] =
			number_at(rest, SEQUENCE_OF_CALLS, 0);
	if (end.nr_data > DATA_OF_CALLS)
		ret->calls = number_at(rest,
				       (u64)record.nr_sequences + DATA_OF_CALLS,
				       GO_NO_CALLS);
	return ret->name && ret->start < ret->end &&
	       table->text + record.start == ret->start;
}

bool go_table_find(const struct go_table *table, u64 address,
		   struct go_function *ret)
{
	size_t count =
		COUNT_UP_TO(table->count, i, start_of(table, i), address);

	return count && go_table_nth(table, count - 1, ret) &&
	       address >= ret->start && address < ret->end;
}

static bool take_varint(struct cursor *bytes, u32 *ret)
{
	u8 byte;

	*ret = 0;
	for (int shift = 0; shift < 32 && cursor_read(bytes, &byte, 1);
	     shift += 7) {
		*ret |= (u32)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/*
 * A sequence has pairs: a change of the value, with its sign in the lowest bit, and for how many
 * instructions the value holds. A change of 0 ends the sequence, unless it is the first.
 */
s32 go_table_value(const struct go_table *table,
		   const struct go_function *function, enum go_value which,
		   u64 address)
{
	struct cursor rest =
		rest_from(table->values, function->sequences[which]);
	u64 end = function->start;
	u32 value = UINT32_MAX, change, length;

	while (function->sequences[which] && take_varint(&rest, &change) &&
	       (change || end == function->start) &&
	       take_varint(&rest, &length) && length) {
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += (u64)length * table->quantum;
		if (address < end)
			return (s32)value;
	}
	return -1;
}

const char *go_table_file(const struct go_table *table,
			  const struct go_function *function, u64 address)
{
	s32 file = go_table_value(table, function, GO_FILE, address);

	if (file < 0)
		return "";
	return text_at(table->files, number_at(table->units, (u64)function->first_file + file, UINT32_MAX)) ?:
		       "";
}

size_t go_table_call_size(const struct go_table *table)
{
	return table->has_start_lines ? 16 : GO_CALL_SIZE_MAX;
}

/* The name and the site are side by side: the second and third number, or before Go 1.20 the last two. */
bool go_table_call(const struct go_table *table,
		   const struct go_function *function, const u8 *bytes,
		   struct go_inlined_call *ret)
{
	struct cursor call = { bytes, go_table_call_size(table) };
	u32 first = table->has_start_lines ? 1 : 3;

	ret->name = text_at(table->names, number_at(call, first, 0));
	ret->site = function->start + number_at(call, first + 1, 0);
	return ret->name && *ret->name && ret->site < function->end;
}
