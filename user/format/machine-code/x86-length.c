// SPDX-License-Identifier: GPL-2.0-only

#include "format/machine-code/x86-length.h"
#include "base/cursor.h"

#define VEX_SHORT 0xc5
#define VEX_LONG 0xc4
#define EVEX 0x62
#define ESCAPE 0x0f
#define OPCODE_VZEROUPPER 0x77

/* The opcodes that follow 0F, 0F 38 and 0F 3A */
enum map {
	MAP_NONE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A
};

static bool is_among(u8 byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/* Takes all that comes before the opcode. */
static enum map take_map(struct cursor *in)
{
	const u8 *first = cursor_take(in, 1), *rest;

	while (first &&
	       is_among(*first, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3"))
		first = cursor_take(in, 1);
	if (first && *first >> 4 == 4) /* REX */
		first = cursor_take(in, 1);
	if (!first || !in->left)
		return MAP_NONE;

	if (*first == VEX_SHORT)
		return cursor_take(in, 1) ? MAP_0F : MAP_NONE;
	if (*first == VEX_LONG || *first == EVEX) {
		rest = cursor_take(in, *first == EVEX ? 3 : 2);
		return rest ? *rest & 7 : MAP_NONE;
	}
	if (*first != ESCAPE)
		return MAP_NONE;
	if (*in->pos == 0x38 || *in->pos == 0x3a)
		return *(const u8 *)cursor_take(in, 1) == 0x38 ? MAP_0F38 :
								 MAP_0F3A;
	/* The groups of system instructions, of hints and of fences, and ud1 */
	return is_among(*in->pos, "\x01\x1c\x1e\xae\xb9\xc7") ? MAP_0F :
								MAP_NONE;
}

static bool take_operands(struct cursor *in)
{
	const u8 *modrm = cursor_take(in, 1), *base = modrm;
	int mode = modrm ? *modrm >> 6 : 0;

	if (!modrm || mode == 3)
		return modrm;
	if ((*modrm & 7) == 4)
		base = cursor_take(in, 1);
	if (!base)
		return false;
	if (mode == 2 || (!mode && (*base & 7) == 5))
		return cursor_take(in, 4);
	return cursor_take(in, mode);
}

size_t x86_length_of_newer(const u8 *bytes, size_t size)
{
	struct cursor in = { bytes, size < 15 ? size : 15 };
	enum map map = take_map(&in);
	const u8 *opcode = cursor_take(&in, 1);
	bool has_immediate;

	if (map == MAP_NONE || !opcode)
		return 0;
	if (map == MAP_0F && *opcode == OPCODE_VZEROUPPER)
		return in.pos - bytes;
	has_immediate = map == MAP_0F3A ||
			(map == MAP_0F &&
			 is_among(*opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));
	return take_operands(&in) && cursor_take(&in, has_immediate) ?
		       in.pos - bytes :
		       0;
}
