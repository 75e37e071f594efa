// SPDX-License-Identifier: GPL-2.0-only
/* The excerpt of an agent's log. No event may be counted in two recordings. */

#include "base/search.h"
#include "journal/record.h"
#include "protocol/agent-log.h"
#include "series/prologue/excerpt.h"

/* An event may also be logged a while after its time. */
#define METHOD_AGE_MAX (2 * AGENT_METHOD_LIFE_NS)

struct log {
	struct excerpt *excerpt;
	const struct space *space;
	u64 end; /* of the recording, on the JVM's clock */
	GHashTable *blocked; /* the unfinished waits, by the thread's Java id */
	GHashTable *methods; /* the set of ids that those waits still need */
};

static bool is_event(const struct jitprof_record *record)
{
	return record->type >= AGENT_ALLOCATED &&
	       record->type <= AGENT_ENTERED &&
	       record->size >= sizeof(struct agent_event);
}

static void find_blocked(struct log *log)
{
	struct cursor rest = log->excerpt->file->bytes;
	const struct jitprof_record *record;

	while ((record = record_take(&rest))) {
		const struct agent_event *event = (const void *)record;

		if (is_event(record) && record->type != AGENT_ALLOCATED &&
		    record->time <= log->end)
			g_hash_table_insert(log->blocked,
					    hash_key(event->value),
					    record->type == AGENT_BLOCKED ?
						    (void *)record :
						    NULL);
	}
}

static void need_methods(void *waiter, void *value, void *methods)
{
	const struct agent_event *event = value;
	size_t room = event ? event->record.size - sizeof(*event) : 0;

	for (size_t i = 0;
	     i < room / sizeof(*event->frames) && i < event->depth; i++)
		g_hash_table_add(methods, hash_key(event->frames[i].method));
}

static bool matters(struct log *log, const struct jitprof_record *record)
{
	const struct agent_method *method = (const void *)record;
	const struct agent_thread *thread = (const void *)record;
	const struct space *space = log->space;

	if (record->type == AGENT_METHOD && record->size >= sizeof(*method))
		return g_hash_table_remove(log->methods,
					   hash_key(method->id)) ||
		       record->time + METHOD_AGE_MAX > log->end;
	if (record->type == AGENT_THREAD && record->size >= sizeof(*thread))
		return record->time >= log->end ||
		       carried_thread(log->excerpt->carried, space->pid,
				      space_tid(space, thread->tid),
				      record->time - space->clock_offset);
	return record->type == AGENT_BEGIN || record->type == AGENT_REMARK ||
	       (is_event(record) && record->time > log->end);
}

/* Restamps an unfinished wait, so that its remainder begins with the next recording. */
static void write_wait(struct log *log, const struct agent_event *event)
{
	struct jitprof_record head = event->record;

	head.time = log->end;
	excerpt_add_as(log->excerpt, event, &head, sizeof(head));
	excerpt_add(log->excerpt, &event->value, head.size - sizeof(head));
}

void excerpt_agent_log(struct excerpt *excerpt)
{
	const struct file_user *user = (const void *)excerpt->file->users->data;
	const struct space *space =
		codemap_space(&excerpt->carried->ended->codemap, user->pid,
			      user->time);
	g_autoptr(GHashTable) methods = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) blocked = g_hash_table_new(NULL, NULL);
	struct log log = { excerpt, space,
			   excerpt->carried->live.time + space->clock_offset,
			   blocked, methods };
	const struct process *process =
		processes_find(excerpt->carried->living, user->pid);
	struct cursor rest = excerpt->file->bytes;
	const struct jitprof_record *record;

	/* The threads of a process that has ended are no longer waiting. */
	if (process && !process_has_exited(process))
		find_blocked(&log);
	g_hash_table_foreach(blocked, need_methods, methods);
	while ((record = record_take(&rest))) {
		const struct agent_event *event = (const void *)record;

		if (matters(&log, record))
			excerpt_add(excerpt, record, record->size);
		else if (is_event(record) &&
			 g_hash_table_lookup(blocked, hash_key(event->value)) ==
				 record)
			write_wait(&log, event);
	}
	excerpt_add_rest(excerpt, rest.pos);
}
