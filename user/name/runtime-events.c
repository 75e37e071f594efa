// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "journal/runtime-event.h"
#include "name/event-methods.h"
#include "name/gathered-events.h"
#include "name/runtime-events.h"
#include "name/samples/threads.h"
#include "profile/runtime-event.h"

static const struct thread *thread_of(struct recording *recording,
				      const struct gathered_event *event)
{
	u32 pid = event->space->pid;
	u32 tid = space_tid(event->space, event->record->tid);
	u64 time = MAX(event->time, recording->profile->start_time);

	if (!threads_has(&recording->threads, pid, tid, time))
		tid = pid;
	return threads_find(&recording->threads, recording->profile, pid, tid,
			    time);
}

static const struct frame *name_place(struct event_methods *methods,
				      const struct gathered_event *event,
				      struct runtime_texts texts)
{
	const union runtime_numbers *numbers = &event->record->numbers;
	struct recording *recording = methods->recording;
	struct jitprof_line line = { 0, numbers->site.line,
				     numbers->site.column, texts.object };

	if (*texts.subject)
		return code_frame_of_method(
			recording->profile, texts.subject,
			event_methods_file(methods, texts.subject),
			(struct frame){ .line = line.line,
					.bytecode_index =
						numbers->site.bytecode_index });
	return event->jit ? code_frame_on_line(recording->profile, event->jit,
					       &line, recording->naming) :
			    NULL;
}

/* A runtime tells of a pause when it ends, which may be long after the period in which it began was closed. */
static bool is_next_periods(const struct runtime_event *event,
			    const struct profile *profile)
{
	return profile->is_in_series &&
	       runtime_kind_is_momentary(event->kind) &&
	       event->time + event->duration >= profile->end_time;
}

static void add_event(struct event_methods *methods,
		      const struct gathered_event *gathered)
{
	const struct runtime_event_record *record = gathered->record;
	struct runtime_texts texts = runtime_event_texts(record);
	struct profile *profile = methods->recording->profile;
	u64 end = record->kind == RUNTIME_WATCH ? gathered->space->ended :
						  TIME_NEVER;
	struct runtime_event event = {
		gathered->time,
		MIN(record->duration,
		    MAX(end, gathered->time) - gathered->time),
		record->id,
		record->kind,
		record->flags & UINT16_MAX,
		record->numbers,
		.code = gathered->jit ? &gathered->jit->code : NULL,
	};
	bool has_methods = event.kind == RUNTIME_COMPILATION ||
			   event.kind == RUNTIME_INLINING;

	if (!runtime_event_belongs(&event, profile->start_time,
				   profile->end_time) ||
	    is_next_periods(&event, profile))
		return;
	event.thread = thread_of(methods->recording, gathered);
	event.subject = profile_text(profile, has_methods ? "" : texts.subject);
	event.object = profile_text(profile, has_methods ? "" : texts.object);
	event.reason = profile_text(profile, texts.reason);
	event.detail = profile_text(profile, texts.detail);
	/* A compilation may tell less of its method's name than its code does. */
	if (event.kind == RUNTIME_COMPILATION && gathered->jit)
		texts.subject = profile_string(profile,
					       gathered->jit->code.name,
					       gathered->jit->code.name_size);
	if (has_methods)
		event.method = event_methods_frame(methods, texts.subject);
	if (event.kind == RUNTIME_INLINING)
		event.callee = event_methods_frame(methods, texts.object);
	if (event.kind == RUNTIME_DEOPT)
		event.place = name_place(methods, gathered, texts);
	g_array_append_val(profile->runtime_events, event);
}

/* Pairs each collection's pause with the safepoint that its middle lies in. */
static void mark_overlaps(GArray *all)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < all->len; i++) {
		struct runtime_event *event =
			&g_array_index(all, struct runtime_event, i);
		void *pid = GUINT_TO_POINTER(event->thread->pid);
		struct runtime_event *safepoint =
			g_hash_table_lookup(latest, pid);

		if (event->kind == RUNTIME_SAFEPOINT)
			g_hash_table_insert(latest, pid, event);
		if (event->kind != RUNTIME_COLLECTION_PAUSE || !safepoint ||
		    event->time + event->duration / 2 >
			    safepoint->time + safepoint->duration)
			continue;
		event->flags |= RUNTIME_OVERLAPS;
		safepoint->flags |= RUNTIME_OVERLAPS;
	}
}

