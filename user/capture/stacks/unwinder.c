// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "capture/stacks/code-pages.h"
#include "capture/stacks/disk-queue.h"
#include "capture/stacks/unwinder.h"
#include "journal/record.h"
#include "process/timens.h"
#include "unwind/cfi.h"
#include "unwind/walk.h"

/*
 * The limit on the bytes of stack copies that wait to be unwound again, in all processes together.
 */
#define WAITING_MAX (256U << 20)
#define YOUTH (3 * NSEC_PER_SEC)
#define STEP_MS_IN_YOUTH 20
/* Bun writes its jitdump from a queue, usually within a few milliseconds. */
#define LATE_WRITERS_DELAY (40 * NSEC_PER_MSEC)

#define PLACE_BITS 12

/* What find_memory() has found at an address. It holds for one layout of a process's mappings. */
struct place {
	u64 addr;
	u64 layout;
	u64 generation; /* cfi_generation */
	const struct rule *rule; /* or NULL, in anonymous memory */
};

/* The unwinder's state for a process that has been sampled, or that generates code. */
struct state {
	struct generated *generated;
	/* Owned by the process's runtime; or NULL */
	struct frame_reader *reader;
	bool is_written_late; /* its jitdump gets records after their code has begun to run */
	struct sites sites;
	struct disk_queue waiting;
};

struct unwinder {
	struct recorder *recorder;
	const struct live_runtimes *live;
	GHashTable *states; /* by pid */
	struct rule *frame_pointer;
	struct code_pages *pages;
	struct place *places; /* a cache, by address and layout */
	u64 waiting;
	/* When the latest frame reader or jitdump appeared, or the unwinder was created */
	u64 last_birth;
	bool has_late_writer; /* these two are of any process, as of the last drain */
	bool has_reader;
	int readers_patience_ms; /* the least that any frame reader has asked for */

	/* The state of the current walk */
	const struct process *process;
	struct generated *generated;
	u64 time;
	struct jitprof_sample_record *unwound; /* the walk's result */
};

static void destroy_state(void *data)
{
	struct state *state = data;

	generated_destroy(state->generated);

	sites_exit(&state->sites);
	disk_queue_clear(&state->waiting);
	g_free(state);
}

struct unwinder *unwinder_create(struct recorder *recorder,
				 const struct live_runtimes *live)
{
	struct unwinder *unwinder = g_new(struct unwinder, 1);

	*unwinder = (struct unwinder){
		.recorder = recorder,
		.live = live,
		.readers_patience_ms = INT_MAX,
		.states =
			g_hash_table_new_full(NULL, NULL, NULL, destroy_state),
		.frame_pointer = rule_from_frame_pointer(),
		.pages = code_pages_create(),
		.places = g_new0(struct place, 1U << PLACE_BITS),
		.last_birth = kernel_time_ns(),
		.unwound = g_malloc(SAMPLE_SIZE_MAX),
	};
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	g_hash_table_unref(unwinder->states);
	g_free(unwinder->frame_pointer);
	g_free(unwinder->places);
	g_free(unwinder->pages);
	g_free(unwinder->unwound);
	g_free(unwinder);
}

static struct state *find_state(const struct unwinder *unwinder, u32 pid)
{
	return g_hash_table_lookup(unwinder->states, GUINT_TO_POINTER(pid));
}

static struct state *add_state(struct unwinder *unwinder, u32 pid,
			       struct generated *generated)
{
	struct state *state = g_new0(struct state, 1);

	state->generated = generated;
	sites_init(&state->sites, runtimes_is_patchpoint);
	g_hash_table_insert(unwinder->states, GUINT_TO_POINTER(pid), state);
	return state;
}

static struct state *get_state(struct unwinder *unwinder, u32 pid)
{
	return find_state(unwinder, pid) ?:
		       add_state(unwinder, pid, generated_create());
}

/* A file that has taken the place of other code is not cached, since each use may drop such code. */
static __attribute__((noinline)) enum memory look_up_place(
	const struct unwinder *unwinder, struct place *place, u64 addr,
	const struct rule **rule)
{
	const struct process *process = unwinder->process;
	const struct mapping *map = process_mapping_at(process, addr);

	if (!map)
		return MEMORY_NONE;
	if (map->image == JOURNAL_IMAGE_NONE) {
		*place =
			(struct place){ addr, process->layout, cfi_generation };
		return MEMORY_ANONYMOUS;
	}
	*rule = images_rule_at(unwinder->recorder->images, process, map, addr);
	if (map->since)
		generated_drop_if_older(unwinder->generated, addr, map->since);
	else
		*place = (struct place){ addr, process->layout, cfi_generation,
					 *rule };
	return MEMORY_FILE;
}

static enum memory find_memory(void *context, u64 addr,
			       const struct rule **rule)
{
	const struct unwinder *unwinder = context;
	u64 layout = unwinder->process->layout;
	struct place *place =
		&unwinder->places[hash_bits(addr + (layout << 32), PLACE_BITS)];

	if (place->addr != addr || place->layout != layout ||
	    place->generation != cfi_generation)
		return look_up_place(unwinder, place, addr, rule);
	if (!place->rule)
		return MEMORY_ANONYMOUS;
	*rule = place->rule;
	return MEMORY_FILE;
}

