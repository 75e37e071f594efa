// SPDX-License-Identifier: MIT

#include "base/types.h"
#include "runtime/hotspot/vm/text.h"

/* @kind is 0xa0 for the first of a pair, and 0xb0 for the second. */
static bool is_surrogate(const u8 *bytes, u8 kind)
{
	return bytes[0] == 0xed && (bytes[1] & 0xf0) == kind &&
	       (bytes[2] & 0xc0) == 0x80;
}

static u32 ten_bits(const u8 *surrogate)
{
	return (surrogate[1] & 0xf) << 6 | (surrogate[2] & 0x3f);
}

void hotspot_mend_text(char *text)
{
	u8 *from = (u8 *)text, *to = from;

	while (*from) {
		u32 point;

		if (!is_surrogate(from, 0xa0) ||
		    !is_surrogate(from + 3, 0xb0)) {
			*to++ = *from++;
			continue;
		}
		point = 0x10000 + (ten_bits(from) << 10 | ten_bits(from + 3));
		from += 6;
		*to++ = 0xf0 | point >> 18;
		for (int shift = 12; shift >= 0; shift -= 6)
			*to++ = 0x80 | (point >> shift & 0x3f);
	}
	*to = '\0';
}
