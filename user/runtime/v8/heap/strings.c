// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/text.h"
#include "runtime/v8/heap/strings.h"

#define TEXT_MAX 1024
#define SOURCE_MAX (1U << 27)
#define LINES_MAX (1U << 22)
#define PIECES_MAX (1U << 16)
#define CHUNK 16384

/* The bits of a string's type */
#define REPRESENTATION 7
#define IS_ONE_BYTE 8
#define IS_UNCACHED 16

enum representation {
	SEQUENTIAL = 0,
	CONS = 1,
	EXTERNAL = 2,
	SLICED = 3,
	THIN = 5,
};

struct header {
	u64 map;
	u32 hash;
	u32 length;
};

/* A part of a string that is still to be read. */
struct piece {
	u64 string;
	u32 from;
	u32 length;
};

struct reading {
	struct v8_heap *heap;
	/* Takes the next characters, in UTF-16. */
	void (*take)(struct reading *reading, const u16 *units, u32 count);
	GArray *result;
	GArray *pieces; /* a stack */
	u32 position;
	u16 last;
	struct v8_text_sum *sum; /* or NULL */
};

static bool read_header(struct v8_heap *heap, u64 string, struct header *ret)
{
	return v8_is_pointer(string) &&
	       v8_read(heap, string - 1, ret, sizeof(*ret));
}

static bool read_characters(struct reading *reading, u64 data,
			    struct piece piece, bool is_one_byte)
{
	size_t width = is_one_byte ? 1 : 2;
	u16 units[CHUNK];
	u8 bytes[CHUNK];

	for (u32 done = 0, count; done < piece.length; done += count) {
		count = MIN(piece.length - done, CHUNK);
		if (!v8_read(reading->heap,
			     data + ((u64)piece.from + done) * width,
			     is_one_byte ? bytes : (void *)units,
			     count * width))
			return false;
		for (u32 i = 0; is_one_byte && i < count; i++)
			units[i] = bytes[i];
		reading->take(reading, units, count);
	}
	return true;
}

static void push(struct reading *reading, u64 string, u32 from, u32 length)
{
	struct piece piece = { string, from, length };

	if (length)
		g_array_append_val(reading->pieces, piece);
}

static bool split(struct reading *reading, struct piece piece, const u64 *parts)
{
	struct header first;
	u32 skipped, taken;

	if (!read_header(reading->heap, parts[0], &first))
		return false;
	skipped = MIN(piece.from, first.length);
	taken = MIN(first.length - skipped, piece.length);
	push(reading, parts[1], piece.from - skipped, piece.length - taken);
	push(reading, parts[0], skipped, taken);
	return true;
}

static bool read_piece(struct reading *reading, struct piece piece)
{
	struct v8_heap *heap = reading->heap;
	u64 body = piece.string - 1 + sizeof(struct header), fields[2];
	struct header header;
	u32 type;

	if (!read_header(heap, piece.string, &header) ||
	    (u64)piece.from + piece.length > header.length)
		return false;
	type = v8_type_of_map(heap, header.map);
	if (type >= V8_FIRST_NONSTRING_TYPE)
		return false;
	if ((type & REPRESENTATION) == SEQUENTIAL)
		return read_characters(reading, body, piece,
				       type & IS_ONE_BYTE);
	if (!v8_read(heap, body, fields, sizeof(fields)))
		return false;

	switch (type & REPRESENTATION) {
	case CONS:
		return split(reading, piece, fields);
	case EXTERNAL:
		/* The pointer to the characters is in the string, or else in its C++ resource. */
		return (!(type & IS_UNCACHED) ||
			v8_read(heap, fields[0] + 8, &fields[1], 8)) &&
		       read_characters(reading, fields[1], piece,
				       type & IS_ONE_BYTE);
	case SLICED:
		push(reading, fields[0], piece.from + (u32)v8_smi(fields[1]),
		     piece.length);
		return true;
	case THIN:
		push(reading, fields[0], piece.from, piece.length);
		return true;
	}
	return false;
}

