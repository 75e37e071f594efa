// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code can be announced long after it ran, so the whole map is built first, and
 * samples are named in a last pass.
 */

#include "name/agent-log.h"
#include "name/deadlocks.h"
#include "name/gathered-events.h"
#include "name/kinds.h"
#include "name/loads/bytecode.h"
#include "name/loads/code-lines.h"
#include "name/loads/extras.h"
#include "name/loads/jitdump.h"
#include "name/loads/module.h"
#include "name/loads/overloads.h"
#include "name/loads/perf-map.h"
#include "name/loads/reports.h"
#include "name/loads/sightings.h"
#include "name/loads/source-files.h"
#include "name/loads/transpiled.h"
#include "name/naming.h"
#include "name/places.h"
#include "name/recording.h"
#include "name/refusals.h"
#include "name/runtime-events.h"
#include "name/runtime-samples.h"
#include "name/samples/events.h"
#include "name/samples/threads.h"
#include "name/source-maps/notes.h"
#include "profile/address-map.h"
#include "profile/namesakes.h"
#include "runtime/runtime.h"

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

static void read_trace_page(struct profile *profile,
			    const struct journal_text *page)
{
	profile->trace_page = profile->trace_page ?: page->text;
}

static void read_end(struct recording *recording, const struct journal_end *end)
{
	struct profile *profile = recording->profile;

	recording->finished = true;
	profile->end_time = MAX(profile->end_time, end->record.time);
	profile->clock.clamps = end->clamps;
	profile->clock.largest_clamp = end->largest_clamp;
}

static void read_events(struct recording *recording)
{
	const struct jitprof_record *record;

	journal_for_each_other(&recording->journal, record) {
		u64 *counter = counter_of(&recording->quality, record->type);

		if (counter)
			*counter +=
				((struct jitprof_lost_record *)record)->count;
		else if (record->type == JOURNAL_ESCAPED)
			recording->quality.escaped_processes++;
		else if (record->type == JOURNAL_REMARK)
			g_ptr_array_add(
				recording->quality.remarks,
				g_strdup(((const struct journal_text *)record)
						 ->text));
		else if (record->type == JOURNAL_GAP)
			g_ptr_array_add(recording->quality.gaps,
					(void *)record);
		else if (record->type == JOURNAL_TRACE_PAGE)
			read_trace_page(recording->profile,
					(const void *)record);
		else if (record->type == JOURNAL_SKEW)
			read_skew(recording->profile, (const void *)record);
		else if (record->type == JOURNAL_END)
			read_end(recording, (const void *)record);

		namer_apply(recording->namer, record);
		codemap_apply(&recording->codemap, record);
		threads_apply(&recording->threads, record);
	}
}

/* A lean journal no longer has the announcements that these numbers count. */
static void read_lean_counts(struct recording *recording)
{
	const struct jitprof_record *record;

	journal_for_each_other(&recording->journal, record) {
		if (record->type == JOURNAL_LEAN) {
			recording->quality.announced =
				*(const struct journal_lean *)record;
			return;
		}
	}
}

static void read_files(struct recording *recording)
{
	struct counter_rate rate = { 0 };
	const struct jitprof_record *record;

	journal_for_each_other(&recording->journal, record) {
		if (record->type == JOURNAL_COUNTER) {
			rate.last = (const void *)record;
			rate.first = rate.first ?: rate.last;
		}
	}

	recording->files = code_files_gather(&recording->journal);
	for (guint i = 0; i < recording->files->len; i++) {
		const struct code_file *file = recording->files->pdata[i];

		if (file->format == JOURNAL_EXTRAS)
			extras_index(&recording->codemap, file);
	}
	for (guint i = 0; i < recording->files->len; i++) {
		const struct code_file *file = recording->files->pdata[i];

		if (file->format == JOURNAL_JITDUMP)
			jitdump_loads_add(&recording->codemap, file, &rate,
					  &recording->quality);
		else if (file->format == JOURNAL_PERF_MAP)
			perf_map_loads_add(&recording->codemap, file,
					   &recording->quality);
		else if (file->format == JOURNAL_AGENT_LOG)
			agent_log_read(recording, file);
	}
}

/*
 * Drops the code events of processes without samples. The module and perf report the whole
 * machine's code, even when only a cgroup is sampled.
 */
