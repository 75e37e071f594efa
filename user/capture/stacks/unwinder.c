// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "capture/stacks/lookahead.h"
#include "capture/stacks/unwinder.h"
#include "journal/record.h"
#include "process/timens.h"

/*
 * The limit on the bytes of stack copies that wait to be unwound again, in all processes together.
 */
#define WAITING_MAX (256U << 20)
#define YOUTH (3 * NSEC_PER_SEC)
#define STEP_MS_IN_YOUTH 20
/* Bun writes its jitdump from a queue, usually within a few milliseconds. */
#define LATE_WRITERS_DELAY (40 * NSEC_PER_MSEC)

struct unwinder {
	struct recorder *recorder;
	const struct live_runtimes *live;
	GHashTable *states; /* by pid */
	struct lookahead *lookahead;
	u64 batch; /* counts from 1 */
	u64 waiting;
	/* When the latest frame reader or jitdump appeared, or the unwinder was created */
	u64 last_birth;
	bool has_late_writer; /* these two are of any process, as of the last drain */
	bool has_reader;
	int readers_patience_ms; /* the least that any frame reader has asked for */
};

struct unwinder *unwinder_create(struct recorder *recorder,
				 const struct live_runtimes *live,
				 u32 max_threads)
{
	struct unwinder *unwinder = g_new(struct unwinder, 1);
	GHashTable *states = unwind_states_create();

	*unwinder = (struct unwinder){
		.recorder = recorder,
		.live = live,
		.states = states,
		.lookahead = lookahead_create(recorder, states, max_threads),
		.batch = 1,
		.last_birth = kernel_time_ns(),
		.readers_patience_ms = INT_MAX,
	};
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	lookahead_destroy(unwinder->lookahead);
	g_hash_table_unref(unwinder->states);
	g_free(unwinder);
}

void unwinder_write_batch(struct unwinder *unwinder,
			  struct jitprof_record **records, size_t count,
			  record_fn *write, void *context)
{
	lookahead_write_batch(unwinder->lookahead, records, count,
			      unwinder->batch, write, context);
}

void unwinder_pause(struct unwinder *unwinder)
{
	lookahead_pause(unwinder->lookahead);
}

/* The result has JOURNAL_SAMPLE_AWAITS if code that has not been announced yet may change it. */
static struct jitprof_sample_record *unwind(
	struct unwinder *unwinder, const struct process *process,
	struct unwind_state *state, const struct jitprof_sample_record *sample)
{
	struct walk_order order = {
		.process = process,
		.sample = sample,
		.state = state,
		.reader = state->reader,
		.journal = unwinder->recorder->journal,
		.batch = unwinder->batch,
	};
	struct jitprof_sample_record *unwound =
		lookahead_walk(unwinder->lookahead, &order);

	if (unwinder->live)
		live_cut_unreliable_frames(unwinder->live, process, unwound);
	return unwound;
}

void unwinder_write_sample(struct unwinder *unwinder,
			   const struct process *process,
			   const struct jitprof_sample_record *sample)
{
	struct unwind_state *state =
		unwind_states_get(unwinder->states, process->pid);
	struct jitprof_sample_record *unwound =
		unwind(unwinder, process, state, sample);

	/* An imported jitdump has been read to its end. */
	if (unwinder->recorder->is_imported)
		unwound->flags &= ~JOURNAL_SAMPLE_AWAITS;
	if (unwound->flags & JOURNAL_SAMPLE_AWAITS &&
	    unwinder->waiting < WAITING_MAX &&
	    disk_queue_push(&state->waiting, &sample->record))
		unwinder->waiting += sample->record.size;
	recorder_write_sample(unwinder->recorder, process, unwound);
}

static void amend(struct unwinder *unwinder, const struct process *process,
		  struct unwind_state *state, bool is_last)
{
	struct jitprof_sample_record *sample;

	unwinder->waiting -= disk_queue_size(&state->waiting);
	if (!process || !generated_has_data(state->generated))
		disk_queue_clear(&state->waiting);
	while ((sample = disk_queue_peek(&state->waiting))) {
		struct jitprof_sample_record *unwound =
			unwind(unwinder, process, state, sample);

		if (unwound->flags & JOURNAL_SAMPLE_AWAITS && !is_last)
			break;
		unwound->record.type = JOURNAL_AMENDMENT;
		recorder_write_sample(unwinder->recorder, process, unwound);
		disk_queue_pop(&state->waiting, &sample->record);
		g_free(sample);
	}
	g_free(sample);
	unwinder->waiting += disk_queue_size(&state->waiting);
}

