// SPDX-License-Identifier: GPL-2.0-only

#include "name/refusals.h"
#include "name/samples/events.h"

/* Returns why a process that has a runtime does not give the event, or NULL. Free it with g_free(). */
static char *why_lacked(const struct sampler *sampler, struct space *space,
			u32 event)
{
	const struct runtime *runtime = recognize(space)->runtime;

	if (!runtime)
		return NULL;
	if (!(runtime->samples.events & event))
		return runtime_why_no_samples(runtime, event);
	return g_strdup_printf("%s %u did not give it, as %s", runtime->name,
			       space->pid,
			       sampler && *sampler->why_not ?
				       sampler->why_not :
				       runtime->samples.needs);
}

/* Other runtimes write logs of the same form as an agent's, for their events. */
static bool gives(const struct sampler *sampler, u32 event)
{
	const struct runtime *runtime =
		sampler ? recognize(sampler->space)->runtime : NULL;

	return sampler && sampler->gives & event &&
	       (!runtime || runtime->samples.events & event);
}

/* Adds each reason once. Returns whether any process gives the event. */
static bool ask_processes(struct recording *recording, u32 event,
			  GPtrArray *reasons)
{
	const GPtrArray *spaces = recording->codemap.spaces.values;
	g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
	bool is_given = false;

	for (guint i = 0; i < spaces->len; i++) {
		struct space *space = spaces->pdata[i];
		const struct sampler *sampler =
			g_hash_table_lookup(recording->runtime_samples.samplers,
					    space);
		g_autofree char *reason = NULL;

		if (gives(sampler, event)) {
			is_given = true;
			if (event == SAMPLED_LOCK && recognize(space)->runtime)
				recording->quality.lock_runtime =
					recognize(space)->runtime;
			continue;
		}
		/* A child is its parent's copy for a moment, until it runs a program of its own. */
		reason = space->parent ? NULL :
					 why_lacked(sampler, space, event);
		if (!reason || g_hash_table_contains(told, reason))
			continue;
		g_hash_table_add(told, reason);
		g_ptr_array_add(reasons, g_steal_pointer(&reason));
	}
	return is_given;
}

static void remove_event(struct recording *recording, GPtrArray *tags,
			 struct tag *tag)
{
	struct profile *profile = recording->profile;
	GPtrArray *events = profile->events;
	const struct event *removed = tag->event;

	recording->is_refused = events->len == 1;
	if (recording->is_refused)
		return;
	for (guint i = 0; i < tags->len; i++) {
		if (((struct tag *)tags->pdata[i])->event == removed)
			*(struct tag *)tags->pdata[i] =
				(struct tag){ NULL, JOURNAL_EVENT_COUNT };
	}
	g_ptr_array_remove_index(events, removed->id);
	for (guint i = 0; i < events->len; i++)
		((struct event *)events->pdata[i])->id = i;
	profile->event = events->pdata[0];
}

static void judge(struct recording *recording, GPtrArray *tags, struct tag *tag,
		  u32 event)
{
	g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
	struct quality *quality = &recording->quality;
	const char *name = tag->event->name;
	struct refusal refusal;

	if (ask_processes(recording, event, reasons)) {
		for (guint i = 0; i < reasons->len; i++)
			g_ptr_array_add(
				quality->remarks,
				g_strdup_printf("'%s' is INCOMPLETE: %s", name,
						(char *)reasons->pdata[i]));
		return;
	}
	refusal.event = g_strdup(name);
	refusal.reason = reasons->len ? g_ptr_array_steal_index(reasons, 0) :
					runtime_why_no_samples(NULL, event);
	g_array_append_val(quality->refusals, refusal);
	remove_event(recording, tags, tag);
}

void refusals_find(struct recording *recording, GPtrArray *tags)
{
	/* The last recording of a series may begin just after the command has ended. */
	if (recording->journal.start->flags &
		    (JOURNAL_START_CONTINUES | JOURNAL_START_MERGED) &&
	    !recording->codemap.spaces.values->len)
		return;
	for (guint i = 0; i < tags->len; i++) {
		struct tag *tag = tags->pdata[i];
		u32 event = sampled_only_by_runtime(tag->kind);

		if (event)
			judge(recording, tags, tag, event);
	}
}
