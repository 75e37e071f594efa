// SPDX-License-Identifier: GPL-2.0-only
/* The fields of each event must match those that metadata.c declares. */

#include "base/cursor.h"
#include "base/text.h"
#include "format/jfr/encode.h"
#include "output/jfr/metadata.h"
#include "output/jfr/names.h"
#include "output/jfr/pools.h"
#include "output/jfr/samples.h"
#include "profile/sample.h"

#define EVENTS_PER_ROW 64
#define EVENTS_ADDED_MAX (1U << 20)

static const enum jfr_state wall_states[STATES] = {
	[STATE_RUNNING] = JFR_STATE_RUNNABLE,
	[STATE_PREEMPTED] = JFR_STATE_PREEMPTED,
	[STATE_SLEEPING] = JFR_STATE_SLEEPING,
	[STATE_UNINTERRUPTIBLE] = JFR_STATE_UNINTERRUPTIBLE,
	[STATE_UNMOUNTED] = JFR_STATE_UNMOUNTED,
	[STATE_PINNED] = JFR_STATE_PINNED,
};

/* Returns as much of the range as lies within the raw data. */
static struct cursor part_of(struct cursor raw, u64 offset, u64 size)
{
	if (offset > raw.left)
		return (struct cursor){ (const u8 *)"", 0 };
	return (struct cursor){ raw.pos + offset,
				MIN(size, raw.left - offset) };
}

/* An array of size 0 extends to the end of the raw data. */
static struct cursor value_of(const struct field *field, struct cursor raw)
{
	struct cursor value =
		part_of(raw, field->offset, field->size ?: UINT32_MAX);
	u32 location = 0;

	if (!field->is_dynamic)
		return value;
	cursor_read(&value, &location, sizeof(location));
	return part_of(raw,
		       (location & 0xffff) +
			       (field->is_relative ?
					(u64)field->offset + field->size :
					0),
		       location >> 16);
}

/* x86-64 and arm64 are both little-endian. */
static u64 number_of(const struct field *field, struct cursor value)
{
	u64 number = 0;

	if (field->kind == FIELD_SIGNED && value.left &&
	    value.pos[value.left - 1] & 0x80)
		number = UINT64_MAX;
	memcpy(&number, value.pos, MIN(value.left, sizeof(number)));
	return number;
}

static void put_field(GString *out, const struct field *field,
		      struct cursor raw)
{
	struct cursor value = value_of(field, raw);
	g_autoptr(GString) hex = NULL;
	g_autofree char *text = NULL;

	if (field->kind == FIELD_TEXT) {
		text = text_clean((const char *)value.pos,
				  strnlen((const char *)value.pos, value.left));
		jfr_put_string(out, text);
	} else if (field->kind == FIELD_BYTES) {
		hex = g_string_new(NULL);
		for (size_t i = 0; i < value.left; i++)
			g_string_append_printf(hex, "%02x", value.pos[i]);
		jfr_put_string(out, hex->str);
	} else {
		jfr_put(out, number_of(field, value));
	}
}

/*
 * async-profiler's converter weighs a sample by its count of whole periods. @rest carries the
 * remaining time over to the trace's next sample, so that many short waits add up.
 */
static void put_wall(GString *out, const struct sample *sample, u64 period,
		     u64 *rest)
{
	u64 time = *rest + sample->weight;

	jfr_put(out, wall_states[sample->trace->state]);
	jfr_put_int(out, (int)MIN(time / period, INT_MAX));
	jfr_put(out, sample->weight);
	*rest = time % period;
}

static void put_own(GString *out, const struct sample *sample)
{
	const GArray *fields = sample->trace->event->fields;

	jfr_put(out, sample->weight);
	for (guint i = 0; i < fields->len; i++)
		put_field(out, &g_array_index(fields, struct field, i),
			  sample_tracepoint_data(sample));
}

/* To the JDK, the least long is a missing value. */
static void put_lock(GString *out, const struct sample *sample,
		     const struct jfr_keys *keys)
{
	struct lock_wait lock = sample->lock ? *sample->lock :
					       (struct lock_wait){ 0 };

	if (lock.is_park) {
		jfr_put(out, lock.timeout);
		jfr_put(out, INT64_MIN);
	} else {
		jfr_put(out,
			sample->owner ? keys->threads[sample->owner->id] : 0);
	}
	jfr_put(out, lock.address);
}

static void put_object(GString *out, const struct sample *sample,
		       struct jfr_keys *keys, u64 ticks)
{
	const struct event *event = sample->trace->event;
	g_autofree char *name =
		jfr_class_name(sample->trace->stack->frames[0]->signature);

