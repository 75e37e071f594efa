// SPDX-License-Identifier: GPL-2.0-only

#include "output/jfr/runtime-events.h"
#include "format/jfr/encode.h"
#include "output/jfr/metadata.h"
#include "output/jfr/names.h"
#include "profile/runtime-event.h"

#define NOT_KNOWN (-1)
/* A runtime that names its collectors also tells the size of its heap. */
#define TOPIC_HEAP (1U << NR_TOPICS)

struct writer {
	GString *out;
	const struct profile *profile;
	struct jfr_keys *keys;
	u64 tick;
	GHashTable *
		numbers; /* of the compilations whose ids do not fit in an int */
	u64 topics; /* that some process was watched for */
};

/* As in the JDK's own files, a pause may begin before its chunk does. */
static size_t begin(const struct writer *writer, enum jfr_type type, u64 time)
{
	size_t start = jfr_begin_event(writer->out, type);
	u64 origin = writer->profile->start_time;

	if (time >= origin)
		jfr_put_ticks(writer->out, time - origin, writer->tick);
	else
		jfr_put(writer->out, -((origin - time) / writer->tick));
	return start;
}

static void put_duration(const struct writer *writer, u64 duration)
{
	jfr_put_ticks(writer->out, duration, writer->tick);
}

static void put_thread(const struct writer *writer,
		       const struct runtime_event *event)
{
	jfr_put(writer->out, writer->keys->threads[event->thread->id]);
}

static void put_compile_id(const struct writer *writer,
			   const struct runtime_event *event)
{
	void *key = GSIZE_TO_POINTER(event->id);

	if (event->id > INT32_MAX &&
	    !g_hash_table_contains(writer->numbers, key))
		g_hash_table_insert(writer->numbers, key,
				    GUINT_TO_POINTER(
					    g_hash_table_size(writer->numbers) +
					    1));
	jfr_put(writer->out,
		event->id > INT32_MAX ?
			GPOINTER_TO_UINT(
				g_hash_table_lookup(writer->numbers, key)) :
			event->id);
}

static void put_bytecode_index(const struct writer *writer,
			       const struct runtime_event *event)
{
	jfr_put_int(writer->out,
		    event->flags & RUNTIME_NO_BYTECODE_INDEX ?
			    NOT_KNOWN :
			    (int)event->numbers.site.bytecode_index);
}

/* Of the heap's space, only the size that is committed is known. */
static void put_heap(const struct writer *writer,
		     const struct runtime_event *event, bool is_after)
{
	size_t start = begin(writer, JFR_HEAP_SUMMARY,
			     event->time + (is_after ? event->duration : 0));

	jfr_put_int(writer->out, (int)event->id);
	jfr_put_string(writer->out, is_after ? "After GC" : "Before GC");
	jfr_put(writer->out, event->numbers.collection.heap_size);
	jfr_put(writer->out, is_after ? event->numbers.collection.used_after :
					event->numbers.collection.used_before);
	jfr_end_event(writer->out, start);
}

static void put_collection(const struct writer *writer,
			   const struct runtime_event *event)
{
	size_t start = begin(writer, JFR_COLLECTION, event->time);

	put_duration(writer, event->duration);
	jfr_put_int(writer->out, (int)event->id);
	jfr_put_string(writer->out, event->subject);
	jfr_put_string(writer->out, event->reason);
	put_duration(writer, event->numbers.collection.paused);
	put_duration(writer, event->numbers.collection.longest_pause);
	jfr_end_event(writer->out, start);
	if (!event->numbers.collection.heap_size)
		return;
	put_heap(writer, event, false);
	put_heap(writer, event, true);
}

static void put_pause(const struct writer *writer,
		      const struct runtime_event *event)
{
	size_t start = begin(writer, JFR_COLLECTION_PAUSE, event->time);

	put_duration(writer, event->duration);
	put_thread(writer, event);
	jfr_put_int(writer->out, (int)event->id);
	jfr_put_string(writer->out, event->subject);
	jfr_end_event(writer->out, start);
}

static void put_collectors(const struct writer *writer,
			   const struct runtime_event *event)
{
	size_t start = begin(writer, JFR_COLLECTORS,
			     MAX(event->time, writer->profile->start_time));

	jfr_put_string(writer->out, event->subject);
	jfr_put_string(writer->out, event->object);
	jfr_put_int(writer->out,
		    (int)event->numbers.collectors.parallel_threads);
	jfr_put_int(writer->out,
		    (int)event->numbers.collectors.concurrent_threads);
	jfr_end_event(writer->out, start);
}

static size_t begin_part(const struct writer *writer, enum jfr_type type,
			 const struct runtime_event *event, u64 from, u64 until)
{
	size_t start = begin(writer, type, event->time + from);

	put_duration(writer, until - from);
	put_thread(writer, event);
	jfr_put(writer->out, event->id);
	return start;
}

/* The JDK has three events for a safepoint: the threads stop, the operation runs, and the threads go on. */
static void put_safepoint(const struct writer *writer,
			  const struct runtime_event *event)
{
	u64 stopped = MIN(event->numbers.safepoint.stopping, event->duration);
	u64 done = stopped + MIN(event->numbers.safepoint.working,
				 event->duration - stopped);
	size_t start =
		begin_part(writer, JFR_SAFEPOINT_BEGIN, event, 0, stopped);

	jfr_put_int(writer->out, (int)event->numbers.safepoint.threads);
	jfr_end_event(writer->out, start);
	start = begin_part(writer, JFR_OPERATION, event, stopped, done);
	jfr_put_string(writer->out, event->subject);
	jfr_put(writer->out, true); /* at a safepoint */
	jfr_put(writer->out, 0); /* the caller */
	jfr_end_event(writer->out, start);
	jfr_end_event(writer->out, begin_part(writer, JFR_SAFEPOINT_END, event,
					      done, event->duration));
}

