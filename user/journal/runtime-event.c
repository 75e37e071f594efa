// SPDX-License-Identifier: GPL-2.0-only

#include "journal/runtime-event.h"
#include "journal/record.h"

struct runtime_event_record *runtime_event_create(
	const struct runtime_event_record *head, struct runtime_texts texts)
{
	struct runtime_event_record *record =
		record_with_texts(head, sizeof(*head),
				  (const char *[]){ texts.subject ?: "",
						    texts.object ?: "",
						    texts.reason ?: "",
						    texts.detail ?: "", NULL });

	record->record.type = JOURNAL_RUNTIME_EVENT;
	return record;
}

struct runtime_texts runtime_event_texts(
	const struct runtime_event_record *record)
{
	struct cursor rest = { (const u8 *)(record + 1),
			       record->record.size - sizeof(*record) };
	const char *texts[NR_RUNTIME_TEXTS];

	for (int i = 0; i < NR_RUNTIME_TEXTS; i++)
		texts[i] = cursor_string(&rest) ?: "";
	return (struct runtime_texts){ texts[RUNTIME_SUBJECT],
				       texts[RUNTIME_OBJECT],
				       texts[RUNTIME_REASON],
				       texts[RUNTIME_DETAIL] };
}
