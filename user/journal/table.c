// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "journal/runtime-sample.h"
#include "journal/table.h"
#include "journal/record.h"
#include "protocol/runtime-event.h"

/* The table is two switches without a default, so that a missing row is an error. */
#pragma GCC diagnostic error "-Wswitch"

struct row {
	size_t struct_size;
	/* Validates what follows the struct. The struct itself is known to fit. */
	bool (*check_rest)(const struct jitprof_record *record,
			   struct cursor rest);
	enum record_carry carry;
};

/* A later release may have added fields, which are skipped. */
static bool ignore_rest(const struct jitprof_record *record, struct cursor rest)
{
	return true;
}

static bool check_text(const struct jitprof_record *record, struct cursor rest)
{
	return record_holds_text(record, record->size - rest.left);
}

static bool has_texts(struct cursor rest, int count)
{
	while (count &&
	       cursor_take(&rest,
			   strnlen((const char *)rest.pos, rest.left) + 1))
		count--;
	return !count;
}

static bool check_2_texts(const struct jitprof_record *record,
			  struct cursor rest)
{
	return has_texts(rest, 2);
}

static bool check_3_texts(const struct jitprof_record *record,
			  struct cursor rest)
{
	return has_texts(rest, 3);
}

static bool check_sample(const struct jitprof_record *record,
			 struct cursor rest)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	const struct jitprof_raw *raw;

	if (!cursor_take(&rest,
			 sizeof(u64) * (sample->nr_kernel + sample->nr_user)))
		return false;
	if (!(sample->flags & JITPROF_SAMPLE_RAW))
		return true;
	raw = cursor_take(&rest, sizeof(*raw));
	return raw && raw->size <= MIN(rest.left, JITPROF_RAW_MAX);
}

static bool check_code(const struct jitprof_record *record, struct cursor rest)
{
	const struct jitprof_code_record *code = (const void *)record;

	return rest.left >= (u64)code->notes_size + code->name_size +
				    code->bytes_size &&
	       code->code_size <= JITPROF_CODE_MAX &&
	       (!code->bytes_size || code->bytes_size == code->code_size);
}

static bool check_file(const struct jitprof_record *record, struct cursor rest)
{
	return rest.left >= ((const struct journal_file *)record)->size;
}

static bool check_report(const struct jitprof_record *record,
			 struct cursor rest)
{
	const struct journal_report *report = (const void *)record;

	return rest.left >= (u64)report->name_size + report->bytes_size &&
	       report->size && report->size <= JITPROF_CODE_MAX &&
	       report->start < JOURNAL_BYTECODE_BASE &&
	       (!report->bytes_size || report->bytes_size == report->size);
}

/* Only a perf map may claim more than JITPROF_CODE_MAX, and its code has no events. */
static bool check_saved(const struct jitprof_record *record, struct cursor rest)
{
	const struct journal_saved_code *code = (const void *)record;
	const char *file = NULL;

	if (cursor_take(&rest,
			code->nr_spans * sizeof(struct journal_saved_span) +
				code->nr_events *
					sizeof(struct journal_saved_event) +
				code->notes_size))
		file = cursor_take(&rest, code->file_size);
	return file && code->file_size && !file[code->file_size - 1] &&
	       rest.left >= (u64)code->name_size + code->bytes_size &&
	       code->origin < JOURNAL_ORIGINS &&
	       (code->size <= JITPROF_CODE_MAX ||
		(!code->nr_events && !code->notes_size)) &&
	       (!code->bytes_size || code->bytes_size == code->size);
}

static bool check_lines(const struct jitprof_record *record, struct cursor rest)
{
	const struct journal_code_lines *lines = (const void *)record;

	return cursor_take(&rest, lines->nr_lines * sizeof(*lines->lines)) &&
	       has_texts(rest, 1);
}

/* The rest is one record of an agent's log. */
static bool check_method(const struct jitprof_record *record,
			 struct cursor rest)
{
	return record_take(&rest);
}

static bool check_runtime_sample(const struct jitprof_record *record,
				 struct cursor rest)
{
	return runtime_sample_is_sound(record);
}

#define ROW(type, struct_name, check_rest, carry)                     \
	case type:                                                    \
		return (struct row)                                   \
		{                                                     \
			sizeof(struct struct_name), check_rest, carry \
		}

#define UNKNOWN_ROW                                                \
	((struct row){ sizeof(struct jitprof_record), ignore_rest, \
		       CARRY_NEVER })

/* NOLINTBEGIN(bugprone-branch-clone): each type has a row of its own */
/* clang-format off */
static struct row module_row(enum jitprof_record_type type)
{
	switch (type) {
	ROW(JITPROF_RECORD_SAMPLE,       jitprof_sample_record, check_sample, CARRY_NEVER);
	ROW(JITPROF_RECORD_SAMPLES_LOST, jitprof_lost_record,   ignore_rest,  CARRY_NEVER);
	/* The prologue has the outcome of these five: a snapshot of the code that is loaded. */
	ROW(JITPROF_RECORD_LOAD,         jitprof_code_record,   check_code,   CARRY_REBUILT);
	ROW(JITPROF_RECORD_MOVE,         jitprof_code_record,   check_code,   CARRY_REBUILT);
	ROW(JITPROF_RECORD_UNLOAD,       jitprof_code_record,   check_code,   CARRY_REBUILT);
	ROW(JITPROF_RECORD_PRESENT,      jitprof_code_record,   check_code,   CARRY_REBUILT);
	ROW(JITPROF_RECORD_CODE_LOST,    jitprof_lost_record,   ignore_rest,  CARRY_REBUILT);
	}
	return UNKNOWN_ROW;
}

