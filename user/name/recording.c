// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code can be announced long after it ran, so the whole map is built first, and
 * samples are named in a last pass.
 */

#include "name/recording.h"
#include "name/dumped.h"
#include "name/listed.h"
#include "name/registered.h"
#include "name/stacks.h"
#include "name/threads.h"
#include "profile/namesakes.h"

static u64 *counter_of(struct quality *quality, u32 record_type)
{
	switch (record_type) {
	case JITPROF_RECORD_SAMPLES_LOST:
		return &quality->samples_lost;
	case JITPROF_RECORD_CODE_LOST:
		return &quality->code_events_lost;
	case JOURNAL_EVENTS_LOST:
		return &quality->process_events_lost;
	case JOURNAL_THROTTLED:
		return &quality->throttles;
	default:
		return NULL;
	}
}

static void read_skew(struct profile *profile, const struct journal_skew *skew)
{
	profile->clock.measured = true;
	profile->clock.skew = skew->skew;
	profile->clock.error = skew->error;
}

static void read_end(struct recording *recording, const struct journal_end *end)
{
	struct profile *profile = recording->profile;

	recording->finished = true;
	profile->end_time = MAX(profile->end_time, end->record.time);
	profile->clock.clamps = end->clamps;
	profile->clock.largest_clamp = end->largest_clamp;
}

static void read_events(struct recording *recording, struct namer *namer,
			struct history *threads)
{
	const struct jitprof_record *record;

	journal_for_each(&recording->journal, record) {
		u64 *counter = counter_of(&recording->quality, record->type);

		if (counter)
			*counter +=
				((struct jitprof_lost_record *)record)->count;
		else if (record->type == JOURNAL_ESCAPED)
			recording->quality.escaped_processes++;
		else if (record->type == JOURNAL_SYMBOL)
			namer_add_symbol(namer, (const void *)record);
		else if (record->type == JOURNAL_SKEW)
			read_skew(recording->profile, (const void *)record);
		else if (record->type == JOURNAL_END)
			read_end(recording, (const void *)record);

		codemap_apply(&recording->codemap, record);
		threads_apply(threads, record);
	}
}

static void read_files(struct recording *recording)
{
	struct counter_rate rate = { 0 };
	const struct jitprof_record *record;

	journal_for_each(&recording->journal, record) {
		if (record->type == JOURNAL_COUNTER) {
			rate.last = (const void *)record;
			rate.first = rate.first ?: rate.last;
		}
	}

	recording->files = code_files_gather(&recording->journal);
	for (guint i = 0; i < recording->files->len; i++) {
		const struct code_file *file = recording->files->pdata[i];

		if (file->format == JOURNAL_JITDUMP)
			dumped_code_add(&recording->codemap, file, &rate,
					&recording->quality);
		else if (file->format == JOURNAL_PERF_MAP)
			listed_code_add(&recording->codemap, file,
					&recording->quality);
	}
}

static void read_samples(struct recording *recording, struct namer *namer,
			 struct history *threads)
{
	struct stack *stack = g_malloc0(stack_size(2 * UINT16_MAX));
	struct profile *profile = recording->profile;
	const struct jitprof_record *record;

	journal_for_each(&recording->journal, record) {
		const struct jitprof_sample_record *sample =
			(const void *)record;
		u64 time = record->time;
		struct trace trace;

		if (record->type != JITPROF_RECORD_SAMPLE)
			continue;
		if (sample->flags & JITPROF_SAMPLE_THROTTLED)
			recording->quality.throttles++;

		stack_name(stack, namer,
			   codemap_space(&recording->codemap, sample->pid,
					 time),
			   sample, recording->journal.start->max_frames,
			   &recording->quality);
		trace = (struct trace){
			threads_find(threads, profile, sample->pid, sample->tid,
				     time),
			profile_stack(profile, stack),
		};
		profile_add_sample(profile,
				   (struct sample){
					   time, 1, sample->period,
					   profile_trace(profile, trace) });
		profile->end_time = MAX(profile->end_time, time);
	}
	g_free(stack);
	recording->quality.sampled_threads = profile->threads->len;
}

/* A jitdump's tids are its container's, if it has one, or simply wrong. */
static void name_code_events(struct profile *profile, struct namer *namer,
			     struct history *threads)
{
	for (guint i = 0; i < profile->code_events->len; i++) {
		struct code_event *event = &g_array_index(profile->code_events,
							  struct code_event, i);
		u32 tid = threads_has(threads, event->pid, event->tid,
				      event->time) ?
				  event->tid :
				  event->pid;

		event->frame =
			namer_name_code(namer,
					container_of(event->code,
						     struct jit_code, code));
		event->thread = threads_find(threads, profile, event->pid, tid,
					     event->time);
	}
}

static struct profile *create_profile(const struct journal_start *start)
{
	struct profile *profile = profile_create();

	profile->start_time = start->record.time;
	profile->end_time = start->record.time;
	profile->wall_time = start->wall_time;
	profile->period = MAX(start->period, 1);
	profile->clock.ordered = start->source == JOURNAL_SOURCE_MODULE;
	profile->whole_machine = start->flags & JOURNAL_START_MACHINE;
	return profile;
}

int recording_open(struct recording *recording, const char *dir,
		   bool split_tiers)
{
	struct journal *journal = &recording->journal;
	struct codemap *map = &recording->codemap;
	struct profile *profile;
	struct history threads;
	struct namer *namer;

	*recording = (struct recording){ 0 };
	if (journal_open(journal, dir))
		return -1;

	profile = create_profile(journal->start);
	recording->profile = profile;
	quality_init(&recording->quality);
	codemap_init(map, profile->code_events);
	namer = namer_create(profile, split_tiers);
	threads_init(&threads);

	read_events(recording, namer, &threads);
	registered_code_add(map, journal, profile_skew_bound(&profile->clock));
	recording->quality.registered_loads = map->codes->len;
	read_files(recording);
	codemap_sort_events(map);
	read_samples(recording, namer, &threads);
	name_code_events(profile, namer, &threads);
	namesakes_tell_apart(profile);

	history_exit(&threads);
	namer_destroy(namer);
	return 0;
}

void recording_close(struct recording *recording)
{
	profile_destroy(recording->profile);
	quality_exit(&recording->quality);
	codemap_exit(&recording->codemap);
	g_ptr_array_unref(recording->files);
	journal_close(&recording->journal);
}
