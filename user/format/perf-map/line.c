// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "format/perf-map/line.h"

/* Takes a hexadecimal number, with or without "0x", and the spaces that must follow it. */
static bool take_hex(struct cursor *line, u64 *ret)
{
	size_t digits = 0;

	if (line->left > 2 &&
	    !g_ascii_strncasecmp((const char *)line->pos, "0x", 2))
		cursor_take(line, 2);
	for (*ret = 0; line->left && g_ascii_isxdigit(*line->pos); digits++) {
		if (*ret >> 60)
			return false;
		*ret = *ret << 4 |
		       g_ascii_xdigit_value(*(char *)cursor_take(line, 1));
	}
	if (!digits || !line->left || !g_ascii_isspace(*line->pos))
		return false;
	while (line->left && g_ascii_isspace(*line->pos))
		cursor_take(line, 1);
	return true;
}

bool perf_map_parse_line(struct cursor line, struct code *ret)
{
	u64 addr, size;

	if (!take_hex(&line, &addr) || !take_hex(&line, &size) ||
	    size > UINT32_MAX || addr + size < addr)
		return false;
	*ret = (struct code){ addr, size, MIN(line.left, UINT32_MAX),
			      (const char *)line.pos };
	return true;
}