static void put_compilation(const struct writer *writer,
			    const struct runtime_event *event)
{
	size_t start = begin(writer, JFR_COMPILATION, event->time);

	put_duration(writer, event->duration);
	put_thread(writer, event);
	put_compile_id(writer, event);
	jfr_put_string(writer->out, event->detail);
	jfr_put(writer->out, jfr_key_of_method(writer->keys, event->method));
	jfr_put(writer->out, (u16)event->numbers.code.level);
	jfr_put(writer->out, !*event->reason);
	jfr_put(writer->out, !!(event->flags & RUNTIME_OSR));
	jfr_put(writer->out, event->numbers.code.size);
	jfr_put(writer->out, event->numbers.code.inlined_bytecode);
	jfr_end_event(writer->out, start);
	if (!*event->reason)
		return;

	start = begin(writer, JFR_COMPILATION_FAILURE,
		      event->time + event->duration);
	put_thread(writer, event);
	jfr_put_string(writer->out, event->reason);
	put_compile_id(writer, event);
	jfr_end_event(writer->out, start);
}

static void put_deopt(const struct writer *writer,
		      const struct runtime_event *event)
{
	const struct frame *place = event->place;
	size_t start = begin(writer, JFR_DEOPTIMIZATION, event->time);

	put_thread(writer, event);
	put_compile_id(writer, event);
	jfr_put(writer->out, place ? writer->keys->methods[place->id] : 0);
	jfr_put_int(writer->out,
		    (place ? (int)frame_line(place) : 0) ?: NOT_KNOWN);
	put_bytecode_index(writer, event);
	jfr_put_string(writer->out, *event->subject ? event->object : NULL);
	jfr_put_string(writer->out, event->reason);
	jfr_put_string(writer->out, event->detail);
	jfr_end_event(writer->out, start);
}

static void put_decision(const struct writer *writer,
			 const struct runtime_event *event)
{
	g_autofree char *holder = jfr_holder_name(event->callee->function);
	g_autofree char *name = jfr_method_name(event->callee->function);
	g_autofree char *descriptor = jfr_descriptor(event->callee->signature);
	size_t start = begin(writer, JFR_INLINING, event->time);

	put_thread(writer, event);
	put_compile_id(writer, event);
	jfr_put(writer->out, jfr_key_of_method(writer->keys, event->method));
	jfr_put_string(writer->out, holder);
	jfr_put_string(writer->out, name);
	jfr_put_string(writer->out, descriptor);
	jfr_put(writer->out, !!(event->flags & RUNTIME_SUCCEEDED));
	jfr_put_string(writer->out, event->reason);
	put_bytecode_index(writer, event);
	jfr_end_event(writer->out, start);
}

/* Mission Control's rules ask whether a type was enabled, to tell "no such event" from "not recorded". */
static void put_settings(const struct writer *writer)
{
	static const struct {
		enum jfr_type type;
		u64 topic;
	} types[] = {
		{ JFR_COLLECTION, TOPIC_COLLECTIONS },
		{ JFR_COLLECTION_PAUSE, TOPIC_COLLECTIONS },
		{ JFR_SAFEPOINT_BEGIN, TOPIC_SAFEPOINTS },
		{ JFR_SAFEPOINT_END, TOPIC_SAFEPOINTS },
		{ JFR_OPERATION, TOPIC_SAFEPOINTS },
		{ JFR_COMPILATION, TOPIC_COMPILATIONS },
		{ JFR_COMPILATION_FAILURE, TOPIC_COMPILATIONS },
		{ JFR_DEOPTIMIZATION, TOPIC_DEOPTS },
		{ JFR_INLINING, TOPIC_INLINING },
		{ JFR_HEAP_SUMMARY, TOPIC_HEAP },
		{ JFR_COLLECTORS, TOPIC_HEAP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (writer->topics & types[i].topic)
			jfr_put_setting(writer->out, types[i].type, "enabled",
					"true");
	}
}

void jfr_put_runtime_events(GString *out, const struct profile *profile,
			    struct jfr_keys *keys, u64 tick)
{
	static void (*const putters[NR_RUNTIME_EVENT_KINDS])(
		const struct writer *writer,
		const struct runtime_event *event) = {
		[RUNTIME_COLLECTION] = put_collection,
		[RUNTIME_COLLECTION_PAUSE] = put_pause,
		[RUNTIME_SAFEPOINT] = put_safepoint,
		[RUNTIME_COLLECTORS] = put_collectors,
		[RUNTIME_COMPILATION] = put_compilation,
		[RUNTIME_DEOPT] = put_deopt,
		[RUNTIME_INLINING] = put_decision,
	};
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	struct writer writer = { out, profile, keys, tick, numbers };

	profile_for_each_runtime_event(profile, event)
	{
		if (event->kind == RUNTIME_WATCH)
			writer.topics |= event->numbers.topics;
		if (event->kind == RUNTIME_COLLECTORS)
			writer.topics |= TOPIC_HEAP;
		if (putters[event->kind] &&
		    (event->time >= profile->start_time ||
		     runtime_kind_is_momentary(event->kind) ||
		     event->kind == RUNTIME_COLLECTORS))
			putters[event->kind](&writer, event);
	}
	put_settings(&writer);
}
