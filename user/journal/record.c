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

/* Of a file of 8-aligned records. Returns NULL at its end, or at one that is broken. */
const struct jitprof_record *record_take(struct cursor *rest)
{
	const struct jitprof_record *record = (const void *)rest->pos;

	if (rest->left < sizeof(*record) || record->size < sizeof(*record) ||
	    record->size % 8)
		return NULL;
	return cursor_take(rest, record->size);
}

static bool sample_is_sound(const struct jitprof_sample_record *sample)
{
	struct cursor rest = { (const u8 *)sample, sample->record.size };
	const struct jitprof_raw *raw;

	if (!cursor_take(&rest, sizeof(*sample)) ||
	    !cursor_take(&rest,
			 sizeof(u64) * (sample->nr_kernel + sample->nr_user)))
		return false;
	if (!(sample->flags & JITPROF_SAMPLE_RAW))
		return true;
	raw = cursor_take(&rest, sizeof(*raw));
	return raw && raw->size <= MIN(rest.left, JITPROF_RAW_MAX);
}

static bool code_is_sound(const struct jitprof_code_record *code)
{
	return code->record.size >= sizeof(*code) &&
	       code->record.size - sizeof(*code) >= (u64)code->notes_size +
							    code->name_size +
							    code->bytes_size &&
	       code->code_size <= JITPROF_CODE_MAX &&
	       (!code->bytes_size || code->bytes_size == code->code_size);
}

static bool file_is_sound(const struct journal_file *file)
{
	return file->record.size >= sizeof(*file) &&
	       file->record.size - sizeof(*file) >= file->size;
}

static bool method_is_sound(const struct journal_method *method)
{
	struct cursor rest = { (const u8 *)method, method->record.size };

	return cursor_take(&rest, sizeof(*method)) && record_take(&rest);
}

/* Returns 0 unless records of @type have a body of one size. */
static size_t fixed_size(u32 type)
{
	switch (type) {
	case JITPROF_RECORD_SAMPLES_LOST:
	case JITPROF_RECORD_CODE_LOST:
	case JOURNAL_EVENTS_LOST:
	case JOURNAL_THROTTLED:
		return sizeof(struct jitprof_lost_record);
	case JOURNAL_START:
		return sizeof(struct journal_start);
	case JOURNAL_END:
		return sizeof(struct journal_end);
	case JOURNAL_SKEW:
		return sizeof(struct journal_skew);
	case JOURNAL_VIEW:
		return sizeof(struct journal_view);
	case JOURNAL_THREAD_VIEW:
		return sizeof(struct journal_thread_view);
	case JOURNAL_SIGHTING:
		return sizeof(struct journal_sighting);
	case JOURNAL_COUNTER:
		return sizeof(struct journal_counter);
	case JOURNAL_FORK:
		return sizeof(struct journal_fork);
	case JOURNAL_EXIT:
	case JOURNAL_ESCAPED:
		return sizeof(struct journal_task);
	case JOURNAL_SWITCH:
		return sizeof(struct journal_switch);
	case JOURNAL_BUILD_ID:
		return sizeof(struct journal_build_id);
	case JOURNAL_SOURCE_LINE:
		return sizeof(struct journal_source_line);
	default:
		return 0;
	}
}

/* Whether all that the type promises lies within the record's size. */
bool record_is_sound(const struct jitprof_record *record)
{
	if (record_is_code(record))
		return code_is_sound((const void *)record);

	switch (record->type) {
	case JITPROF_RECORD_SAMPLE:
	case JOURNAL_AMENDMENT:
		return sample_is_sound((const void *)record);
	case JOURNAL_COMM:
		return record_holds_text(record, sizeof(struct journal_comm));
	case JOURNAL_MMAP:
		return record_holds_text(record, sizeof(struct journal_mmap));
	case JOURNAL_SYMBOL:
		return record_holds_text(record, sizeof(struct journal_symbol));
	case JOURNAL_EVENT:
		return record_holds_text(record, sizeof(struct journal_event));
	case JOURNAL_TRACE_PAGE:
	case JOURNAL_REMARK:
		return record_holds_text(record, sizeof(struct journal_text));
	case JOURNAL_KERNEL_TEXT:
		return record_holds_text(record,
					 sizeof(struct journal_kernel_text));
	case JOURNAL_GAP:
		return record_holds_text(record, sizeof(struct journal_gap));
	case JOURNAL_SCOPE:
		return record_holds_text(record, sizeof(struct journal_scope));
	case JOURNAL_METHOD:
		return method_is_sound((const void *)record);
	case JOURNAL_FILE:
		return file_is_sound((const void *)record);
	default:
		return record->size >= fixed_size(record->type);
	}
}
