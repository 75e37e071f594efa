// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/v8/heap/tables.h"
#include "base/bytes.h"

#define ENTRIES_MAX (1U << 18)
#define INLININGS_MAX 4096
#define WEAK_BIT 2ULL
/* The two prefixes that widen a bytecode's operands have the first opcodes. */
#define NR_PREFIXES 2
#define NR_OPERAND_SCALES 3

bool v8_take_unsigned(struct cursor *rest, u64 *ret)
{
	*ret = 0;
	for (u32 shift = 0; shift < 64; shift += 7) {
		const u8 *byte = cursor_take(rest, 1);

		if (!byte)
			return false;
		*ret |= (u64)(*byte & 0x7f) << shift;
		if (*byte < 0x80)
			return true;
	}
	return false;
}

/* The lowest bit says that the place is in C++. Both fields are stored plus one. */
static struct v8_place place_of(u64 bits)
{
	return (struct v8_place){
		bits & 1 ? -1 : (s32)(bits >> 1 & 0x3fffffff) - 1,
		(s32)(bits >> 31 & 0xffff) - 1,
	};
}

/*
 * An entry has the differences from the entry before. Flags are in the low bits of the offset's
 * difference, and a sign is in the low bit of the place's. The offset -1 is a function's entry.
 */
static GArray *decode_positions(const struct v8_version *version, GBytes *table)
{
	g_autoptr(GArray) all =
		g_array_new(FALSE, FALSE, sizeof(struct v8_position));
	struct cursor rest = cursor_of(table);
	u64 bits = 0, step, change;
	s64 offset = -1;

	while (rest.left) {
		struct v8_position entry;

		if (!v8_take_unsigned(&rest, &step) || step > INT32_MAX ||
		    !v8_take_unsigned(&rest, &change) ||
		    all->len == ENTRIES_MAX)
			return NULL;
		offset += (s64)(step >>
				(version->positions_have_two_flags ? 2 : 1));
		bits += change >> 1 ^ -(change & 1);
		if (offset > INT32_MAX)
			return NULL;
		entry = (struct v8_position){ MAX(offset, 0), place_of(bits) };
		g_array_append_val(all, entry);
	}
	return g_steal_pointer(&all);
}

GArray *v8_read_positions(struct v8_heap *heap, u64 object, u32 field)
{
	g_autoptr(GBytes) table = v8_bytes(heap, v8_field(heap, object, field));

	return table ? decode_positions(heap->layout->version, table) : NULL;
}

u64 v8_literal(const GArray *literals, u32 index)
{
	return index < literals->len ?
		       g_array_index(literals, u64, index) & ~WEAK_BIT :
		       V8_UNREAD;
}

GArray *v8_decode_inlinings(GBytes *table)
{
	g_autoptr(GArray) all =
		g_array_new(FALSE, FALSE, sizeof(struct v8_inlining));
	struct cursor rest = cursor_of(table);
	struct {
		u64 call;
		u32 literal;
		u32 padding;
	} entry;

	while (cursor_read(&rest, &entry, sizeof(entry))) {
		struct v8_inlining inlining = { place_of(entry.call),
						entry.literal };

		if (inlining.call.inlining >= (s32)all->len ||
		    all->len == INLININGS_MAX)
			return NULL;
		g_array_append_val(all, inlining);
	}
	return rest.left ? NULL : g_steal_pointer(&all);
}

static bool skip_bytecode(struct cursor *rest, struct cursor sizes)
{
	size_t opcodes = sizes.left / NR_OPERAND_SCALES, scale = 0;

	if (*rest->pos < NR_PREFIXES)
		scale = *(const u8 *)cursor_take(rest, 1) + 1;
	return rest->left && *rest->pos < opcodes &&
	       sizes.pos[scale * opcodes + *rest->pos] &&
	       cursor_take(rest, sizes.pos[scale * opcodes + *rest->pos]);
}

/* The first length is that of the prologue. */
GArray *v8_decode_baseline(GBytes *lengths, GBytes *bytecode,
			   const GArray *positions, GBytes *sizes)
{
	g_autoptr(GArray) all =
		g_array_new(FALSE, FALSE, sizeof(struct v8_position));
	const struct v8_position *source = (const void *)positions->data;
	struct cursor table = cursor_of(lengths), rest = cursor_of(bytecode);
	size_t size = rest.left;
	u64 offset = 0, length;
	guint next = 0;

	while (rest.left) {
		if (!v8_take_unsigned(&table, &length) || length > INT32_MAX ||
		    offset + length > INT32_MAX)
			return NULL;
		offset += length;
		for (; next < positions->len &&
		       source[next].offset <= size - rest.left;
		     next++) {
			struct v8_position entry = { offset,
						     source[next].place };

			g_array_append_val(all, entry);
		}
		if (!skip_bytecode(&rest, cursor_of(sizes)))
			return NULL;
	}
	return v8_take_unsigned(&table, &length) && !table.left ?
		       g_steal_pointer(&all) :
		       NULL;
}

static u32 take_sized(struct cursor *rest, u32 size)
{
	u32 value = 0;

	cursor_read(rest, &value, size);
	return value;
}

/*
 * The table follows the instructions. Its header has the number of entries, and the size of each of
 * their fields. The index and the exit are stored plus one, so that 0 stands for none.
 */
GArray *v8_read_calls(struct v8_heap *heap, const struct v8_code *code)
{
	const struct v8_version *version = heap->layout->version;
	g_autoptr(GArray) all =
		g_array_new(FALSE, FALSE, sizeof(struct v8_call));
	bool is_maglev = code->id.tier == V8_MAGLEV;
	u64 at = code->id.start + code->id.size +
		 4ULL * version->safepoints_have_slot_count;
	u32 header[2], pc_size, index_size, other_size;
	g_autofree u8 *entries = NULL;
	struct cursor rest;

	if (!v8_read(heap, at, header, sizeof(header)))
		return NULL;
	if (!(header[1] & 1))
		return g_steal_pointer(&all);
	other_size = (header[1] >> 1 & 7) + is_maglev;
	pc_size = header[1] >> 4 & 7;
	index_size = header[1] >> 7 & 7;
	if (header[0] > ENTRIES_MAX || !pc_size || pc_size > 4 ||
	    index_size > 4)
		return NULL;

	at += sizeof(header);
	if (is_maglev)
		at += version->maglev_counts_untagged_slots ? 8 : 4;
	rest.left = (size_t)header[0] * (2 * pc_size + index_size + other_size);
	entries = g_malloc(rest.left);
	rest.pos = entries;
	if (!v8_read(heap, at, entries, rest.left))
		return NULL;

	while (rest.left) {
		struct v8_call call;

		call.returns_to = take_sized(&rest, pc_size);
		call.deopt_index = take_sized(&rest, index_size) - 1;
		call.exit = take_sized(&rest, pc_size) - 1;
		cursor_take(&rest, other_size);
		if (call.deopt_index == UINT32_MAX)
			continue;
		if (!call.returns_to || call.returns_to > call.exit ||
		    call.exit >= code->id.size)
			return NULL;
		g_array_append_val(all, call);
	}
	return g_steal_pointer(&all);
}
