/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_BASE_CURSOR_H
#define JITPROF_BASE_CURSOR_H

#include <string.h>

#include "base/types.h"

/*
 * A cursor reads bytes that another program wrote, and checks the bounds. A failed read leaves
 * the cursor where it was.
 */
struct cursor {
	const u8 *pos;
	size_t left;
};

static inline const void *cursor_take(struct cursor *cursor, u64 size)
{
	const u8 *taken = cursor->pos;

	if (size > cursor->left)
		return NULL;
	cursor->pos += size;
	cursor->left -= size;
	return taken;
}

/* Copies, because outside formats do not align their fields. */
static inline bool cursor_read(struct cursor *cursor, void *ret, size_t size)
{
	const void *taken = cursor_take(cursor, size);

	if (taken)
		memcpy(ret, taken, size);
	return taken;
}

static inline bool cursor_begins_with(struct cursor cursor, const char *prefix)
{
	return cursor.left >= strlen(prefix) &&
	       !memcmp(cursor.pos, prefix, strlen(prefix));
}

static inline bool cursor_take_prefix(struct cursor *cursor, const char *prefix)
{
	return cursor_begins_with(*cursor, prefix) &&
	       cursor_take(cursor, strlen(prefix));
}

static inline const char *cursor_string(struct cursor *cursor)
{
	size_t length = strnlen((const char *)cursor->pos, cursor->left);

	return cursor_take(cursor, (u64)length + 1);
}

#endif /* JITPROF_BASE_CURSOR_H */
