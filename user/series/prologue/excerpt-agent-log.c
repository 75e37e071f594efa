// SPDX-License-Identifier: GPL-2.0-only
/* The excerpt of an agent's log. Its samples are carried over by series/prologue/samples.c. */

#include "journal/record.h"
#include "protocol/agent-log.h"
#include "series/prologue/excerpt.h"

/* A sample may also be logged a while after its time. */
#define METHOD_AGE_MAX (2 * AGENT_METHOD_LIFE_NS)

static bool matters(const struct carried *carried, const struct space *space,
		    const struct jitprof_record *record)
{
	const struct agent_thread *thread = (const void *)record;
	u64 end = carried->live.time + space->clock_offset;

	if (record->type == AGENT_METHOD)
		return record->time + METHOD_AGE_MAX > end;
	if (record->type == AGENT_THREAD && record->size >= sizeof(*thread))
		return record->time >= end ||
		       carried_thread(carried, space->pid,
				      space_tid(space, thread->tid),
				      record->time - space->clock_offset);
	return record->type == AGENT_BEGIN || record->type == AGENT_REMARK;
}

void excerpt_agent_log(struct excerpt *excerpt)
{
	const struct file_user *user = (const void *)excerpt->file->users->data;
	const struct space *space =
		codemap_space(&excerpt->carried->ended->codemap, user->pid,
			      user->time);
	struct cursor rest = excerpt->file->bytes;
	const struct jitprof_record *record;

	while ((record = record_take(&rest))) {
		if (matters(excerpt->carried, space, record))
			excerpt_add(excerpt, record, record->size);
	}
	excerpt_add_rest(excerpt, rest.pos);
}
