// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/cursor.h"
#include "journal/record.h"

/* Returns a copy of a record with @text at its end; free it with g_free(). */
void *record_with_text(const void *head, size_t head_size, const char *text)
{
	size_t length = strlen(text), size = ALIGN8(head_size + length + 1);
	struct jitprof_record *record = g_malloc0(size);

	memcpy(record, head, head_size);
	memcpy((char *)record + head_size, text, length + 1);
	record->size = size;
	return record;
}

bool record_holds_text(const struct jitprof_record *record, size_t head_size)
{
	return record->size > head_size &&
	       !((const char *)record)[record->size - 1];
}

/* Takes the next of a run of 8-aligned records. Returns NULL at the end or at a broken record. */
const struct jitprof_record *record_take(struct cursor *rest)
{
	const struct jitprof_record *record = (const void *)rest->pos;

	if (rest->left < sizeof(*record) || record->size < sizeof(*record) ||
	    record->size % 8)
		return NULL;
	return cursor_take(rest, record->size);
}