static GArray *read_once(struct reading reading, u64 string, u32 length,
			 size_t element_size)
{
	g_autoptr(GArray) pieces =
		g_array_new(FALSE, FALSE, sizeof(struct piece));
	g_autoptr(GArray) result = g_array_new(FALSE, FALSE, element_size);

	reading.pieces = pieces;
	reading.result = result;
	if (reading.sum)
		*reading.sum = (struct v8_text_sum){ 0 };
	push(&reading, string, 0, length);
	for (u32 i = 0; pieces->len; i++) {
		struct piece piece =
			g_array_index(pieces, struct piece, pieces->len - 1);

		g_array_set_size(pieces, pieces->len - 1);
		if (i == PIECES_MAX || !read_piece(&reading, piece))
			return NULL;
	}
	return g_steal_pointer(&result);
}

static GArray *read_twice(struct reading reading, u64 string, u32 length,
			  size_t element_size)
{
	g_autoptr(GArray) first =
		read_once(reading, string, length, element_size);
	struct v8_text_sum sum = reading.sum ? *reading.sum :
					       (struct v8_text_sum){ 0 };
	g_autoptr(GArray) second =
		first ? read_once(reading, string, length, element_size) : NULL;

	if (reading.sum && reading.sum->checksum != sum.checksum)
		return NULL;
	if (!second || first->len != second->len ||
	    (first->len &&
	     memcmp(first->data, second->data, first->len * element_size) != 0))
		return NULL;
	return g_steal_pointer(&first);
}

static void take_text(struct reading *reading, const u16 *units, u32 count)
{
	g_array_append_vals(reading->result, units, count);
}

/* A JavaScript string may hold NULs, and surrogates without a partner. */
static char *to_utf8(const u16 *units, u32 count)
{
	GString *text = g_string_new(NULL);

	for (u32 i = 0; i < count; i++) {
		gunichar c = units[i];

		if ((c & 0xfc00) == 0xd800 && i + 1 < count &&
		    (units[i + 1] & 0xfc00) == 0xdc00)
			c = 0x10000 + ((c & 0x3ff) << 10) +
			    (units[++i] & 0x3ff);
		g_string_append_unichar(text, c && g_unichar_validate(c) ?
						      c :
						      0xfffd);
	}
	return g_string_free(text, FALSE);
}

char *v8_text(struct v8_heap *heap, u64 string)
{
	g_autoptr(GArray) units = NULL;
	struct header header;
	u32 type;

	if (v8_is_smi(string))
		return g_strdup("");
	if (!read_header(heap, string, &header))
		return NULL;
	type = v8_type_of_map(heap, header.map);
	if (type >= V8_FIRST_NONSTRING_TYPE)
		return type == V8_UNREAD ? NULL : g_strdup("");

	units = read_twice((struct reading){ heap, take_text }, string,
			   MIN(header.length, TEXT_MAX), sizeof(u16));
	return units ? to_utf8((const u16 *)units->data, units->len) : NULL;
}

/* A line ends at LF, CR, U+2028 or U+2029. If LF follows CR, the line ends at the LF. */
static void take_line_ends(struct reading *reading, const u16 *units, u32 count)
{
	u32 skipped = !reading->position && *units == TEXT_BOM;
	struct v8_text_sum *sum = reading->sum;
	GArray *ends = reading->result;

	sum->length += count - skipped;
	sum->checksum = script_text_checksum(sum->checksum, units + skipped,
					     count - skipped);
	for (u32 i = 0; i < count; i++) {
		u32 position = reading->position + i;
		u16 unit = units[i];

		if (!text_unit_ends_line(unit) || ends->len > LINES_MAX)
			continue;
		if (unit == '\n' && (i ? units[i - 1] : reading->last) == '\r')
			g_array_index(ends, u32, ends->len - 1) = position;
		else
			g_array_append_val(ends, position);
	}
	reading->position += count;
	reading->last = units[count - 1];
}

GArray *v8_line_ends(struct v8_heap *heap, u64 string, struct v8_text_sum *sum)
{
	g_autoptr(GArray) ends = NULL;
	struct header header;

	if (!read_header(heap, string, &header) || header.length > SOURCE_MAX ||
	    v8_type_of_map(heap, header.map) >= V8_FIRST_NONSTRING_TYPE)
		return NULL;
	ends = read_twice((struct reading){ heap, take_line_ends, .sum = sum },
			  string, header.length, sizeof(u32));
	return ends && ends->len <= LINES_MAX ? g_steal_pointer(&ends) : NULL;
}
