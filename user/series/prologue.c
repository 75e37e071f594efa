// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "journal/record.h"
#include "name/samples/threads.h"
#include "series/excerpt.h"
#include "series/prologue.h"

struct prologue {
	struct carried carried;
	struct codemap *map;
	struct journal_writer *out;
};

static struct space *live_code_space(const struct prologue *prologue, u32 pid,
				     u64 time)
{
	struct space *space = history_at(&prologue->map->spaces, pid, time);

	return live_code_has(&prologue->carried.standing, space) ? space : NULL;
}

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

/* What @record is a view of, if that still matters; else NULL. */
static void *subject_of(const struct prologue *prologue,
			const struct jitprof_record *record)
{
	const struct journal_thread_view *thread = (const void *)record;
	const struct journal_view *view = (const void *)record;

	if (record->type == JOURNAL_VIEW)
		return live_code_space(prologue, view->pid, record->time);
	if (record->type == JOURNAL_THREAD_VIEW)
		return carried_thread(&prologue->carried, thread->pid,
				      thread->tid, record->time);
	return NULL;
}

static void write_births_and_views(struct prologue *prologue)
{
	const struct journal *journal = &prologue->carried.ended->journal;
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
	const struct jitprof_record *record;

	journal_for_each_other(journal, record)
		g_hash_table_insert(latest, subject_of(prologue, record),
				    (void *)record);
	g_hash_table_remove(latest, NULL);
	journal_for_each_other(journal, record) {
		if (is_live_birth(prologue, record) ||
		    g_hash_table_lookup(latest, subject_of(prologue, record)) ==
			    record)
			journal_append(prologue->out, record);
	}
}

static void write_name(struct prologue *prologue, u32 pid, u32 tid)
{
	u64 time = prologue->carried.standing.time;
	const char *name =
		threads_comm(&prologue->carried.ended->threads, tid, time);
	struct journal_comm comm = { RECORD_HEAD(comm, JOURNAL_COMM, time), pid,
				     tid };

	if (name)
		journal_append_text(prologue->out, &comm, sizeof(comm), name);
}

/* A process goes by the name of its first thread, also when that has ended. */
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

/* As a snapshot would show it. One that has ended is here for a child that has it still. */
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

/* Code from a file is only noted here, for that file's excerpt. */
static void write_code(struct prologue *prologue, const struct space *space,
		       struct spans *spans)
{
	g_autoptr(GPtrArray) seen =
		live_code_spans(&prologue->carried.standing, space, spans);

	for (guint i = 0; i < seen->len; i++) {
		const struct span *span = seen->pdata[i];
		const struct jit_code *jit = span->value;

		if (!jit->source)
			continue;
		carried_add(&prologue->carried, jit->source, span->start);
		if (jit->origin == ORIGIN_MODULE)
			write_region(prologue, space, span);
	}
}

static void write_space(struct prologue *prologue, struct space *space)
{
	g_autoptr(GPtrArray) mappings =
		live_code_spans(&prologue->carried.standing, space,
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
	write_births_and_views(&prologue);
	g_hash_table_foreach(living->by_pid, write_names, &prologue);
	for (guint i = 0; i < spaces->len; i++) {
		if (live_code_has(&prologue.carried.standing, spaces->pdata[i]))
			write_space(&prologue, spaces->pdata[i]);
	}
	excerpts_write(&prologue.carried, prologue.out);
	journal_append(prologue.out, &end.record);

	carried_exit(&prologue.carried);
	return journal_writer_close(prologue.out);
}