static void drop_foreign_code(struct profile *profile)
{
	g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
	struct code_event *events =
		(struct code_event *)profile->code_events->data;
	guint kept = 0;

	for (guint i = 0; i < profile->threads->len; i++)
		g_hash_table_add(sampled,
				 GUINT_TO_POINTER(((struct thread *)profile
							   ->threads->pdata[i])
							  ->pid));
	for (guint i = 0; i < profile->code_events->len; i++) {
		if (g_hash_table_contains(sampled,
					  GUINT_TO_POINTER(events[i].pid)))
			events[kept++] = events[i];
	}
	g_array_set_size(profile->code_events, kept);
}

/*
 * A jitdump's tid may be from a container's namespace, or simply wrong. The main thread replaces an
 * unknown tid.
 */
static void name_code_events(struct recording *recording)
{
	struct history *threads = &recording->threads;
	struct profile *profile = recording->profile;

	for (guint i = 0; i < profile->code_events->len; i++) {
		struct code_event *event = &g_array_index(profile->code_events,
							  struct code_event, i);
		u32 tid = threads_has(threads, event->pid, event->tid,
				      event->time) ?
				  event->tid :
				  event->pid;

		event->frame = code_frame(profile,
					  container_of(event->code,
						       struct jit_code, code),
					  recording->naming);
		event->space_id = codemap_space(&recording->codemap, event->pid,
						event->time)
					  ->id;
		event->thread = threads_find(threads, profile, event->pid, tid,
					     event->time);
	}
}

/* The labels come out as they would after name_code_events(). */
static void drop_code_events(struct recording *recording)
{
	GArray *events = recording->profile->code_events;

	for (guint i = 0; i < events->len; i++)
		code_add_if_namesake(
			recording->profile,
			container_of(g_array_index(events, struct code_event, i)
					     .code,
				     struct jit_code, code),
			recording->naming);
	g_array_set_size(events, 0);
}

/*
 * A function's label depends on its namesakes. So that labels do not depend on the range, the
 * profile gets every function that the samples outside the range may have hit.
 */
static void add_all_functions(struct recording *recording)
{
	const GPtrArray *codes = recording->codemap.codes;

	for (guint i = 0; i < codes->len; i++) {
		struct jit_code *jit = codes->pdata[i];
		const struct jitprof_tree *tree = jit->code.tree;

		code_frame(recording->profile, jit, recording->naming);
		for (size_t j = 0; tree && j < tree->nr_ranges; j++)
			code_frame_at(recording->profile, jit,
				      tree->ranges[j].offset,
				      recording->naming);
	}
}

static struct profile *create_profile(struct recording *recording,
				      GPtrArray *tags)
{
	const struct journal_start *start = recording->journal.start;
	struct profile *profile =
		profile_create(recorded_events(&recording->journal, tags));

	if (!(recording->naming & NAMING_NO_ADDRESSES))
		profile->addresses = address_map_create();
	profile->start_time = start->record.time;
	profile->end_time =
		MAX(start->record.time, recording->journal.latest_sample);
	profile->wall_time = start->wall_time;
	profile->period = MAX(start->period, 1);
	profile->clock.ordered = start->source == JOURNAL_SOURCE_MODULE;
	profile->whole_machine = start->flags & JOURNAL_START_MACHINE;
	profile->is_arm64 = start->flags & JOURNAL_START_ARM64;
	profile->splits_tiers = recording->naming & NAMING_SPLIT_TIERS;
	profile->is_in_series = start->flags & JOURNAL_START_SERIES;
	return profile;
}

static void judge_traces(struct recording *recording)
{
	struct activities activities;

	activities_init(&activities, recording->profile, &recording->codemap);
	places_find(&activities);
	kinds_find(&activities);
	runtime_events_explain_gaps(&activities,
				    recording->journal.start->flags &
					    JOURNAL_START_RUNTIME_EVENTS);
	activities_exit(&activities);
}

/* Adds what can be known only once all samples have been named. */
static void finish_profile(struct recording *recording)
{
	struct profile *profile = recording->profile;
	struct codemap *map = &recording->codemap;

	sightings_add_events(map);
	if (recording->journal.start->flags & JOURNAL_START_CGROUP)
		drop_foreign_code(profile);
	if (recording->naming & NAMING_NO_LOADS)
		drop_code_events(recording);
	else
		name_code_events(recording);
	if (recording->is_partial)
		add_all_functions(recording);
	namesakes_tell_apart(profile);
	groups_label(profile);
	if (!(recording->naming & NAMING_NO_PLACES))
		judge_traces(recording);
	read_lean_counts(recording);
	profile->samples_lost = recording->quality.samples_lost;
}

