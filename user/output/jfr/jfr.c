// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a profile in the format of Java Flight Recorder, version 2.0. A chunk has a header,
 * metadata, events and constants. Ticks count from the recording's start, to keep events short.
 */

#include <endian.h>

#include "base/clock.h"
#include "base/pages.h"
#include "format/jfr/encode.h"
#include "format/jfr/header.h"
#include "output/jfr/metadata.h"
#include "output/jfr/pools.h"
#include "output/jfr/runtime-events.h"
#include "output/jfr/samples.h"
#include "output/output.h"

#define LIKELY_BYTES_A_SAMPLE 16UL

static void put_loads(GString *out, const struct profile *profile,
		      struct jfr_keys *keys, u64 tick)
{
	for (guint i = 0; i < profile->code_events->len; i++) {
		const struct code_event *load =
			&g_array_index(profile->code_events, struct code_event,
				       i);
		size_t event;

		if (load->is_sighting || load->time < profile->start_time ||
		    load->time > profile->end_time)
			continue;
		event = jfr_begin_event(out, JFR_CODE_LOAD);
		jfr_put_ticks(out, load->time - profile->start_time, tick);
		jfr_put(out, keys->threads[load->thread->id]);
		jfr_put(out, keys->methods[load->frame->id]);
		jfr_put_string(out, load->frame->tier);
		jfr_put(out, keys->types[load->frame->type]);
		jfr_put(out, load->addr);
		jfr_put(out, load->code->size);
		jfr_put(out, !!load->moved_from);
		jfr_end_event(out, event);
	}
}

static void put_clock(GString *out, const struct profile_clock *clock)
{
	size_t event = jfr_begin_event(out, JFR_CLOCK);

	jfr_put(out, 0);
	jfr_put(out, clock->ordered);
	jfr_put(out, clock->skew);
	jfr_put(out, clock->error);
	jfr_put(out, clock->clamps);
	jfr_put(out, clock->largest_clamp);
	jfr_end_event(out, event);
}

/* A stack frame has no room for a mark, since some readers expect exactly the JDK's fields. */
static void put_approximation(GString *out, const struct profile *profile)
{
	u64 samples = profile_approximate_samples(profile);
	size_t event;

	if (!samples)
		return;
	event = jfr_begin_event(out, JFR_APPROXIMATION);
	jfr_put(out, 0);
	jfr_put(out, samples);
	jfr_put_string(out, APPROXIMATE_TEXT);
	jfr_end_event(out, event);
}

static void put_setting(GString *out, enum jfr_type type, const char *name,
			u64 value)
{
	g_autofree char *text = g_strdup_printf("%llu", value);

	jfr_put_setting(out, type, name, text);
}

/*
 * async-profiler's converter reads the period from these settings, for its heat map and for OTLP.
 */
static void put_periods(GString *out, const struct profile *profile)
{
	for (guint i = 0; profile->period && i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];
		u32 type = jfr_type_of(profile, event);

		if (type == JFR_WALL_SAMPLE) {
			put_setting(out, type, "wall", profile->period);
			/* This tells off-cpu from wall when the file is read back. */
			if (strcmp(event->name, "wall") != 0)
				jfr_put_setting(out, type, "wallEvent",
						event->name);
		} else if (type == JFR_EXECUTION_SAMPLE && event->has_clock) {
			put_setting(out, type, "interval",
				    jfr_execution_period(profile, event));
		}
	}
}

/* Grafana's parser assumes that the duration of a wait for a lock is in nanoseconds. */
static u64 choose_tick(const struct profile *profile)
{
	for (guint i = 0; i < profile->events->len; i++) {
		if (((struct event *)profile->events->pdata[i])->is_contention)
			return 1;
	}
	return jfr_tick_for(profile->end_time - profile->start_time);
}

static void write_chunk(FILE *file, const struct profile *profile)
{
	g_autoptr(GString) body = g_string_sized_new(LIKELY_BYTES_A_SAMPLE *
						     profile->samples->len);
	u64 duration = profile->end_time - profile->start_time;
	u64 tick = choose_tick(profile);
	struct jfr_header header = {
		.magic = JFR_MAGIC,
		.major = htobe16(JFR_MAJOR_VERSION),
		.metadata_offset = htobe64(sizeof(header)),
		.wall_time = htobe64(profile->wall_time),
		.duration = htobe64(duration),
		.ticks_per_second = htobe64(NSEC_PER_SEC / tick),
		.flags = htobe32(JFR_CHUNK_VARINTS | JFR_CHUNK_FINAL),
	};
	struct jfr_keys keys;

	pages_prefer_huge(body->str, body->allocated_len);
	jfr_keys_init(&keys, profile);
	jfr_put_metadata(body, profile);
	if (profile->clock.measured)
		put_clock(body, &profile->clock);
	put_approximation(body, profile);
	put_periods(body, profile);
	put_loads(body, profile, &keys, tick);
	jfr_put_runtime_events(body, profile, &keys, tick);
	jfr_put_samples(body, profile, &keys, tick);
	header.checkpoint_offset = htobe64(sizeof(header) + body->len);
	jfr_put_pools(body, profile, &keys);
	jfr_keys_exit(&keys);
	header.size = htobe64(sizeof(header) + body->len);

	fwrite(&header, sizeof(header), 1, file);
	fwrite(body->str, body->len, 1, file);
}

/*
 * The JDK gives a key the meaning that it had in the previous chunk. Users concatenate the files of
 * a series, so each such file ends in a chunk that has no keys.
 */
static void write_jfr(FILE *file, const struct profile *profile,
		      const struct output_options *options)
{
	struct profile *empty;

	write_chunk(file, profile);
	if (!profile->is_in_series)
		return;
	empty = profile_create(g_ptr_array_ref(profile->events));
	empty->wall_time =
		profile->wall_time + profile->end_time - profile->start_time;
	write_chunk(file, empty);
	profile_destroy(empty);
}

const struct output output_jfr = {
	.name = "jfr",
	.extensions = { ".jfr" },
	.recorded_as = "profile.jfr",
	.binary = true,
	.needs_loads = true,
	.repeats_max = 100000000,
	.write = write_jfr,
};
