// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "journal/record.h"
#include "journal/runtime-sample.h"

struct runtime_sample_record *runtime_sample_create(
	const struct runtime_sample_record *head, const void *frames,
	const char *text)
{
	size_t frames_size = runtime_sample_frames_size(head);
	size_t size = ALIGN8(sizeof(*head) + frames_size + strlen(text) + 1);
	struct runtime_sample_record *sample = g_malloc0(size);

	*sample = *head;
	sample->record.type = JOURNAL_RUNTIME_SAMPLE;
	sample->record.size = size;
	if (frames_size)
		memcpy(sample->frames, frames, frames_size);
	memcpy((char *)runtime_sample_text(sample), text, strlen(text) + 1);
	return sample;
}

bool runtime_sample_is_sound(const struct jitprof_record *record)
{
	const struct runtime_sample_record *sample = (const void *)record;

	return record->size > sizeof(*sample) &&
	       sample->depth <= SAMPLE_FRAMES_MAX &&
	       record_holds_text(record,
				 sizeof(*sample) +
					 runtime_sample_frames_size(sample));
}

void journal_append_sampled_method(struct journal_writer *journal, u32 pid,
				   u64 time, const struct agent_method *method)
{
	size_t size = sizeof(struct journal_method) + method->record.size;
	struct journal_method *record = g_malloc(size);

	*record =
		(struct journal_method){ { JOURNAL_METHOD, size, time }, pid };
	memcpy(record->method, method, method->record.size);
	journal_append(journal, &record->record);
	g_free(record);
}