static void add_runtime_samples(struct recording *recording, GPtrArray *tags)
{
	gathered_samples_complete(&recording->runtime_samples,
				  &recording->codemap, &recording->journal,
				  recording->profile->end_time);
	refusals_find(recording, tags);
	runtime_samples_make(recording, tags);
	deadlocks_describe(recording);
}

static void name_samples(struct recording *recording, const GPtrArray *tags,
			 struct time_range range)
{
	if (!(recording->naming & NAMING_NO_SOURCE_MAPS))
		recording->source_maps =
			source_maps_create(&recording->codemap,
					   &recording->journal);
	samples_name(recording, tags, range);
	if (!(recording->naming & NAMING_NO_LOADS))
		runtime_events_name(recording);
	if (!recording->source_maps)
		return;
	source_maps_end_samples(recording->source_maps);
	source_maps_add_notes(recording->source_maps, recording->profile,
			      &recording->quality);
}

void recording_name_range(struct recording *recording, struct journal journal,
			  u32 naming, struct time_range range)
{
	g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
	struct codemap *map = &recording->codemap;
	struct profile *profile;
	bool module_lost_code;

	/* The findings need the addresses. */
	if (journal.start->flags & JOURNAL_START_RUNTIME_EVENTS &&
	    !(naming & (NAMING_NO_LOADS | NAMING_NO_PLACES)))
		naming &= ~NAMING_NO_ADDRESSES;
	*recording = (struct recording){
		.journal = journal,
		.naming = naming,
		.made_samples =
			g_array_new(FALSE, FALSE, sizeof(struct made_sample)),
		.runtime_events = g_array_new(FALSE, FALSE,
					      sizeof(struct gathered_event)),
	};
	profile = create_profile(recording, tags);
	recording->profile = profile;
	recording->namer = namer_create(profile, naming, journal.nr_samples);
	quality_init(&recording->quality);
	codemap_init(map, profile->code_events);
	threads_init(&recording->threads);
	gathered_samples_init(&recording->runtime_samples);

	read_events(recording);
	module_loads_add(map, &journal, profile_skew_bound(&profile->clock));
	recording->quality.announced.registered_loads = map->codes->len;
	bytecode_add_interpreted(map, &journal);
	sightings_add(map, &journal);
	recording->quality.announced.reported_loads =
		reports_add(map, &journal,
			    recording->quality.process_events_lost ?
				    0 :
				    profile->end_time,
			    profile_skew_bound(&profile->clock));
	module_lost_code = recording->quality.code_events_lost;
	read_files(recording);
	codemap_sort_events(map);
	code_lines_add(map, &journal);
	gathered_complete(recording->runtime_events, map, &journal);
	for_each_runtime(runtime) {
		if (runtime->naming.correct_lines)
			runtime->naming.correct_lines(map->codes, map->names);
	}
	transpiled_code_mark(map);
	overloads_mark(map);
	source_files_settle(map);
	add_runtime_samples(recording, tags);
	for (guint i = 0; module_lost_code && i < map->spaces.values->len; i++)
		((struct space *)map->spaces.values->pdata[i])->lost_code =
			true;
	name_samples(recording, tags, range);
	for (guint i = 0; i < map->spaces.values->len; i++)
		spans_drop_index(
			&((struct space *)map->spaces.values->pdata[i])->code);
	finish_profile(recording);
}

void recording_name(struct recording *recording, struct journal journal,
		    u32 naming)
{
	recording_name_range(recording, journal, naming, TIME_RANGE_ALL);
}

int recording_open(struct recording *recording, const struct folder *dir,
		   u32 naming)
{
	struct journal journal;

	if (journal_open(&journal, dir))
		return -1;
	recording_name(recording, journal, naming);
	return 0;
}

void recording_close(struct recording *recording)
{
	g_clear_pointer(&recording->source_maps, source_maps_destroy);
	namer_destroy(recording->namer);
	profile_destroy(recording->profile);
	quality_exit(&recording->quality);
	history_exit(&recording->threads);
	codemap_exit(&recording->codemap);
	arena_exit(&recording->kept_samples);
	g_array_unref(recording->made_samples);
	gathered_samples_exit(&recording->runtime_samples);
	g_ptr_array_unref(recording->files);
	g_array_unref(recording->runtime_events);
	journal_close(&recording->journal);
}
