// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/lines.h"
#include "base/text.h"

void lines_init(struct lines *lines, const void *text, size_t size)
{
	*lines = (struct lines){ .rest = { text, size } };
}

/* Gives the next line that is not blank, without the space around it. */
bool lines_next(struct lines *lines, struct cursor *ret)
{
	while (lines->rest.left) {
		const u8 *end = memchr(lines->rest.pos, '\n', lines->rest.left);

		*ret = lines->rest;
		ret->left = end ? (size_t)(end - ret->pos) : ret->left;
		cursor_take(&lines->rest, ret->left + !!end);
		lines->number++;
		lines->unfinished = !end;

		/* Concatenated files can have a byte order mark at the start of each part. */
		cursor_take_prefix(ret, TEXT_BOM_IN_UTF8);
		while (ret->left && g_ascii_isspace(ret->pos[ret->left - 1]))
			ret->left--;
		while (ret->left && g_ascii_isspace(*ret->pos))
			cursor_take(ret, 1);
		if (ret->left)
			return true;
	}
	return false;
}
