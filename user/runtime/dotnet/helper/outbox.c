// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/dotnet/helper/outbox.h"
#include "journal/record.h"
#include "process/timens.h"

void outbox_add(struct outbox *outbox, const struct jitprof_record *record)
{
	g_byte_array_append(outbox->records, (const u8 *)record, record->size);
}

void outbox_note(struct outbox *outbox, const char *format, ...)
{
	struct journal_text head = { RECORD_HEAD(head, JOURNAL_REMARK,
						 kernel_time_ns()) };
	g_autofree struct jitprof_record *record = NULL;
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	record = record_with_text(&head, sizeof(head), text);
	outbox_add(outbox, record);
}

void outbox_add_event(void *context, struct runtime_event_record *head,
		      struct runtime_texts texts)
{
	struct outbox *outbox = context;
	g_autofree struct runtime_event_record *record =
		runtime_event_create(head, texts);

	record->pid = outbox->target->pid;
	record->record.time -= outbox->target->view.clock_offset;
	outbox_add(outbox, &record->record);
}
