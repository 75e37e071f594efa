// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "base/clock.h"
#include "diagnosis/words.h"

/* A kind of code below one part in this many is not listed. */
#define NEGLIGIBLE 2000

struct text_number words_of_time(const struct profile *profile, u64 time)
{
	u64 origin = profile->start_time - profile->skipped;
	struct text_number ret = { "earlier" };

	if (time >= origin)
		snprintf(ret.text, sizeof(ret.text), "%.3f s",
			 (double)(time - origin) / NSEC_PER_SEC);
	return ret;
}

struct text_number words_of_duration(u64 duration)
{
	double ms = (double)duration / NSEC_PER_MSEC;
	struct text_number ret;

	if (duration >= NSEC_PER_SEC)
		snprintf(ret.text, sizeof(ret.text), "%.2f s", ms / 1000);
	else
		snprintf(ret.text, sizeof(ret.text), "%.*f ms",
			 ms >= 100 ? 0 :
			 ms >= 10  ? 1 :
				     2,
			 ms);
	return ret;
}

char *words_of_kinds(const u64 kinds[KINDS])
{
	GString *text = g_string_new(NULL);
	u64 left[KINDS], all = 0;

	memcpy(left, kinds, sizeof(left));
	for (int kind = 0; kind < KINDS; kind++)
		all += kinds[kind];
	for (;;) {
		int most = 0;

		for (int kind = 0; kind < KINDS; kind++)
			most = left[kind] > left[most] ? kind : most;
		if (left[most] <= all / NEGLIGIBLE)
			return g_string_free(text, FALSE);
		g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
				       SHARE(left[most], all), kind_name(most));
		left[most] = 0;
	}
}

static char *words_of_warm_up(const struct process_overview *process)
{
	const struct warm_up *warm_up = &process->warm_up;

	return g_strdup_printf(
		"%s%s; %s, the interpreter, the quick tiers and the compiler have %s of the samples",
		warm_up->is_over ? "" : "NOT OVER after ",
		DURATION(warm_up->length),
		warm_up->is_over ? "after that" : "in the last quarter",
		SHARE(warm_up->later_cold, warm_up->later));
}

char *words_of_pauses(const struct process_overview *process)
{
	const struct runtime_event *longest = process->pauses.longest;
	u64 watched = overview_watched(process, TOPIC_COLLECTIONS);
	GString *text;

	if (!watched)
		return NULL;
	if (!longest)
		return g_strdup_printf("none in %s", DURATION(watched));

	text = g_string_new(NULL);
	g_string_printf(text, "%s of %s",
			SHARE(MIN(process->pauses.counted, watched), watched),
			DURATION(watched));
	g_string_append_printf(
		text, ", in %s pause%s of %s in all; the longest took %s",
		COUNT(process->pauses.tally.count),
		PLURAL(process->pauses.tally.count),
		DURATION(process->pauses.tally.time),
		DURATION(longest->duration));
	if (*longest->subject)
		g_string_append_printf(text, " (%s)", longest->subject);
	if (process->pauses_are_of_one_thread)
		g_string_append_printf(
			text, "; that is for %s, the thread with the most",
			longest->thread->label);
	return g_string_free(text, FALSE);
}

char *words_of_counts(const struct process_overview *process)
{
	GString *text = g_string_new(NULL);

	if (overview_watched(process, TOPIC_COLLECTIONS))
		g_string_append_printf(text,
				       ", %s collection%s with %s of pauses",
				       COUNT(process->collections.count),
				       PLURAL(process->collections.count),
				       DURATION(process->collections.time));
	if (overview_watched(process, TOPIC_DEOPTS))
		g_string_append_printf(text, ", %s deoptimization%s",
				       COUNT(process->deopts),
				       PLURAL(process->deopts));
	if (process->routine_deopts)
		g_string_append_printf(text, " (%s only between tiers)",
				       COUNT(process->routine_deopts));
	if (overview_watched(process, TOPIC_INLINING))
		g_string_append_printf(text, ", %s inlining decision%s",
				       COUNT(process->decisions),
				       PLURAL(process->decisions));
	g_string_erase(text, 0, (gssize)MIN(text->len, strlen(", ")));
	return g_string_free(text, !text->len);
}

char *words_of_unnamed_collector(const struct process_overview *process)
{
	if (!process->thread->collector_is_unnamed ||
	    !process->kinds[KIND_RUNTIME] ||
	    overview_watched(process, TOPIC_COLLECTIONS))
		return NULL;
	return g_strdup_printf(
		"%s %u did not tell of its pauses, so most of its collector's time counts as the runtime's",
		process->thread->runtime, process->thread->pid);
}

static void list_topics(GString *text, u64 topics)
{
	static const char *const names[NR_TOPICS] = {
		"collections", "safepoints", "compilations", "deoptimizations",
		"inlining decisions"
	};
	const char *separator = "";

	/* The loads of code show the compilations anyway. */
	if (topics != TOPIC_COMPILATIONS)
		topics &= ~TOPIC_COMPILATIONS;
	for (int topic = 0; topic < NR_TOPICS; topic++) {
		if (!(topics >> topic & 1))
			continue;
		g_string_append_printf(text, "%s%s",
				       *separator && topics >> topic == 1 ?
					       " and " :
					       separator,
				       names[topic]);
		separator = ", ";
	}
}

char *words_of_refusal(const struct process_overview *process,
		       const struct runtime_event *refusal)
{
	GString *text = g_string_new(NULL);
	bool has_some = false;

	for (int topic = 0; topic < NR_TOPICS; topic++)
		has_some |= refusal->numbers.topics >> topic & 1 &&
			    process->watched[topic];
	list_topics(text, refusal->numbers.topics);
	g_string_append_printf(text, " are %s: %s",
			       has_some			      ? "INCOMPLETE" :
			       refusal->flags & RUNTIME_NEVER ? "not given" :
								"not known",
			       refusal->reason);
	return g_string_free(text, FALSE);
}

/* Takes over @text, which may be NULL. */
static void give(words_fact_fn *take, void *context, const char *title,
		 char *text)
{
	if (text)
		take(context, title, text);
	g_free(text);
}

void words_for_each_fact(const struct process_overview *process,
			 words_fact_fn *take, void *context)
{
	give(take, context, "time", words_of_kinds(process->kinds));
	give(take, context, "note", words_of_unnamed_collector(process));
	give(take, context, "warm-up", words_of_warm_up(process));
	give(take, context, "pauses",
	     words_of_pauses(process) ?: g_strdup("not known"));
	give(take, context, "events", words_of_counts(process));
	for (guint i = 0; i < process->refusals->len; i++)
		give(take, context, "missing",
		     words_of_refusal(process, process->refusals->pdata[i]));
}

char *words_of_place(const struct function *function, const char *file,
		     u32 line)
{
	const char *place = *file ? file : function->module;

	return line ? g_strdup_printf("%s:%u", place, line) : g_strdup(place);
}

char *words_of_frames_place(const struct frame *frame)
{
	return words_of_place(frame->function,
			      frame->line || !frame->inlined_from.file ?
				      frame->function->file :
				      frame->inlined_from.file,
			      frame_line(frame));
}
