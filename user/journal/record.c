// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/cursor.h"
#include "journal/record.h"

/* Returns a copy of a record with @text at its end; free it with g_free(). */
void *record_with_text(const void *head, size_t head_size, const char *text)
{
	return record_with_texts(head, head_size,
				 (const char *[]){ text, NULL });
}

void *record_with_texts(const void *head, size_t head_size,
			const char *const *texts)
{
	struct jitprof_record *record;
	size_t size = head_size;
	char *end;

	for (size_t i = 0; texts[i]; i++)
		size += strlen(texts[i]) + 1;
	record = g_malloc0(ALIGN8(size));
	end = mempcpy(record, head, head_size);
	for (size_t i = 0; texts[i]; i++)
		end = stpcpy(end, texts[i]) + 1;
	record->size = ALIGN8(size);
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
