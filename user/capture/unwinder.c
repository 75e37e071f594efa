// SPDX-License-Identifier: GPL-2.0-only

#include <sys/uio.h>

#include "capture/unwinder.h"
#include "capture/jvms.h"
#include "capture/spill.h"
#include "common/clock.h"
#include "journal/record.h"
#include "unwind/walk.h"

/* Of the copies that wait, in all processes. */
#define WAITING_MAX (256U << 20)
#define YOUTH (3 * NSEC_PER_SEC)
#define STEP_MS_IN_YOUTH 20

/* Only of a process that generates code. */
struct state {
	struct generated *generated;
	struct jvm_frames *jvm;
	struct spill waiting;
};

struct unwinder {
	struct images *images;
	struct processes *processes;
	struct journal_writer *journal;
	GHashTable *states; /* by pid */
	struct state plain; /* for all other processes */
	struct rule *frame_pointer;
	u64 waiting;
	u64 last_birth; /* of a JVM, or our own */
	const struct process *process; /* of the walk at hand */
	struct jitprof_sample_record *unwound; /* its result */
};

static void destroy_state(void *data)
{
	struct state *state = data;

	generated_destroy(state->generated);
	g_clear_pointer(&state->jvm, jvm_frames_destroy);
	spill_clear(&state->waiting);
	g_free(state);
}

struct unwinder *unwinder_create(struct images *images,
				 struct processes *processes,
				 struct journal_writer *journal)
{
	struct unwinder *unwinder = g_new(struct unwinder, 1);

	*unwinder = (struct unwinder){
		.images = images,
		.processes = processes,
		.journal = journal,
		.states =
			g_hash_table_new_full(NULL, NULL, NULL, destroy_state),
		.plain.generated = generated_create(),
		.frame_pointer = rule_from_frame_pointer(),
		.last_birth = monotonic_ns(),
		.unwound = g_malloc(WALK_SAMPLE_MAX),
	};
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	g_hash_table_unref(unwinder->states);
	generated_destroy(unwinder->plain.generated);
	g_free(unwinder->frame_pointer);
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
	g_hash_table_insert(unwinder->states, GUINT_TO_POINTER(pid), state);
	return state;
}

static struct state *get_state(struct unwinder *unwinder, u32 pid)
{
	return find_state(unwinder, pid) ?:
		       add_state(unwinder, pid, generated_create());
}

static enum memory find_memory(void *context, u64 addr,
			       const struct rule **rule)
{
	const struct unwinder *unwinder = context;
	const struct mapping *map = process_mapping_at(unwinder->process, addr);

	if (!map)
		return MEMORY_NONE;
	if (map->image == JOURNAL_IMAGE_NONE)
		return MEMORY_ANONYMOUS;
	*rule = images_rule_at(unwinder->images, map->image,
			       addr - map->start + map->offset);
	return MEMORY_FILE;
}

static bool may_be_call(void *context, u64 addr)
{
	const struct unwinder *unwinder = context;
	u8 code[UNWIND_CALL_MAX];
	struct iovec ours = { code, sizeof(code) };
	struct iovec theirs = { GSIZE_TO_POINTER(addr + 1 - sizeof(code)),
				sizeof(code) };

	return process_vm_readv((pid_t)unwinder->process->pid, &ours, 1,
				&theirs, 1, 0) == sizeof(code) &&
	       unwind_call_ends_at(code + sizeof(code));
}

/* Returns whether code that is still to come may change the result. */
static bool unwind(struct unwinder *unwinder, const struct process *process,
		   const struct state *state,
		   const struct jitprof_sample_record *sample)
{
	struct walk_space space = { find_memory, may_be_call,
				    unwinder,	 state->generated,
				    state->jvm,	 unwinder->frame_pointer };

	unwinder->process = process;
	walk_sample(&space, sample, unwinder->unwound);
	return unwinder->unwound->flags & JOURNAL_SAMPLE_AWAITS;
}

static void keep_unwound(struct unwinder *unwinder, enum journal_type type)
{
	unwinder->unwound->record.type = type;
	images_keep_symbols(unwinder->images, unwinder->journal,
			    unwinder->process, unwinder->unwound);
	journal_append(unwinder->journal, &unwinder->unwound->record);
}

