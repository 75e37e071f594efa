// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "base/sort.h"
#include "runtime/v8/frames/deopt-points.h"
#include "runtime/v8/heap/tables.h"
#include "runtime/v8/heap/translations.h"

/* The words of the deoptimization data, in the versions whose translations are known */
#define DATA_TRANSLATIONS 0
#define DATA_PROTECTED_LITERALS 2
#define DATA_FIRST_ENTRY 12
#define DATA_WORDS_MAX (1U << 18)

#define INSTRUCTIONS_PER_UNIT 64 /* of the heap's budget */
#define JUMP_SIZE 6

struct entry {
	u64 bytecode_offset;
	u64 translation;
	u64 exit;
};

struct point {
	u32 end; /* the offset after its instruction */
	u32 entry;
};

struct describing {
	struct v8_tree *tree;
	const struct v8_deopt_points *code;
	const struct entry *entries;
	u32 nr_entries;
	GBytes *translations;
	const GArray *bytecodes;
	/* For each bytecode, an array of struct v8_position, or NULL */
	GHashTable *positions;
};

static int compare_points(const void *a, const void *b)
{
	return COMPARE(((const struct point *)a)->end,
		       ((const struct point *)b)->end);
}

/* A check is a conditional jump of x86-64, with a 32-bit distance, to one of the exits. */
static void add_checks(const struct describing *all, GArray *points)
{
	const u8 *bytes = g_bytes_get_data(all->code->instructions, NULL);
	g_autoptr(GHashTable) exits = g_hash_table_new(NULL, NULL);

	for (u32 i = 0; i < all->nr_entries; i++)
		g_hash_table_insert(exits,
				    GINT_TO_POINTER(
					    v8_smi(all->entries[i].exit)),
				    GUINT_TO_POINTER(i + 1));

	for (u32 end = JUMP_SIZE; end <= all->code->exits; end++) {
		const u8 *jump = bytes + end - JUMP_SIZE;
		struct point point = { end };
		u32 distance;

		if (jump[0] != 0x0f || (jump[1] & 0xf0) != 0x80)
			continue;
		memcpy(&distance, jump + 2, sizeof(distance));
		point.entry = GPOINTER_TO_UINT(
			g_hash_table_lookup(exits,
					    GUINT_TO_POINTER(end + distance)));
		if (point.entry--)
			g_array_append_val(points, point);
	}
}

static void free_positions(void *positions)
{
	if (positions)
		g_array_unref(positions);
}

/* Returns -1 if V8 has not computed the bytecode's positions. */
static s32 position_of(struct describing *all, struct v8_translated_frame frame)
{
	struct v8_heap *heap = all->tree->sources.heap;
	void *key = GUINT_TO_POINTER(frame.bytecode);
	const struct v8_position *entries;
	GArray *positions;
	size_t count;

	if (frame.bytecode >= all->bytecodes->len || frame.bytecode_offset < 0)
		return -1;
	if (!g_hash_table_contains(all->positions, key))
		g_hash_table_insert(
			all->positions, key,
			v8_read_positions(
				heap,
				g_array_index(all->bytecodes, u64,
					      frame.bytecode),
				heap->layout->version->bytecode_positions));
	positions = g_hash_table_lookup(all->positions, key);
	if (!positions)
		return -1;

	entries = (const void *)positions->data;
	count = COUNT_UP_TO(positions->len, i, entries[i].offset,
			    (u32)frame.bytecode_offset);
	return count ? entries[count - 1].place.position : -1;
}

/* Returns the innermost frame of an entry, or 0. */
static u32 frame_of(struct describing *all, u32 entry)
{
	struct v8_heap *heap = all->tree->sources.heap;
	s64 budget = heap->budget * INSTRUCTIONS_PER_UNIT;
	g_autoptr(GArray) frames =
		v8_decode_translation(all->translations,
				      v8_smi(all->entries[entry].translation),
				      &budget);
	u32 number = 0;

	heap->budget = budget / INSTRUCTIONS_PER_UNIT;
	for (guint i = 0; frames && i < frames->len; i++) {
		struct v8_translated_frame frame =
			g_array_index(frames, struct v8_translated_frame, i);
		int function = v8_tree_function(all->tree,
						v8_literal(all->code->literals,
							   frame.function));

		if (function < 0 || (!i && function))
			return 0;
		number = v8_tree_frame(all->tree, function,
				       position_of(all, frame), number);
		if (!number)
			return 0;
	}
	return number;
}

static bool add_points(struct describing *all)
{
	g_autoptr(GArray) points =
		g_array_new(FALSE, FALSE, sizeof(struct point));
	const GArray *calls = all->code->calls;
	u32 from = 0;

	for (guint i = 0; i < calls->len; i++) {
		struct v8_call call = g_array_index(calls, struct v8_call, i);
		struct point point = { call.returns_to, call.deopt_index };

		g_array_append_val(points, point);
	}
	add_checks(all, points);
	sort_array(points, compare_points);

	for (guint i = 0; i < points->len; i++) {
		struct point point = g_array_index(points, struct point, i);
		u32 number = point.entry < all->nr_entries ?
				     frame_of(all, point.entry) :
				     0;

		if (!number)
			return false;
		v8_tree_add_range(all->tree, from, number);
		from = point.end;
	}
	v8_tree_add_range(all->tree, from, 0);
	return true;
}

bool v8_add_deopt_points(struct v8_tree *tree,
			 const struct v8_deopt_points *code)
{
	struct v8_heap *heap = tree->sources.heap;
	g_autoptr(GArray) data = v8_words(heap, code->data, DATA_WORDS_MAX);
	g_autoptr(GHashTable) positions =
		g_hash_table_new_full(NULL, NULL, NULL, free_positions);
	g_autoptr(GBytes) translations = NULL;
	g_autoptr(GArray) bytecodes = NULL;
	const u64 *words;

	if (!data || data->len < DATA_FIRST_ENTRY || !code->calls)
		return false;
	words = (const u64 *)data->data;
	translations = v8_bytes(heap, words[DATA_TRANSLATIONS]);
	bytecodes =
		v8_words(heap, words[DATA_PROTECTED_LITERALS], DATA_WORDS_MAX);

	return translations && bytecodes &&
	       add_points(&(struct describing){
		       tree, code, (const void *)(words + DATA_FIRST_ENTRY),
		       (data->len - DATA_FIRST_ENTRY) * sizeof(u64) /
			       sizeof(struct entry),
		       translations, bytecodes, positions });
}
