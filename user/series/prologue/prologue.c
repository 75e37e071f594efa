// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "journal/record.h"
#include "journal/table.h"
#include "name/samples/threads.h"
#include "series/prologue/events.h"
#include "series/prologue/excerpt.h"
#include "series/prologue/prologue.h"
#include "series/prologue/samples.h"

/* A new way of carrying a record over has to be handled here. */
#pragma GCC diagnostic error "-Wswitch"

struct prologue {
	struct carried carried;
	struct codemap *map;
	struct journal_writer *out;
};

static struct space *live_code_space(const struct prologue *prologue, u32 pid,
				     u64 time)
{
	struct space *space = history_at(&prologue->map->spaces, pid, time);

	return live_code_has(&prologue->carried.live, space) ? space : NULL;
}

/* Whether @record is a fork or an exec, and its address space is still needed. */
static bool is_live_birth(const struct prologue *prologue,
			  const struct jitprof_record *record)
{
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;

	if (record->type == JOURNAL_FORK && fork->pid != fork->parent_pid)
		return live_code_space(prologue, fork->pid, record->time);
	return record->type == JOURNAL_COMM &&
	       comm->flags & JOURNAL_COMM_EXEC &&
	       live_code_space(prologue, comm->pid, record->time);
}

/* A type of record, and the address space or the thread that a record describes. */
struct topic {
	u32 type;
	const void *subject;
};

static guint hash_topic(const void *topic)
{
	return g_direct_hash(((const struct topic *)topic)->subject);
}

static gboolean same_topic(const void *left, const void *right)
{
	const struct topic *a = left, *b = right;

	return a->type == b->type && a->subject == b->subject;
}

/* Adds a topic to the set @seen. Returns false if it was there, or if @subject is NULL. */
static bool is_new_topic(GHashTable *seen, u32 type, const void *subject)
{
	struct topic topic = { type, subject };

	return subject &&
	       g_hash_table_add(seen, g_memdup2(&topic, sizeof(topic)));
}

/* Must be asked of the newest record first. @seen is a set of struct topic. */
static bool is_copied(const struct prologue *prologue, GHashTable *seen,
		      const struct jitprof_record *record)
{
	const struct journal_task *task = (const void *)record;

	switch (record_carry_of(record)) {
	case CARRY_IF_BIRTH:
		return is_live_birth(prologue, record);
	case CARRY_LATEST_OF_PROCESS:
		return is_new_topic(seen, record->type,
				    live_code_space(prologue, task->pid,
						    record->time));
	case CARRY_LATEST_OF_THREAD:
		return is_new_topic(seen, record->type,
				    carried_thread(&prologue->carried,
						   task->pid, task->tid,
						   record->time));
	case CARRY_NEVER:
	case CARRY_BY_CAPTURE:
	case CARRY_REBUILT:
		break;
	}
	return false;
}

/* Writes the records that are carried over unchanged, in their old order. */
static void copy_records(struct prologue *prologue)
{
	const GPtrArray *records = prologue->carried.ended->journal.others;
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(hash_topic, same_topic, g_free, NULL);
	g_autoptr(GPtrArray) copied = g_ptr_array_new();

	for (guint i = records->len; i--;) {
		if (is_copied(prologue, seen, records->pdata[i]))
			g_ptr_array_add(copied, records->pdata[i]);
	}
	for (guint i = copied->len; i--;)
		journal_append(prologue->out, copied->pdata[i]);
}

static void write_name(struct prologue *prologue, u32 pid, u32 tid)
{
	u64 time = prologue->carried.live.time;
	const char *name =
		threads_comm(&prologue->carried.ended->threads, tid, time);
	struct journal_comm comm = { RECORD_HEAD(comm, JOURNAL_COMM, time), pid,
				     tid };

	if (name)
		journal_append_text(prologue->out, &comm, sizeof(comm), name);
}