void unwinder_keep_sample(struct unwinder *unwinder,
			  const struct process *process,
			  const struct jitprof_sample_record *sample)
{
	struct state *state = find_state(unwinder, process->pid) ?:
				      &unwinder->plain;

	if (unwind(unwinder, process, state, sample) &&
	    unwinder->waiting < WAITING_MAX &&
	    spill_push(&state->waiting, &sample->record))
		unwinder->waiting += sample->record.size;
	keep_unwound(unwinder, sample->record.type);
}

static void amend(struct unwinder *unwinder, const struct process *process,
		  struct state *state, bool is_last)
{
	struct jitprof_sample_record *sample;

	unwinder->waiting -= spill_size(&state->waiting);
	if (!process || !generated_has_data(state->generated))
		spill_clear(&state->waiting);
	while ((sample = spill_peek(&state->waiting)) &&
	       (!unwind(unwinder, process, state, sample) || is_last)) {
		keep_unwound(unwinder, JOURNAL_AMENDMENT);
		spill_pop(&state->waiting, &sample->record);
		g_free(sample);
	}
	g_free(sample);
	unwinder->waiting += spill_size(&state->waiting);
}

static void catch_up(void *pid, void *value, void *context)
{
	struct unwinder *unwinder = context;
	struct state *state = value;

	if (state->jvm)
		blobs_next_round(&state->jvm->blobs);
	if (generated_read_dump(state->generated) &&
	    generated_has_code(state->generated))
		amend(unwinder,
		      processes_find(unwinder->processes,
				     GPOINTER_TO_UINT(pid)),
		      state, false);
}

void unwinder_catch_up(struct unwinder *unwinder)
{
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
	unwinder->waiting -= spill_size(&state->waiting);
	g_hash_table_remove(unwinder->states, GUINT_TO_POINTER(pid));
}

void unwinder_take_leave(struct unwinder *unwinder,
			 const struct process *process)
{
	forget(unwinder, process->pid, process);
}

void unwinder_renew(struct unwinder *unwinder, u64 time)
{
	GHashTableIter iter;
	struct state *state;
	void *pid;

	unwinder->waiting = 0;
	g_hash_table_iter_init(&iter, unwinder->states);
	while (g_hash_table_iter_next(&iter, &pid, (void **)&state)) {
		spill_clear(&state->waiting);
		generated_advance(state->generated, time);
		if (state->jvm)
			jvm_frames_renew(state->jvm);
		if (!processes_find(unwinder->processes, GPOINTER_TO_UINT(pid)))
			g_hash_table_iter_remove(&iter);
	}
}

void unwinder_follow_dump(struct unwinder *unwinder,
			  const struct process *process, int fd)
{
	struct generated *generated =
		get_state(unwinder, process->pid)->generated;

	generated_follow(generated, fd, process->view.clock_offset);
	generated_read_dump(generated);
}

static void apply_fork(struct unwinder *unwinder,
		       const struct journal_fork *fork)
{
	struct state *parent = find_state(unwinder, fork->parent_pid);

	if (fork->pid == fork->parent_pid)
		return;
	forget(unwinder, fork->pid,
	       processes_find(unwinder->processes, fork->pid));
	if (parent && generated_has_data(parent->generated))
		add_state(unwinder, fork->pid,
			  generated_inherit(parent->generated,
					    fork->record.time));
}

static void apply_mmap(struct unwinder *unwinder,
		       const struct journal_mmap *map)
{
	struct state *state =
		path_is_jvm(map->path) ? get_state(unwinder, map->pid) : NULL;

	if (!state || state->jvm)
		return;
	state->jvm = jvm_frames_create(map,
				       images_fd(unwinder->images, map->image),
				       unwinder->journal);
	unwinder->last_birth = monotonic_ns();
}

/* A JVM's frames can be read only while it lives, so a short life needs short steps. */
int unwinder_patience_ms(const struct unwinder *unwinder)
{
	return monotonic_ns() < unwinder->last_birth + YOUTH ?
		       STEP_MS_IN_YOUTH :
		       INT_MAX;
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
	else if (record->type == JOURNAL_COMM &&
		 comm->flags & JOURNAL_COMM_EXEC)
		forget(unwinder, comm->pid,
		       processes_find(unwinder->processes, comm->pid));
}
