// SPDX-License-Identifier: GPL-2.0-only

#include "base/bytes.h"
#include "runtime/v8/heap/tables.h"
#include "runtime/v8/heap/translations.h"

enum opcode {
	INTERPRETED_FRAME_WITH_RETURN = 0,
	INTERPRETED_FRAME = 1,
	LAST_JAVASCRIPT_FRAME = 3,
	BEGIN = 14,
	BEGIN_WITH_FEEDBACK = 15,
	/* Repeats instructions of an earlier translation. A higher opcode has the count in it. */
	MATCH_PREVIOUS = 44,
	NR_OPCODES,
};

#define OPERANDS_MAX 6
#define FRAMES_MAX 64

struct instruction {
	u8 opcode;
	u64 operands[OPERANDS_MAX];
};

struct decoder {
	struct cursor own;
	/* The earlier translation, at the instruction that has the same place */
	struct cursor previous;
	u64 matches; /* how many more instructions come from @previous */
};

static u32 nr_operands(u8 opcode)
{
	static const u8 counts[NR_OPCODES] = {
		6, 4, 3, 3, 2, 1, 3, 4, 3, 3, 3, 1, 0, 0, 3,
		3, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 2, 1,
	};

	return opcode < NR_OPCODES ? counts[opcode] : 0;
}

static bool take(struct cursor *rest, struct instruction *ret)
{
	*ret = (struct instruction){ 0 };
	if (!cursor_read(rest, &ret->opcode, 1))
		return false;
	for (u32 i = 0; i < nr_operands(ret->opcode); i++) {
		if (!v8_take_unsigned(rest, &ret->operands[i]))
			return false;
	}
	return true;
}

static bool is_begin(const struct instruction *instruction)
{
	return instruction->opcode == BEGIN ||
	       instruction->opcode == BEGIN_WITH_FEEDBACK;
}

/* The earlier translation may be the shorter of the two. */
static bool next(struct decoder *decoder, struct instruction *ret)
{
	struct instruction theirs;
	bool has_theirs = take(&decoder->previous, &theirs);

	if (!decoder->matches) {
		if (!take(&decoder->own, ret))
			return false;
		if (ret->opcode < MATCH_PREVIOUS)
			return !is_begin(ret);
		decoder->matches = ret->opcode == MATCH_PREVIOUS ?
					   ret->operands[0] :
					   (u64)ret->opcode - NR_OPCODES;
	}
	if (!has_theirs || !decoder->matches--)
		return false;
	*ret = theirs;
	return ret->opcode < MATCH_PREVIOUS && !is_begin(ret);
}

/* The lowest bit is the sign. */
static s32 signed_operand(const struct instruction *instruction, u32 i)
{
	s32 size = (s32)(instruction->operands[i] >> 1 & INT32_MAX);

	return instruction->operands[i] & 1 ? -size : size;
}

/* BEGIN has the distance back to the earlier translation, and the numbers of frames. */
static s32 begin(struct decoder *decoder, GBytes *all, u32 start)
{
	struct cursor whole = cursor_of(all);
	struct instruction first, theirs;

	*decoder = (struct decoder){ whole };
	if (!cursor_take(&decoder->own, start) ||
	    !take(&decoder->own, &first) || !is_begin(&first) ||
	    first.operands[0] > start)
		return 0;
	if (first.operands[0]) {
		decoder->previous = whole;
		cursor_take(&decoder->previous, start - first.operands[0]);
		if (!take(&decoder->previous, &theirs) || !is_begin(&theirs))
			return 0;
	}
	return signed_operand(&first, 2);
}

GArray *v8_decode_translation(GBytes *all, u32 start, s64 *budget)
{
	g_autoptr(GArray) frames =
		g_array_new(FALSE, FALSE, sizeof(struct v8_translated_frame));
	struct decoder decoder;
	s32 left = begin(&decoder, all, start);

	if (left <= 0 || left > FRAMES_MAX)
		return NULL;
	while (left) {
		struct instruction each;
		struct v8_translated_frame frame;

		if (--*budget < 0 || !next(&decoder, &each))
			return NULL;
		left -= each.opcode <= LAST_JAVASCRIPT_FRAME;
		if (each.opcode > INTERPRETED_FRAME)
			continue;
		frame = (struct v8_translated_frame){
			signed_operand(&each, 0), signed_operand(&each, 1),
			signed_operand(&each, 2)
		};
		g_array_append_val(frames, frame);
	}
	return frames->len ? g_steal_pointer(&frames) : NULL;
}
