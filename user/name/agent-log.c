// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"
#include "name/agent-log.h"
#include "name/gathered-events.h"
#include "name/loads/bytecode.h"
#include "name/samples/events.h"
#include "name/samples/threads.h"
#include "runtime/runtime.h"

#define NO_TAG (~0U)
/* The longest time from an event until its record is in the log. */
#define DELAY_MAX NSEC_PER_SEC

struct reading {
	struct recording *recording;
	struct space *space;
	u32 alloc_tag;
	u32 lock_tag;
	u64 alloc_interval;
	u64 lost_runtime_events;
	GHashTable *methods; /* struct jit_code, by id */
	GHashTable *classes; /* their addresses, by signature */
	/* The samples of unfinished waits, by the thread's Java id */
	GHashTable *blocked;
};

static u32 tag_of(const GPtrArray *tags, enum journal_event_kind kind)
{
	for (guint i = 0; i < tags->len; i++) {
		if (((const struct tag *)tags->pdata[i])->kind == kind)
			return i;
	}
	return NO_TAG;
}

static u64 journal_time(const struct reading *reading,
			const struct jitprof_record *record)
{
	return record->time - reading->space->clock_offset;
}

static u64 next_address(struct reading *reading)
{
	return JOURNAL_BYTECODE_LOGGED +
	       reading->recording->codemap.codes->len * JOURNAL_BYTECODE_STEP;
}

static void take_method(struct reading *reading,
			const struct agent_method *method)
{
	if (method->record.size >= sizeof(*method) &&
	    !g_hash_table_lookup(reading->methods, hash_key(method->id)))
		g_hash_table_insert(
			reading->methods, hash_key(method->id),
			bytecode_add_method(&reading->recording->codemap,
					    reading->space,
					    next_address(reading), method));
}

static void take_thread(struct reading *reading,
			const struct agent_thread *thread)
{
	u32 tid = space_tid(reading->space, thread->tid);

	if (tid)
		threads_name_by_runtime(&reading->recording->threads,
					reading->space->pid, tid,
					journal_time(reading, &thread->record),
					thread->name, thread->runtime_id);
}

static void take_lost_code(struct reading *reading,
			   const struct jitprof_lost_record *lost)
{
	reading->recording->quality.code_events_lost += lost->count;
	reading->space->lost_code = true;
}

static void take_beginning(struct reading *reading,
			   const struct agent_begin *begin)
{
	reading->alloc_interval = begin->alloc_interval;
	reading->recording->quality.agents++;
}

static void take_description(struct reading *reading,
			     const struct jitprof_record *record)
{
	const struct jitprof_lost_record *lost = (const void *)record;
	struct quality *quality = &reading->recording->quality;

	if (record->type == AGENT_BEGIN &&
	    record->size >= sizeof(struct agent_begin))
		take_beginning(reading, (const void *)record);
	else if (record->type == AGENT_RUNTIME_EVENT)
		gathered_add_logged(reading->recording->runtime_events,
				    reading->space, (const void *)record);
	else if (record->type == AGENT_EVENTS_LOST &&
		 record->size >= sizeof(*lost))
		reading->lost_runtime_events += lost->count;
	else if (record->type == AGENT_METHOD)
		take_method(reading, (const void *)record);
	else if (record->type == AGENT_THREAD &&
		 record_holds_text(record, sizeof(struct agent_thread)))
		take_thread(reading, (const void *)record);
	else if (record->type == AGENT_REMARK &&
		 record_holds_text(record, sizeof(struct agent_remark)))
		g_ptr_array_add(
			quality->remarks,
			g_strdup_printf(
				"%s %u: %s", runtime_with_agent()->name,
				reading->space->pid,
				((const struct agent_remark *)record)->text));
	else if (record->type == AGENT_LOST && record->size >= sizeof(*lost))
		quality->samples_lost += lost->count;
	else if (record->type == AGENT_CODE_LOST &&
		 record->size >= sizeof(*lost))
		take_lost_code(reading, lost);
}

static u64 class_address(struct reading *reading, const char *signature)
{
	u64 addr = GPOINTER_TO_SIZE(
		g_hash_table_lookup(reading->classes, signature));

	if (!addr) {
		addr = next_address(reading);
		bytecode_add_class(&reading->recording->codemap, reading->space,
				   addr, signature);
		g_hash_table_insert(reading->classes, (void *)signature,
				    GSIZE_TO_POINTER(addr));
	}
	return addr;
}

/*
 * Returns the frame's address plus 1, as a return address would be. A method whose record was lost
 * gets an address that has no code.
 */
static u64 frame_address(const struct reading *reading,
			 const struct agent_frame *frame)
{
	const struct jit_code *jit =
		g_hash_table_lookup(reading->methods, hash_key(frame->method));

	if (!jit)
		return JOURNAL_BYTECODE_BASE;
	return jit->code.addr +
	       CLAMP(frame->bytecode_index, 0, (s64)jit->code.size - 1) + 1;
}