static char *key_of_place(const struct runtime_event *event)
{
	return g_strdup_printf("%u:%u:%s", event->numbers.site.line,
			       event->numbers.site.column, event->object);
}

/*
 * A script's runtime tells the place in an inlined function, but not the function. Another deoptimization
 * at that place, in the function's own code, shows which it is.
 */
static void find_inlined_functions(GArray *all)
{
	g_autoptr(GHashTable) places =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (int pass = 0; pass < 2; pass++) {
		for (guint i = 0; i < all->len; i++) {
			struct runtime_event *event =
				&g_array_index(all, struct runtime_event, i);
			bool is_inlined = event->flags & RUNTIME_IN_INLINED;
			g_autofree char *key = NULL;

			if (!event->place || *event->subject ||
			    is_inlined != pass)
				continue;
			key = key_of_place(event);
			if (!is_inlined) {
				g_hash_table_insert(places,
						    g_steal_pointer(&key),
						    (void *)event->place);
			} else if (g_hash_table_contains(places, key)) {
				event->place = g_hash_table_lookup(places, key);
				event->flags &= ~RUNTIME_IN_INLINED;
			}
		}
	}
}

void runtime_events_name(struct recording *recording)
{
	const GArray *gathered = recording->runtime_events;
	struct event_methods methods;

	event_methods_init(&methods, recording);
	for (guint i = 0; i < gathered->len; i++)
		add_event(&methods,
			  &g_array_index(gathered, struct gathered_event, i));
	event_methods_exit(&methods);
	mark_overlaps(recording->profile->runtime_events);
	find_inlined_functions(recording->profile->runtime_events);
}

static void add_refusal(struct profile *profile, const struct thread *thread,
			u64 topics, u32 flags, const char *reason)
{
	struct runtime_event event = { profile->end_time,
				       .kind = RUNTIME_REFUSAL,
				       flags,
				       { topics },
				       thread,
				       "",
				       "",
				       reason,
				       "" };

	if (topics)
		g_array_append_val(profile->runtime_events, event);
}

static void explain_gaps_of(struct profile *profile,
			    const struct thread *thread,
			    const struct runtime_events *gives, u64 known,
			    bool were_asked)
{
	u64 missing = gives->topics & ~known;

	add_refusal(profile, thread, gives->lacked_topics, RUNTIME_NEVER,
		    gives->why_lacked);
	if (were_asked) {
		add_refusal(profile, thread, missing, 0, gives->needs);
		return;
	}
	add_refusal(profile, thread, missing, RUNTIME_NOT_ASKED,
		    "the recording did not ask for them; record with -e jit");
}

void runtime_events_explain_gaps(struct activities *activities, bool were_asked)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
	struct profile *profile = activities->profile;

	profile_for_each_runtime_event(profile, event)
	{
		void *pid = GUINT_TO_POINTER(event->thread->pid);
		size_t topics =
			GPOINTER_TO_SIZE(g_hash_table_lookup(known, pid));

		if (event->kind == RUNTIME_WATCH ||
		    event->kind == RUNTIME_REFUSAL)
			g_hash_table_insert(known, pid,
					    GSIZE_TO_POINTER(
						    topics |
						    event->numbers.topics));
	}
	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = profile->threads->pdata[i];
		void *pid = GUINT_TO_POINTER(thread->pid);

		if (thread->runtime && g_hash_table_add(done, pid))
			explain_gaps_of(
				profile, thread,
				&activities_of_thread(activities, thread)
					 ->runtime->events,
				GPOINTER_TO_SIZE(
					g_hash_table_lookup(known, pid)),
				were_asked);
	}
}