	jfr_put(out, jfr_key_of(&keys->classes, name));
	if (event->is_contention)
		put_lock(out, sample, keys);
	else
		jfr_put(out, sample->weight);
	if (event->is_live)
		jfr_put(out, ticks);
}

static bool is_resampled(const struct profile *profile,
			 const struct event *event)
{
	return profile->is_foreign && event->is_uneven &&
	       jfr_type_of(profile, event) == JFR_EXECUTION_SAMPLE;
}

/* Without counts, each row of the input is one sample, and needs several events to keep its share. */
u64 jfr_execution_period(const struct profile *profile,
			 const struct event *event)
{
	u64 count = profile_amount(profile, event, false);

	if (!is_resampled(profile, event) || !count)
		return event->period;
	if (event->lacks_counts)
		count = MAX(count,
			    MIN(count * EVENTS_PER_ROW, EVENTS_ADDED_MAX));
	return MAX(profile_amount(profile, event, true) / count, 1);
}

struct event_writer {
	GString *out;
	const struct profile *profile;
	struct jfr_keys *keys;
	u64 tick; /* in nanoseconds */
	GArray *rests; /* of u64, by trace: the wall time that no event has yet */
};

static void put_event(const struct event_writer *writer, u32 type,
		      const struct sample *sample)
{
	const struct trace *trace = sample->trace;
	u64 since_start = sample->time - writer->profile->start_time;
	GString *out = writer->out;
	size_t event = jfr_begin_event(out, type);

	jfr_put_ticks(out, since_start, writer->tick);
	if (trace->event->is_contention)
		jfr_put_ticks(out, sample->weight, writer->tick);
	jfr_put(out, writer->keys->threads[trace->thread->id]);
	jfr_put(out, writer->keys->traces[trace->id]);
	if (type == JFR_EXECUTION_SAMPLE)
		jfr_put(out, JFR_STATE_DEFAULT);
	else if (type == JFR_WALL_SAMPLE)
		put_wall(out, sample, writer->profile->period,
			 &g_array_index(writer->rests, u64, trace->id));
	else if (type < JFR_TYPES)
		put_object(out, sample, writer->keys,
			   since_start / writer->tick);
	else
		put_own(out, sample);
	jfr_end_event(out, event);
}

/* Puts either the samples of wall time, or all others. */
static void put_some(GString *out, const struct profile *profile,
		     struct jfr_keys *keys, u64 tick, bool of_wall)
{
	g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(u32));
	g_autoptr(GArray) rests = g_array_new(FALSE, TRUE, sizeof(u64));
	struct event_writer writer = { out, profile, keys, tick, rests };
	/* If CPU samples are resampled: their period, and the weight that no event has yet */
	u64 period = 0, rest = 0;
	bool has_any = false;

	for (guint i = 0; i < profile->events->len; i++) {
		u32 type = jfr_type_of(profile, profile->events->pdata[i]);

		g_array_append_val(types, type);
		if (is_resampled(profile, profile->events->pdata[i]))
			period =
				jfr_execution_period(profile,
						     profile->events->pdata[i]);
		has_any |= (type == JFR_WALL_SAMPLE) == of_wall;
	}
	if (!has_any)
		return;

	g_array_set_size(rests, profile->traces.by_id->len);
	profile_for_each_sample(profile, whole) {
		struct sample part = *whole;
		const struct sample *sample = &part;
		const struct trace *trace = sample->trace;
		u32 type = g_array_index(types, u32, trace->event->id);

		if ((type == JFR_WALL_SAMPLE) != of_wall)
			continue;
		if (sample->lock && sample->lock->is_park)
			type = JFR_THREAD_PARK;
		if (type == JFR_EXECUTION_SAMPLE && period) {
			part.count = (rest + whole->weight) / period;
			rest = (rest + whole->weight) % period;
		}
		for (u64 n = 0; n < sample->count; n++) {
			/* The events of one sample share its weight, and its waits follow each other. */
			if (n && trace_is_wait(trace) && !profile->lacks_times)
				part.time += part.weight;
			if (whole->count > 1)
				part.weight =
					whole->weight / whole->count +
					(n < whole->weight % whole->count);
			put_event(&writer, type, &part);
		}
	}
}

/*
 * Wall samples come last, because Grafana's parser applies their count to any other samples that
 * follow.
 */
void jfr_put_samples(GString *out, const struct profile *profile,
		     struct jfr_keys *keys, u64 tick)
{
	put_some(out, profile, keys, tick, false);
	put_some(out, profile, keys, tick, true);
}