/* Returns NULL if the event is malformed, was not asked for, or is outside the recording's time. */
static struct jitprof_sample_record *add_sample(struct reading *reading,
						const struct agent_event *event,
						u32 tag)
{
	const struct profile *profile = reading->recording->profile;
	size_t size = sizeof(struct jitprof_sample_record) +
		      (event->depth + 1) * sizeof(u64);
	u64 time = journal_time(reading, &event->record);
	struct jitprof_sample_record *sample;

	/* An event from just before a rotation was logged too late for the previous journal. */
	if (reading->recording->journal.start->flags &
		    (JOURNAL_START_CONTINUES | JOURNAL_START_MERGED) &&
	    profile->start_time - time < DELAY_MAX)
		time = profile->start_time;
	if (tag == NO_TAG || time < profile->start_time ||
	    time > profile->end_time || event->depth > AGENT_FRAMES_MAX ||
	    !record_holds_text(&event->record,
			       sizeof(*event) +
				       event->depth * sizeof(*event->frames)))
		return NULL;

	sample = g_malloc(size);
	*sample = (struct jitprof_sample_record){
		.record = { JITPROF_RECORD_SAMPLE, size, time },
		.pid = reading->space->pid,
		.tid = space_tid(reading->space, event->tid) ?:
			       reading->space->pid,
		.tag = tag,
		.flags = JOURNAL_SAMPLE_UNWOUND |
			 (event->is_cut ? JITPROF_SAMPLE_TRUNCATED :
					  JOURNAL_SAMPLE_WHOLE),
		.nr_user = event->depth + 1,
	};
	sample->ips[0] =
		class_address(reading,
			      (const char *)&event->frames[event->depth]);
	for (u32 i = 0; i < event->depth; i++)
		sample->ips[i + 1] = frame_address(reading, &event->frames[i]);
	g_ptr_array_add(reading->recording->made_samples, sample);
	return sample;
}

/* The JVM samples bytes at random, so a larger object is likelier to be hit. */
static u64 bytes_represented(u64 size, u64 interval)
{
	double chance = -expm1(-(double)size / (double)MAX(interval, 1));

	return size && size < UINT64_MAX / 4 ?
		       (u64)llround((double)size / chance) :
		       0;
}

/* A wait lasts until the end of the recording, unless an AGENT_ENTERED record ends it. */
static void take_event(struct reading *reading, const struct agent_event *event)
{
	u64 end = reading->recording->profile->end_time;
	struct jitprof_sample_record *sample;
	void *waiter = hash_key(event->value);

	if (event->record.type == AGENT_ALLOCATED) {
		sample = add_sample(reading, event, reading->alloc_tag);
		if (sample)
			sample->period =
				bytes_represented(event->value,
						  reading->alloc_interval);
	} else if (event->record.type == AGENT_BLOCKED) {
		sample = add_sample(reading, event, reading->lock_tag);
		if (sample)
			sample->period = end - sample->record.time;
		g_hash_table_insert(reading->blocked, waiter, sample);
	} else if (event->record.type == AGENT_ENTERED) {
		sample = g_hash_table_lookup(reading->blocked, waiter);
		if (sample)
			sample->period =
				CLAMP(journal_time(reading, &event->record),
				      sample->record.time, end) -
				sample->record.time;
		g_hash_table_remove(reading->blocked, waiter);
	}
}

void agent_log_read(struct recording *recording, const struct code_file *file,
		    const GPtrArray *tags)
{
	const struct file_user *user = (const void *)file->users->data;
	struct cursor all = file->bytes, rest = all;
	g_autoptr(GHashTable) methods = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) classes =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) blocked = g_hash_table_new(NULL, NULL);
	struct reading reading = {
		.recording = recording,
		.space = codemap_space(&recording->codemap, user->pid,
				       user->time),
		.alloc_tag = tag_of(tags, JOURNAL_EVENT_ALLOC),
		.lock_tag = tag_of(tags, JOURNAL_EVENT_LOCK),
		.methods = methods,
		.classes = classes,
		.blocked = blocked,
	};
	const struct jitprof_record *record;

	while ((record = record_take(&rest)))
		take_description(&reading, record);
	if (reading.lost_runtime_events)
		g_ptr_array_add(
			recording->quality.remarks,
			g_strdup_printf(
				"process %u DROPPED EVENTS, so the counts of -e jit are too low; see that the recording has room, and that the process has no more than 256 workers at once",
				user->pid));
	while ((record = record_take(&all))) {
		if (record->size >= sizeof(struct agent_event))
			take_event(&reading, (const void *)record);
	}
}
