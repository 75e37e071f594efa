// SPDX-License-Identifier: GPL-2.0-only

#include "name/agent-log.h"
#include "base/search.h"
#include "journal/record.h"
#include "name/gathered-events.h"
#include "name/samples/threads.h"
#include "runtime/runtime.h"

struct reading {
	struct recording *recording;
	struct space *space;
	struct sampler *sampler;
	u64 alloc_interval;
	u64 lost_runtime_events;
};

static u64 journal_time(const struct reading *reading,
			const struct jitprof_record *record)
{
	return record->time - reading->space->clock_offset;
}

static void take_thread(struct reading *reading,
			const struct agent_thread *thread)
{
	u32 tid = space_tid(reading->space, thread->tid);

	g_hash_table_insert(reading->sampler->tids,
			    hash_key(thread->runtime_id),
			    GUINT_TO_POINTER(thread->tid));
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

static void take_record(struct reading *reading,
			const struct jitprof_record *record)
{
	const struct jitprof_lost_record *lost = (const void *)record;
	struct quality *quality = &reading->recording->quality;

	if (record->type == AGENT_BEGIN &&
	    record->size >= sizeof(struct agent_begin))
		reading->alloc_interval =
			((const struct agent_begin *)record)->alloc_interval;
	else if (record->type == AGENT_RUNTIME_EVENT)
		gathered_add_logged(reading->recording->runtime_events,
				    reading->space, (const void *)record);
	else if (record->type == AGENT_EVENTS_LOST &&
		 record->size >= sizeof(*lost))
		reading->lost_runtime_events += lost->count;
	else if (record->type == AGENT_METHOD)
		sampler_add_method(reading->sampler, (const void *)record);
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
	else
		gathered_samples_add_logged(&reading->recording->runtime_samples,
					    reading->sampler, record,
					    reading->alloc_interval);
}

void agent_log_read(struct recording *recording, const struct code_file *file)
{
	const struct file_user *user = (const void *)file->users->data;
	struct space *space =
		codemap_space(&recording->codemap, user->pid, user->time);
	struct reading reading = { recording, space,
				   gathered_sampler(&recording->runtime_samples,
						    space) };
	struct cursor rest = file->bytes;
	const struct jitprof_record *record;

	/* An older agent has no record of the events that it gives. */
	reading.sampler->gives = SAMPLED_ALLOC | SAMPLED_LOCK;
	while ((record = record_take(&rest)))
		take_record(&reading, record);
	if (reading.lost_runtime_events)
		g_ptr_array_add(
			recording->quality.remarks,
			g_strdup_printf(
				"process %u DROPPED EVENTS, so the counts of -e jit are too low; see that the recording has room, and that the process has no more than 256 workers at once",
				user->pid));
}
