// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/flight/events.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/search.h"
#include "runtime/hotspot/flight/fields.h"

/* This many take a few milliseconds. */
#define EVENTS_A_STEP 4096
/* A part whose other parts never come is forgotten when there are this many. */
#define UNJOINED_MAX 65536

/* The parts of a safepoint or of a collection that have been seen */
struct parts {
	struct runtime_event_record head;
	u64 end; /* of a safepoint */
	char *subject;
	char *reason;
};

/* The pauses and deoptimizations from before the recording has begun come from the flight recorder's own start. */
static void pass_on(const struct flight_events *events,
		    struct runtime_event_record *head,
		    struct runtime_texts texts)
{
	if (events->emit && (!runtime_kind_is_momentary(head->kind) ||
			     head->record.time >= events->trailer.began))
		events->emit(events->context, head, texts);
}

static void destroy_parts(void *data)
{
	struct parts *parts = data;

	g_free(parts->subject);
	g_free(parts->reason);
	g_free(parts);
}

void flight_events_init(struct flight_events *events, runtime_event_fn *emit,
			void *context)
{
	*events = (struct flight_events){
		emit,
		context,
		.safepoints =
			g_hash_table_new_full(NULL, NULL, NULL, destroy_parts),
		.collections =
			g_hash_table_new_full(NULL, NULL, NULL, destroy_parts),
		.failures =
			g_hash_table_new_full(NULL, NULL, NULL, destroy_parts),
	};
}

static void close_chunks(struct flight_events *events)
{
	g_clear_pointer(&events->chunk, jfr_chunk_close);
	g_clear_pointer(&events->previous, jfr_chunk_close);
}

void flight_events_exit(struct flight_events *events)
{
	close_chunks(events);
	g_hash_table_unref(events->safepoints);
	g_hash_table_unref(events->collections);
	g_hash_table_unref(events->failures);
}

/* The JVM may only estimate its ticks' frequency, so the agent's own two readings are used. */
static u64 duration_of(const struct flight_events *events, u64 ticks)
{
	const struct flight_trailer *trailer = &events->trailer;

	return (unsigned __int128)ticks *
	       (trailer->last.time - trailer->first.time) /
	       (trailer->last.ticks - trailer->first.ticks);
}

static u64 time_of(const struct flight_events *events, u64 ticks)
{
	struct flight_moment last = events->trailer.last;

	return ticks < last.ticks ?
		       last.time - duration_of(events, last.ticks - ticks) :
		       last.time + duration_of(events, ticks - last.ticks);
}

static struct runtime_event_record head_of(const struct flight_events *events,
					   struct jfr_value event,
					   enum runtime_event_kind kind,
					   const char *id)
{
	return (struct runtime_event_record){
		.record.time =
			time_of(events, jfr_number_in(event, "startTime")),
		.tid = jfr_number_in(jfr_field(event, "eventThread"),
				     "osThreadId"),
		.kind = kind,
		.duration =
			duration_of(events, jfr_number_in(event, "duration")),
		.id = jfr_number_in(event, id),
	};
}

static struct parts *parts_of(GHashTable *table, u64 id)
{
	struct parts *parts = g_hash_table_lookup(table, hash_key(id));

	if (!parts) {
		parts = g_new0(struct parts, 1);
		g_hash_table_insert(table, hash_key(id), parts);
	}
	return parts;
}

static void replace(char **text, char *with)
{
	g_free(*text);
	*text = with;
}

static void take_collection(struct flight_events *events,
			    struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_COLLECTION, "gcId");
	struct parts *parts = parts_of(events->collections, head.id);

	head.numbers = parts->head.numbers;
	head.numbers.collection.paused =
		duration_of(events, jfr_number_in(event, "sumOfPauses"));
	head.numbers.collection.longest_pause =
		duration_of(events, jfr_number_in(event, "longestPause"));
	parts->head = head;
	replace(&parts->subject, jfr_text_in(event, "name"));
	replace(&parts->reason, jfr_text_in(event, "cause"));
}

