// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "format/nettrace/stream.h"

/* g_utf16_to_utf8() wants aligned text, and refuses a lone surrogate, which a name may have. */
char *nettrace_take_text(struct cursor *fields)
{
	g_autoptr(GString) text = g_string_new(NULL);
	u16 unit, low;

	while (cursor_read(fields, &unit, sizeof(unit))) {
		struct cursor after = *fields;
		gunichar character = unit;

		if (!unit)
			return g_string_free(g_steal_pointer(&text), FALSE);
		if (unit >> 10 == 0xd800 >> 10 &&
		    cursor_read(&after, &low, sizeof(low)) &&
		    low >> 10 == 0xdc00 >> 10) {
			character = 0x10000 + (unit & 0x3ff) * 0x400 +
				    (low & 0x3ff);
			*fields = after;
		}
		g_string_append_unichar(text, g_unichar_validate(character) ?
						      character :
						      0xfffd);
	}
	return NULL;
}

bool nettrace_skip_text(struct cursor *fields)
{
	u16 unit = 1;

	while (unit && cursor_read(fields, &unit, sizeof(unit)))
		;
	return !unit;
}
