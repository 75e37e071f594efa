/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_RECORD_H
#define JITPROF_JOURNAL_RECORD_H

/* Helpers for building single records and for reaching their parts. */

#include "base/cursor.h"
#include "journal/format.h"

/* The largest sample that capture writes */
#define SAMPLE_SIZE_MAX                         \
	(sizeof(struct jitprof_sample_record) + \
	 sizeof(u64) * JITPROF_FRAMES_MAX +     \
	 ALIGN8(sizeof(struct jitprof_raw) + JITPROF_RAW_MAX))

void *record_with_text(const void *head, size_t head_size, const char *text);
/* The same for several texts, each with its NUL. @texts ends with a NULL. */
void *record_with_texts(const void *head, size_t head_size,
			const char *const *texts);
bool record_holds_text(const struct jitprof_record *record, size_t head_size);
const struct jitprof_record *record_take(struct cursor *rest);

/* Returns the text that follows @text in a record that has several. */
static inline const char *record_next_text(const char *text)
{
	return text + strlen(text) + 1;
}

/* Whether @record is a struct jitprof_code_record. */
static inline bool record_is_code(const struct jitprof_record *record)
{
	return record->type >= JITPROF_RECORD_LOAD &&
	       record->type <= JITPROF_RECORD_PRESENT;
}

/* Whether the record is a struct journal_fork of a process, and not of a thread. */
static inline bool record_is_new_process(const struct jitprof_record *record)
{
	const struct journal_fork *fork = (const void *)record;

	return record->type == JOURNAL_FORK && fork->pid != fork->parent_pid;
}

/* Whether the record is a struct journal_comm of a process that has executed a program. */
static inline bool record_is_exec(const struct jitprof_record *record)
{
	return record->type == JOURNAL_COMM &&
	       ((const struct journal_comm *)record)->flags & JOURNAL_COMM_EXEC;
}

static inline bool address_is_sighted(u64 addr)
{
	return addr >> 56 == JOURNAL_SIGHTED >> 56;
}

/* Returns @addr without the mark of JOURNAL_SIGHTED. */
static inline u64 address_unmarked(u64 addr)
{
	return address_is_sighted(addr) ? addr - JOURNAL_SIGHTED : addr;
}

/*
 * An address inside the instruction that frame @i is at. A return address is
 * past its call, which may be the last instruction of a line or a function.
 */
static inline u64 sample_marked_addr(const struct jitprof_sample_record *sample,
				     u32 i)
{
	return sample->ips[i] - (i && i != sample->nr_kernel);
}

/* The same address, as the process knows it. */
static inline u64 sample_frame_addr(const struct jitprof_sample_record *sample,
				    u32 i)
{
	return address_unmarked(sample_marked_addr(sample, i));
}

/* Returns the bit for @tag in a set of tags. The highest bit stands for all higher tags too. */
static inline u32 sample_tag_bit(u32 tag)
{
	return 1U << (tag < 31 ? tag : 31);
}

/* A tracepoint's fields, or NULL. */
static inline const struct jitprof_raw *sample_raw(
	const struct jitprof_sample_record *sample)
{
	if (!(sample->flags & JITPROF_SAMPLE_RAW))
		return NULL;
	return (const void *)(sample->ips + sample->nr_kernel +
			      sample->nr_user);
}

/*
 * Returns the offset at which a sample's copy of the stack begins. Samples in a journal have no
 * copy.
 */
static inline size_t sample_size_without_stack(
	const struct jitprof_sample_record *sample)
{
	const struct jitprof_raw *raw = sample_raw(sample);

	return sizeof(*sample) +
	       sizeof(u64) * (sample->nr_kernel + sample->nr_user) +
	       (raw ? ALIGN8(sizeof(*raw) + raw->size) : 0);
}

static inline const struct jitprof_stack *sample_stack(
	const struct jitprof_sample_record *sample)
{
	if (!(sample->flags & JITPROF_SAMPLE_STACK))
		return NULL;
	return (const void *)((const u8 *)sample +
			      sample_size_without_stack(sample));
}

/* The head of a record of the fixed-size struct variable @var. */
#define RECORD_HEAD(var, record_type, record_time)          \
	{                                                   \
		.type = (record_type), .size = sizeof(var), \
		.time = (record_time)                       \
	}

#endif /* JITPROF_JOURNAL_RECORD_H */