static void take_heap(struct flight_events *events, struct jfr_value event)
{
	union runtime_numbers *numbers =
		&parts_of(events->collections, jfr_number_in(event, "gcId"))
			 ->head.numbers;
	g_autofree char *when = jfr_text_in(event, "when");

	if (g_str_has_prefix(when, "Before")) {
		numbers->collection.used_before =
			jfr_number_in(event, "heapUsed");
		return;
	}
	numbers->collection.used_after = jfr_number_in(event, "heapUsed");
	numbers->collection.heap_size =
		jfr_number_in(jfr_field(event, "heapSpace"), "committedSize");
}

static void take_pause(struct flight_events *events, struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_COLLECTION_PAUSE, "gcId");
	g_autofree char *name = jfr_text_in(event, "name");

	pass_on(events, &head, (struct runtime_texts){ name });
}

static void take_collectors(struct flight_events *events,
			    struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_COLLECTORS, "");
	g_autofree char *young = jfr_text_in(event, "youngCollector");
	g_autofree char *old = jfr_text_in(event, "oldCollector");

	head.numbers.collectors.parallel_threads =
		jfr_number_in(event, "parallelGCThreads");
	head.numbers.collectors.concurrent_threads =
		jfr_number_in(event, "concurrentGCThreads");
	pass_on(events, &head, (struct runtime_texts){ young, old });
}

static void take_safepoint_begin(struct flight_events *events,
				 struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_SAFEPOINT, "safepointId");
	struct parts *parts = parts_of(events->safepoints, head.id);

	head.numbers = parts->head.numbers;
	head.numbers.safepoint.stopping = head.duration;
	head.numbers.safepoint.threads =
		jfr_number_in(event, "totalThreadCount");
	parts->head = head;
}

static void take_safepoint_end(struct flight_events *events,
			       struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_SAFEPOINT, "safepointId");

	parts_of(events->safepoints, head.id)->end =
		head.record.time + head.duration;
}

/* The longest of a safepoint's operations names it. */
static void take_operation(struct flight_events *events, struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_SAFEPOINT, "safepointId");
	struct parts *parts;

	if (!jfr_number_in(event, "safepoint"))
		return;
	parts = parts_of(events->safepoints, head.id);
	if (head.duration < parts->head.numbers.safepoint.working)
		return;
	parts->head.numbers.safepoint.working = head.duration;
	replace(&parts->subject, jfr_text_in(event, "operation"));
}

static void take_failure(struct flight_events *events, struct jfr_value event)
{
	replace(&parts_of(events->failures, jfr_number_in(event, "compileId"))
			 ->reason,
		jfr_text_in(event, "failureMessage"));
}

static void take_compilation(struct flight_events *events,
			     struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_COMPILATION, "compileId");
	const struct parts *failure =
		g_hash_table_lookup(events->failures, hash_key(head.id));
	g_autofree char *method =
		flight_method_name(jfr_field(event, "method"));
	g_autofree char *compiler = jfr_text_in(event, "compiler");
	struct runtime_texts texts = { method, .detail = compiler };

	head.flags = jfr_number_in(event, "isOsr") ? RUNTIME_OSR : 0;
	head.numbers.code.size = jfr_number_in(event, "codeSize");
	head.numbers.code.level = jfr_number_in(event, "compileLevel");
	head.numbers.code.inlined_bytecode =
		jfr_number_in(event, "inlinedBytes");
	/* The JDK spells the field so. */
	if (!jfr_number_in(event, "succeded"))
		texts.reason = failure && *failure->reason ? failure->reason :
							     "no reason given";
	pass_on(events, &head, texts);
	g_hash_table_remove(events->failures, hash_key(head.id));
}

