// SPDX-License-Identifier: GPL-2.0-only

#include "series/prologue/samples.h"
#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"

struct writing {
	const struct carried *carried;
	struct journal_writer *out;
	GHashTable *methods; /* the set of those that have been written */
};

/* The threads and the objects of a process that has ended are gone. */
static bool is_living(const struct carried *carried, const struct space *space)
{
	const struct process *process =
		processes_find(carried->living, space->pid);

	return process && !process_has_exited(process) &&
	       history_at(&carried->ended->codemap.spaces, space->pid,
			  TIME_NEVER - 1) == space;
}

static bool matters(const struct carried *carried,
		    const struct gathered_sample *sample)
{
	const struct runtime_sample_record *record = sample->record;
	u64 end = carried->live.time;

	if (record->kind == SAMPLE_SOURCE)
		return false;
	if (sample->time > end)
		return true;
	if (record->kind == SAMPLE_WINDOW)
		return sample->time + record->amount > end;
	if (record->kind == SAMPLE_EXAMINED)
		return sample->time - record->amount ==
		       sample->sampler->examined;
	if (sample->until <= end ||
	    (record->kind == SAMPLE_ALLOCATION && !record->key))
		return false;
	return sample->until != TIME_NEVER ||
	       is_living(carried, sample->sampler->space);
}

static void write_methods(struct writing *writing,
			  const struct gathered_sample *sample)
{
	const struct agent_frame *frames = (const void *)sample->record->frames;

	for (u32 i = 0; i < sample->record->depth; i++) {
		struct sampled_method *method =
			g_hash_table_lookup(sample->sampler->methods,
					    hash_key(frames[i].method));

		if (method && g_hash_table_add(writing->methods, method))
			journal_append_sampled_method(
				writing->out, sample->sampler->space->pid,
				sample->time, method->record);
	}
}

/* A sample from an agent's log becomes a record of the journal, and keeps its time. */
static void write_sample(struct writing *writing,
			 const struct gathered_sample *sample)
{
	const struct runtime_sample_record *original = sample->record;
	struct runtime_sample_record head = *original;
	g_autofree struct runtime_sample_record *copy = NULL, *end = NULL;

	if (!(head.flags & SAMPLE_MACHINE_CODE))
		write_methods(writing, sample);
	head.record.time = sample->time;
	head.pid = sample->sampler->space->pid;
	copy = runtime_sample_create(&head, original->frames,
				     runtime_sample_text(original));
	journal_append(writing->out, &copy->record);
	if (!sample->has_end ||
	    (runtime_sample_is_wait(&head) && head.amount != TIME_NEVER))
		return;

	head.record.time = sample->until;
	head.flags |= SAMPLE_ENDS;
	head.depth = 0;
	end = runtime_sample_create(&head, NULL, "");
	journal_append(writing->out, &end->record);
}

static void write_source(void *space, void *value, void *context)
{
	const struct writing *writing = context;
	const struct sampler *sampler = value;
	struct runtime_sample_record head = {
		{ .time = writing->carried->live.time },
		sampler->space->pid,
		.kind = SAMPLE_SOURCE,
		.amount = sampler->gives,
	};
	g_autofree struct runtime_sample_record *source = NULL;

	if ((!sampler->gives && !*sampler->why_not) ||
	    !live_code_has(&writing->carried->live, sampler->space))
		return;
	source = runtime_sample_create(&head, NULL, sampler->why_not);
	journal_append(writing->out, &source->record);
}

void prologue_write_samples(const struct carried *carried,
			    struct journal_writer *out)
{
	const GArray *all = carried->ended->runtime_samples.all;
	g_autoptr(GHashTable) methods = g_hash_table_new(NULL, NULL);
	struct writing writing = { carried, out, methods };

	g_hash_table_foreach(carried->ended->runtime_samples.samplers,
			     write_source, &writing);
	for (guint i = 0; i < all->len; i++) {
		const struct gathered_sample *sample =
			&g_array_index(all, struct gathered_sample, i);

		if (live_code_has(&carried->live, sample->sampler->space) &&
		    matters(carried, sample))
			write_sample(&writing, sample);
	}
}