static struct row journal_row(enum journal_type type)
{
	switch (type) {
	ROW(JOURNAL_START,       journal_start,         ignore_rest,  CARRY_REBUILT);
	ROW(JOURNAL_END,         journal_end,           ignore_rest,  CARRY_REBUILT);
	ROW(JOURNAL_FORK,        journal_fork,          ignore_rest,  CARRY_IF_BIRTH);
	/* Apart from an exec, prologue_write() also gives each living thread its name. */
	ROW(JOURNAL_COMM,        journal_comm,          check_text,   CARRY_IF_BIRTH);
	ROW(JOURNAL_EXIT,        journal_task,          ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_MMAP,        journal_mmap,          check_text,   CARRY_REBUILT);
	ROW(JOURNAL_SYMBOL,      journal_symbol,        check_text,   CARRY_BY_CAPTURE);
	ROW(JOURNAL_FILE,        journal_file,          check_file,   CARRY_REBUILT);
	ROW(JOURNAL_EVENTS_LOST, jitprof_lost_record,   ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_THROTTLED,   jitprof_lost_record,   ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_ESCAPED,     journal_task,          ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_SKEW,        journal_skew,          ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_VIEW,        journal_view,          ignore_rest,  CARRY_LATEST_OF_PROCESS);
	ROW(JOURNAL_COUNTER,     journal_counter,       ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_EVENT,       journal_event,         check_text,   CARRY_BY_CAPTURE);
	ROW(JOURNAL_SWITCH,      journal_switch,        ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_TRACE_PAGE,  journal_text,          check_text,   CARRY_BY_CAPTURE);
	ROW(JOURNAL_KERNEL_TEXT, journal_kernel_text,   check_text,   CARRY_BY_CAPTURE);
	ROW(JOURNAL_BUILD_ID,    journal_build_id,      ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_REMARK,      journal_text,          check_text,   CARRY_NEVER);
	ROW(JOURNAL_THREAD_VIEW, journal_thread_view,   ignore_rest,  CARRY_LATEST_OF_THREAD);
	ROW(JOURNAL_SCOPE,       journal_scope,         check_text,   CARRY_BY_CAPTURE);
	ROW(JOURNAL_SOURCE_LINE, journal_source_line,   ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_METHOD,      journal_method,        check_method, CARRY_BY_CAPTURE);
	ROW(JOURNAL_AMENDMENT,   jitprof_sample_record, check_sample, CARRY_NEVER);
	ROW(JOURNAL_COPIED,      jitprof_record,        ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_SIGHTING,    journal_sighting,      ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_GAP,         journal_gap,           check_text,   CARRY_NEVER);
	ROW(JOURNAL_REPORT,      journal_report,        check_report, CARRY_REBUILT);
	ROW(JOURNAL_REPORTS_WHOLE, journal_reports,     ignore_rest,  CARRY_LATEST_OF_PROCESS);
	ROW(JOURNAL_REPORTS_LOST, journal_reports,      ignore_rest,  CARRY_REBUILT);
	ROW(JOURNAL_UNWOUND,     journal_reports,       ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_SCRIPT,      journal_script,        check_text,   CARRY_BY_CAPTURE);
	/* Each recording's closing reads the maps anew. */
	ROW(JOURNAL_SCRIPT_MAP,  journal_script_map,    check_2_texts, CARRY_NEVER);
	ROW(JOURNAL_MAPPED_PLACE, journal_mapped_place, check_3_texts, CARRY_NEVER);
	ROW(JOURNAL_OUTPUTS,     journal_text,          check_text,   CARRY_BY_CAPTURE);
	/* No journal continues a lean one. */
	ROW(JOURNAL_LEAN,        journal_lean,          ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_SAVED_SPACE, journal_saved_space,   ignore_rest,  CARRY_NEVER);
	ROW(JOURNAL_SAVED_CODE,  journal_saved_code,    check_saved,  CARRY_NEVER);
	ROW(JOURNAL_TITLE,       journal_title,         check_text,   CARRY_LATEST_OF_PROCESS);
	ROW(JOURNAL_RUNTIME_EVENT, runtime_event_record, ignore_rest, CARRY_REBUILT);
	ROW(JOURNAL_CODE_LINES,  journal_code_lines,    check_lines,  CARRY_REBUILT);
	ROW(JOURNAL_RUNTIME_SAMPLE, runtime_sample_record, check_runtime_sample, CARRY_REBUILT);
	ROW(JOURNAL_DEADLOCK,    journal_deadlock,      check_text,   CARRY_BY_CAPTURE);
	ROW(JOURNAL_SEGMENT,     journal_segment,       ignore_rest,  CARRY_BY_CAPTURE);
	ROW(JOURNAL_SERVICE,     journal_service,       check_2_texts, CARRY_LATEST_OF_PROCESS);
	}
	return UNKNOWN_ROW;
}
/* clang-format on */
/* NOLINTEND(bugprone-branch-clone) */

static struct row row_of(const struct jitprof_record *record)
{
	return record->type < JOURNAL_START ? module_row(record->type) :
					      journal_row(record->type);
}

bool record_is_sound(const struct jitprof_record *record)
{
	struct cursor rest = { (const u8 *)record, record->size };
	struct row row = row_of(record);

	return cursor_take(&rest, row.struct_size) &&
	       row.check_rest(record, rest);
}

enum record_carry record_carry_of(const struct jitprof_record *record)
{
	return row_of(record).carry;
}