static void catch_up(void *pid, void *value, void *context)
{
	struct unwinder *unwinder = context;
	struct unwind_state *state = value;

	if (state->reader) {
		int patience_ms =
			state->reader->ops->begin_batch(state->reader);

		unwinder->has_reader |= frame_reader_steps(state->reader);
		unwinder->readers_patience_ms =
			MIN(unwinder->readers_patience_ms, patience_ms);
	}
	if (generated_read_dump(state->generated) &&
	    generated_has_code(state->generated))
		amend(unwinder,
		      processes_find(&unwinder->recorder->processes,
				     GPOINTER_TO_UINT(pid)),
		      state, false);
	unwinder->has_late_writer |= state->is_written_late;
}

void unwinder_catch_up(struct unwinder *unwinder)
{
	unwinder->readers_patience_ms = INT_MAX;
	unwinder->has_late_writer = false;
	unwinder->has_reader = false;
	unwinder->batch++;
	images_trim_rules(unwinder->recorder->images);
	g_hash_table_foreach(unwinder->states, catch_up, unwinder);
}

static void forget(struct unwinder *unwinder, u32 pid,
		   const struct process *process)
{
	struct unwind_state *state = unwind_states_find(unwinder->states, pid);

	if (!state)
		return;
	generated_read_dump(state->generated);
	amend(unwinder, process, state, true);
	unwinder->waiting -= disk_queue_size(&state->waiting);
	g_hash_table_remove(unwinder->states, GUINT_TO_POINTER(pid));
}

void unwinder_finish_process(struct unwinder *unwinder,
			     const struct process *process)
{
	forget(unwinder, process->pid, process);
}

void unwinder_begin_journal(struct unwinder *unwinder, u64 time)
{
	GHashTableIter iter;
	struct unwind_state *state;
	void *pid;

	unwinder->waiting = 0;
	g_hash_table_iter_init(&iter, unwinder->states);
	while (g_hash_table_iter_next(&iter, &pid, (void **)&state)) {
		disk_queue_clear(&state->waiting);
		generated_advance(state->generated, time);
		if (state->reader)
			state->reader->ops->begin_journal(state->reader);
		if (!processes_find(&unwinder->recorder->processes,
				    GPOINTER_TO_UINT(pid)))
			g_hash_table_iter_remove(&iter);
	}
}

void unwinder_follow_dump(struct unwinder *unwinder,
			  const struct process *process, int fd,
			  bool is_written_late)
{
	struct unwind_state *state =
		unwind_states_get(unwinder->states, process->pid);

	state->is_written_late = is_written_late;
	generated_follow(state->generated, fd, &process->view);
	generated_read_dump(state->generated);
	unwinder->last_birth = kernel_time_ns();
}

static void apply_fork(struct unwinder *unwinder,
		       const struct journal_fork *fork)
{
	struct unwind_state *parent =
		unwind_states_find(unwinder->states, fork->parent_pid);

	if (fork->pid == fork->parent_pid)
		return;
	forget(unwinder, fork->pid,
	       processes_find(&unwinder->recorder->processes, fork->pid));
	if (parent && generated_has_data(parent->generated))
		unwind_states_add(unwinder->states, fork->pid,
				  generated_inherit(parent->generated,
						    fork->record.time));
}

/* A new mapping may have given the process a frame reader. */
static void apply_mmap(struct unwinder *unwinder,
		       const struct journal_mmap *map)
{
	struct frame_reader *reader =
		unwinder->live ? live_frame_reader(unwinder->live, map->pid) :
				 NULL;
	struct unwind_state *state =
		reader ? unwind_states_get(unwinder->states, map->pid) : NULL;

	if (!state || state->reader)
		return;

	state->reader = reader;
	if (frame_reader_steps(reader))
		generated_stop_copying_code(state->generated);
	unwinder->last_birth = kernel_time_ns();
}

/*
 * Generated code can be read only while its process lives, so the rings are drained often while a
 * process is young.
 */
int unwinder_patience_ms(const struct unwinder *unwinder)
{
	bool is_young = kernel_time_ns() < unwinder->last_birth + YOUTH;

	return MIN(unwinder->readers_patience_ms,
		   is_young ? STEP_MS_IN_YOUTH : INT_MAX);
}

/* No sample waits if a frame reader needs its process's memory, which changes, to find the frames. */
u64 unwinder_delay(const struct unwinder *unwinder)
{
	return unwinder->has_late_writer && !unwinder->has_reader ?
		       LATE_WRITERS_DELAY :
		       0;
}

void unwinder_apply(struct unwinder *unwinder,
		    const struct jitprof_record *record)
{
	const struct jitprof_code_record *code = (const void *)record;
	const struct journal_comm *comm = (const void *)record;

	if (record_is_code(record))
		generated_apply(unwind_states_get(unwinder->states, code->pid)
					->generated,
				code);
	else if (record->type == JOURNAL_FORK)
		apply_fork(unwinder, (const void *)record);
	else if (record->type == JOURNAL_MMAP)
		apply_mmap(unwinder, (const void *)record);
	else if (record_is_exec(record))
		forget(unwinder, comm->pid,
		       processes_find(&unwinder->recorder->processes,
				      comm->pid));
}