static void take_deopt(struct flight_events *events, struct jfr_value event)
{
	struct runtime_event_record head =
		head_of(events, event, RUNTIME_DEOPT, "compileId");
	g_autofree char *method =
		flight_method_name(jfr_field(event, "method"));
	g_autofree char *instruction = jfr_text_in(event, "instruction");
	g_autofree char *reason = jfr_text_in(event, "reason");
	g_autofree char *action = jfr_text_in(event, "action");

	head.numbers.site.line =
		MAX((s32)jfr_number_in(event, "lineNumber"), 0);
	head.numbers.site.bytecode_index = jfr_number_in(event, "bci");
	if (!strcmp(action, "none"))
		head.flags |= RUNTIME_CODE_STAYS;
	/* The first is C1's way back to the interpreter, and the second ages code that seems unused. */
	if (!strcmp(reason, "none") || !strcmp(reason, "tenured"))
		head.flags |= RUNTIME_ROUTINE;
	pass_on(events, &head,
		(struct runtime_texts){ method, instruction, reason, action });
}

/* C1 makes most of the decisions, for code that is replaced as soon as it is hot. */
static void take_inlining(struct flight_events *events, struct jfr_value event)
{
	g_autofree char *thread =
		jfr_text_in(jfr_field(event, "eventThread"), "osName");
	g_autofree char *caller = NULL, *callee = NULL, *reason = NULL;
	struct runtime_event_record head;

	if (g_str_has_prefix(thread, "C1 "))
		return;
	head = head_of(events, event, RUNTIME_INLINING, "compileId");
	caller = flight_method_name(jfr_field(event, "caller"));
	callee = flight_method_name(jfr_field(event, "callee"));
	reason = jfr_text_in(event, "message");
	head.numbers.site.bytecode_index = jfr_number_in(event, "bci");
	if (jfr_number_in(event, "succeeded"))
		head.flags |= RUNTIME_SUCCEEDED;
	if (!strcmp(reason, "virtual call") ||
	    !strcmp(reason, "no static binding"))
		head.flags |= RUNTIME_VIRTUAL;
	pass_on(events, &head,
		(struct runtime_texts){ caller, callee, reason });
}

static void take_park(struct flight_events *events, struct jfr_value event)
{
	if (events->parks)
		flight_parks_take(
			events->parks, event,
			time_of(events, jfr_number_in(event, "startTime")),
			duration_of(events, jfr_number_in(event, "duration")));
}

static void take_loss(struct flight_events *events, struct jfr_value event)
{
	events->has_lost = true;
}

static void take_recording(struct flight_events *events, struct jfr_value event)
{
	g_autofree char *name = jfr_text_in(event, "name");

	events->has_other_recording |= strcmp(name, FLIGHT_RECORDING_NAME) != 0;
}

/* agent/recorder.c asks for these types. */
static const struct {
	const char *type;
	void (*take)(struct flight_events *events, struct jfr_value event);
} takers[] = {
	{ "jdk.ThreadPark", take_park },
	{ "jdk.CompilerInlining", take_inlining },
	{ "jdk.Compilation", take_compilation },
	{ "jdk.CompilationFailure", take_failure },
	{ "jdk.Deoptimization", take_deopt },
	{ "jdk.GarbageCollection", take_collection },
	{ "jdk.GCHeapSummary", take_heap },
	{ "jdk.GCPhasePause", take_pause },
	{ "jdk.GCConfiguration", take_collectors },
	{ "jdk.SafepointBegin", take_safepoint_begin },
	{ "jdk.SafepointEnd", take_safepoint_end },
	{ "jdk.ExecuteVMOperation", take_operation },
	{ "jdk.DataLoss", take_loss },
	{ "jdk.ActiveRecording", take_recording },
};