/* A process has the name of its first thread, even after that thread has ended. */
static void write_names(void *pid, void *value, void *prologue)
{
	const struct process *process = value;
	GHashTableIter iter;
	void *tid;

	write_name(prologue, process->pid, process->pid);
	g_hash_table_iter_init(&iter, process->threads);
	while (g_hash_table_iter_next(&iter, &tid, NULL)) {
		if (tid != pid)
			write_name(prologue, process->pid,
				   GPOINTER_TO_UINT(tid));
	}
}

/*
 * Writes registered code as a snapshot would show it. Code that has been unloaded is here
 * because a forked child still has it, and is followed by its unload.
 */
static void write_region(struct prologue *prologue, const struct space *space,
			 const struct span *span)
{
	const struct jitprof_record *source =
		((const struct jit_code *)span->value)->source;
	g_autofree struct jitprof_code_record *code =
		g_memdup2(source, source->size);

	code->record.type = JITPROF_RECORD_PRESENT;
	code->record.time = MAX(span->from, space->born);
	code->addr = span->start;
	code->since = span->from;
	journal_append(prologue->out, &code->record);
	if (span->until == TIME_NEVER)
		return;
	*code = (struct jitprof_code_record){
		RECORD_HEAD(*code, JITPROF_RECORD_UNLOAD, span->until),
		code->pid, code->tid, code->id
	};
	journal_append(prologue->out, &code->record);
}

/* Reported code that has gone is followed by a report of that, as in write_region(). */
static void write_report(struct prologue *prologue, const struct span *span)
{
	const struct journal_report *load =
		((const struct jit_code *)span->value)->source;
	struct journal_report unload = {
		RECORD_HEAD(unload, JOURNAL_REPORT, span->until),
		load->pid,
		load->tid,
		load->start,
		load->size,
	};

	journal_append(prologue->out, &load->record);
	if (span->until != TIME_NEVER)
		journal_append(prologue->out, &unload.record);
}

/* Code from a runtime's file is only marked as carried here. The file's excerpt writes it. */
static void write_code(struct prologue *prologue, const struct space *space,
		       struct spans *spans)
{
	g_autoptr(GPtrArray) seen =
		live_code_spans(&prologue->carried.live, space, spans);

	for (guint i = 0; i < seen->len; i++) {
		const struct span *span = seen->pdata[i];
		const struct jit_code *jit = span->value;

		if (!jit->source)
			continue;
		carried_add(&prologue->carried, jit->source, span->start);
		if (jit->origin == ORIGIN_MODULE)
			write_region(prologue, space, span);
		else if (jit->origin == ORIGIN_REPORT)
			write_report(prologue, span);
	}
}

static void write_space(struct prologue *prologue, struct space *space)
{
	g_autoptr(GPtrArray) mappings = live_code_spans(&prologue->carried.live,
							space,
							&space->mappings);

	for (guint i = 0; i < mappings->len; i++)
		journal_append(prologue->out,
			       ((struct span *)mappings->pdata[i])->value);
	write_code(prologue, space, &space->code);
	write_code(prologue, space, &space->listed);
}

int prologue_write(struct recording *ended, const struct processes *living,
		   const struct folder *dir)
{
	struct journal_end end = { RECORD_HEAD(end, JOURNAL_END,
					       ended->profile->end_time) };
	struct prologue prologue = { .map = &ended->codemap };
	const GPtrArray *spaces = ended->codemap.spaces.values;

	if (journal_writer_create(dir, JOURNAL_PROLOGUE_NAME, &prologue.out))
		return -1;
	carried_init(&prologue.carried, ended, living);

	journal_append(prologue.out, &ended->journal.start->record);
	copy_records(&prologue);
	g_hash_table_foreach(living->by_pid, write_names, &prologue);
	for (guint i = 0; i < spaces->len; i++) {
		if (live_code_has(&prologue.carried.live, spaces->pdata[i]))
			write_space(&prologue, spaces->pdata[i]);
	}
	prologue_write_events(&prologue.carried, prologue.out);
	prologue_write_samples(&prologue.carried, prologue.out);
	excerpts_write(&prologue.carried, prologue.out);
	journal_append(prologue.out, &end.record);

	carried_exit(&prologue.carried);
	return journal_writer_close(prologue.out);
}