static bool is_code(void *context, u64 addr)
{
	return process_mapping_at(((const struct unwinder *)context)->process,
				  addr);
}

/*
 * The process's memory may have changed since the sample, and is gone once the process has ended.
 * The code that the process has announced is right for the time of the sample, unless an
 * announcement is still in a buffer.
 */
static size_t read_code(void *context, u64 addr, void *ret, size_t size)
{
	const struct unwinder *unwinder = context;
	const struct mapping *map = process_mapping_at(unwinder->process, addr);
	size_t announced =
		generated_read_code(unwinder->generated, addr, ret, size);
	ssize_t got;

	if (!map || (announced &&
		     generated_is_past(unwinder->generated, unwinder->time)))
		return announced;
	got = (ssize_t)code_pages_read(unwinder->pages, unwinder->process->pid,
				       addr, ret, size);
	if (!got && map->image != JOURNAL_IMAGE_NONE)
		got = pread(images_fd(unwinder->recorder->images, map->image),
			    ret, MIN(size, map->end - addr),
			    (off_t)(addr - map->start + map->offset));
	if (got <= 0)
		return announced;
	return announced ? MIN(announced, (size_t)got) : (size_t)got;
}

/* Returns whether code that has not been announced yet may change the result. */
static bool unwind(struct unwinder *unwinder, const struct process *process,
		   struct state *state,
		   const struct jitprof_sample_record *sample)
{
	struct walk_space space = {
		.find = find_memory,
		.is_code = is_code,
		.read_code = read_code,
		.context = unwinder,
		.generated = state->generated,
		.reader = state->reader,
		.frame_pointer = unwinder->frame_pointer,
		.sites = &state->sites,
		.process = process,
	};

	unwinder->process = process;
	unwinder->generated = state->generated;
	unwinder->time = sample->record.time;
	/* Announced code can change from one sample of a batch to the next. */
	state->sites.period = generated_has_code(state->generated) ?
				      0 :
				      unwinder->pages->batch;
	walk_sample(&space, sample, unwinder->unwound);
	live_cut_unreliable_frames(unwinder->live, process, unwinder->unwound);
	return unwinder->unwound->flags & JOURNAL_SAMPLE_AWAITS;
}

static void write_unwound(struct unwinder *unwinder, enum journal_type type)
{
	unwinder->unwound->record.type = type;
	recorder_write_sample(unwinder->recorder, unwinder->process,
			      unwinder->unwound);
}

void unwinder_write_sample(struct unwinder *unwinder,
			   const struct process *process,
			   const struct jitprof_sample_record *sample)
{
	struct state *state = get_state(unwinder, process->pid);

	if (unwind(unwinder, process, state, sample) &&
	    unwinder->waiting < WAITING_MAX &&
	    disk_queue_push(&state->waiting, &sample->record))
		unwinder->waiting += sample->record.size;
	write_unwound(unwinder, sample->record.type);
}

static void amend(struct unwinder *unwinder, const struct process *process,
		  struct state *state, bool is_last)
{
	struct jitprof_sample_record *sample;

	unwinder->waiting -= disk_queue_size(&state->waiting);
	if (!process || !generated_has_data(state->generated))
		disk_queue_clear(&state->waiting);
	while ((sample = disk_queue_peek(&state->waiting)) &&
	       (!unwind(unwinder, process, state, sample) || is_last)) {
		write_unwound(unwinder, JOURNAL_AMENDMENT);
		disk_queue_pop(&state->waiting, &sample->record);
		g_free(sample);
	}
	g_free(sample);
	unwinder->waiting += disk_queue_size(&state->waiting);
}

static void catch_up(void *pid, void *value, void *context)
{
	struct unwinder *unwinder = context;
	struct state *state = value;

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
	code_pages_next_batch(unwinder->pages);
	g_hash_table_foreach(unwinder->states, catch_up, unwinder);
}

static void forget(struct unwinder *unwinder, u32 pid,
		   const struct process *process)
{
	struct state *state = find_state(unwinder, pid);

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
	struct state *state;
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
	struct state *state = get_state(unwinder, process->pid);

	state->is_written_late = is_written_late;
	generated_follow(state->generated, fd, &process->view);
	generated_read_dump(state->generated);
	unwinder->last_birth = kernel_time_ns();
}

static void apply_fork(struct unwinder *unwinder,
		       const struct journal_fork *fork)
{
	struct state *parent = find_state(unwinder, fork->parent_pid);

	if (fork->pid == fork->parent_pid)
		return;
	forget(unwinder, fork->pid,
	       processes_find(&unwinder->recorder->processes, fork->pid));
	if (parent && generated_has_data(parent->generated))
		add_state(unwinder, fork->pid,
			  generated_inherit(parent->generated,
					    fork->record.time));
}

/* A new mapping may have given the process a frame reader. */
static void apply_mmap(struct unwinder *unwinder,
		       const struct journal_mmap *map)
{
	struct frame_reader *reader =
		live_frame_reader(unwinder->live, map->pid);
	struct state *state = reader ? get_state(unwinder, map->pid) : NULL;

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
		generated_apply(get_state(unwinder, code->pid)->generated,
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