static gboolean emit_if_whole(void *id, void *value, void *context)
{
	struct flight_events *events = context;
	struct parts *parts = value;
	struct runtime_event_record *head = &parts->head;

	if (head->kind == RUNTIME_SAFEPOINT && parts->end >= head->record.time)
		head->duration = parts->end - head->record.time;
	else if (head->kind != RUNTIME_COLLECTION)
		return FALSE;
	pass_on(events, head,
		(struct runtime_texts){ parts->subject,
					.reason = parts->reason });
	return TRUE;
}

static void emit_joined(struct flight_events *events, GHashTable *table)
{
	g_hash_table_foreach_remove(table, emit_if_whole, events);
	if (g_hash_table_size(table) > UNJOINED_MAX)
		g_hash_table_remove_all(table);
}

static void end_chunk(struct flight_events *events)
{
	struct jfr_span span = jfr_chunk_span(events->chunk);
	u64 start = MAX(time_of(events, span.start), events->trailer.began);
	struct runtime_event_record head = {
		.record.time = start,
		.kind = RUNTIME_WATCH,
		.duration = MAX(time_of(events, span.end), start) - start,
		.numbers.topics = FLIGHT_TOPICS,
	};
	struct runtime_event_record refusal = {
		head.record, .kind = RUNTIME_REFUSAL, RUNTIME_PASSING,
		.numbers.topics = TOPIC_DEOPTS
	};

	emit_joined(events, events->safepoints);
	emit_joined(events, events->collections);
	emit_joined(events, events->failures);
	if (!jfr_chunk_declares(events->chunk, "jdk.Deoptimization")) {
		head.numbers.topics &= ~TOPIC_DEOPTS;
		pass_on(events, &refusal,
			(struct runtime_texts){
				.reason =
					"its flight recorder has no such event; use JDK 17 or later" });
	}
	pass_on(events, &head, (struct runtime_texts){ 0 });
}

int flight_events_begin(struct flight_events *events, struct cursor delivery)
{
	struct flight_trailer *trailer = &events->trailer;

	close_chunks(events);
	events->rest = (struct cursor){ 0 };
	if (delivery.left < sizeof(*trailer))
		return fail("a delivery is cut short");
	delivery.left -= sizeof(*trailer);
	memcpy(trailer, delivery.pos + delivery.left, sizeof(*trailer));
	if (delivery.left && (trailer->last.ticks <= trailer->first.ticks ||
			      trailer->last.time <= trailer->first.time))
		return fail("its flight recorder's clock does not advance");
	events->rest = delivery;
	return 0;
}

static void retire_chunk(struct flight_events *events)
{
	g_clear_pointer(&events->previous, jfr_chunk_close);
	events->previous = g_steal_pointer(&events->chunk);
}

/* A chunk that an earlier delivery had is kept only for its constants. */
static int open_chunk(struct flight_events *events)
{
	u64 start;

	if (jfr_chunk_open(&events->rest, events->previous, &events->chunk))
		return -1;
	if (events->parks)
		flight_parks_forget(events->parks);
	start = jfr_chunk_span(events->chunk).start;
	if (start <= events->last_start)
		retire_chunk(events);
	events->last_start = MAX(events->last_start, start);
	return 1;
}

static int read_events(struct flight_events *events)
{
	struct jfr_value event;

	for (int count = 0; count < EVENTS_A_STEP; count++) {
		int ret = jfr_next_event(events->chunk, &event);

		if (ret < 0)
			return ret;
		if (!ret) {
			end_chunk(events);
			retire_chunk(events);
			break;
		}
		for (size_t i = 0; i < ARRAY_SIZE(takers); i++) {
			if (strcmp(takers[i].type, jfr_type_name(event)) != 0)
				continue;
			takers[i].take(events, event);
			break;
		}
	}
	return 1;
}

int flight_events_step(struct flight_events *events)
{
	int ret = 0;

	if (events->chunk)
		ret = read_events(events);
	else if (events->rest.left)
		ret = open_chunk(events);
	if (ret <= 0)
		close_chunks(events);
	return ret;
}
