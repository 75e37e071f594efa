// SPDX-License-Identifier: GPL-2.0-only
/* Finds the hot functions that are still in the interpreter or a quick tier when their samples end. */

#include "base/clock.h"
#include "diagnosis/findings.h"
#include "diagnosis/words.h"
#include "profile/address-map.h"

#define HOT_PERCENT 5
/* Any runtime has optimized a function well before the function has run for this long. */
#define COLD_TIME_MIN (300 * NSEC_PER_MSEC)
/* Below one part in this many in the function's own code, the time is that of a builtin that it calls. */
#define OWN_CODE_MIN 20
/* The JVM leaves a trivial method, such as a getter, in C1's code, which C2 would not better. */
#define TRIVIAL_SIZE_MAX 320

struct coldness {
	u64 last_optimized; /* the time of the last sample in optimized code, or 0 */
	u64 samples; /* the cold ones after that */
	u64 in_own_code;
	u64 interpreted;
	u64 first;
	u64 last;
	const struct spot *hottest;
};

/* The samples in a runtime's native functions would remain however the caller were compiled. */
static bool is_cold(const struct spot *spot)
{
	const struct frame *frame = spot_frame(spot);
	enum frame_type leaf = spot->trace->stack->frames[0]->type;

	if (frame->type == FRAME_BASELINE && *frame->signature &&
	    spot->region &&
	    spot->region->end - spot->region->start <= TRIVIAL_SIZE_MAX)
		return false;
	return (frame->type == FRAME_INTERPRETED ||
		frame->type == FRAME_BASELINE) &&
	       leaf != FRAME_NATIVE && leaf != FRAME_CPP;
}

static void add_sample(struct coldness *coldness, const struct spot *spot,
		       u64 time)
{
	if (spot_frame(spot)->type == FRAME_COMPILED)
		*coldness = (struct coldness){ time };
	if (!is_cold(spot))
		return;
	coldness->samples++;
	coldness->in_own_code += spot->trace->kind != KIND_RUNTIME;
	coldness->interpreted += spot_frame(spot)->type == FRAME_INTERPRETED;
	coldness->first = coldness->first ?: time;
	coldness->last = time;
	if (!coldness->hottest || spot->samples > coldness->hottest->samples)
		coldness->hottest = spot;
}

/* Returns why the runtime last failed to compile the function, or NULL. */
static const char *find_failure(const struct profile *profile,
				const struct history_of_function *history)
{
	const char *reason = NULL;

	profile_for_each_runtime_event(profile, event)
	{
		if (event->kind == RUNTIME_COMPILATION && *event->reason &&
		    event->thread->pid == history->process->thread->pid &&
		    !strcmp(event->method->function->label,
			    history->function->label))
			reason = event->reason;
	}
	return reason;
}

static void add_evidence(struct finding *finding, const struct profile *profile,
			 const struct history_of_function *history,
			 const struct coldness *coldness)
{
	const struct spot *hottest = coldness->hottest;
	const struct frame *frame = spot_frame(hottest);
	const char *failure = find_failure(profile, history);
	bool is_interpreted = frame->type == FRAME_INTERPRETED;

	finding_add_evidence(
		finding,
		"From %s to %s, it had %s samples in the interpreter and %s in a quick tier.",
		TIME_IN(profile, coldness->first),
		TIME_IN(profile, coldness->last), COUNT(coldness->interpreted),
		COUNT(coldness->samples - coldness->interpreted));
	if (coldness->last_optimized)
		finding_add_evidence(
			finding, "Its last sample in optimized code was at %s.",
			TIME_IN(profile, coldness->last_optimized));
	else
		finding_add_evidence(finding,
				     "It has no sample in optimized code.");
	/* Only the JVM's interpreted frames have the size of their bytecode. */
	if (hottest->region && (!is_interpreted || *frame->signature))
		finding_add_evidence(finding, "Its %s%s has %s bytes.",
				     is_interpreted ? "bytecode" : frame->tier,
				     is_interpreted ? "" : " code",
				     COUNT(hottest->region->end -
					   hottest->region->start));
	if (failure)
		finding_add_evidence(finding, "A compiler gave up on it: %s.",
				     failure);
}

static void report(GPtrArray *findings, const struct profile *profile,
		   const struct history_of_function *history,
		   const struct coldness *coldness)
{
	const struct function *function = history->function;
	struct finding finding = { history->process, function,
				   coldness->samples };

	if (!finding_is_hot(history->process, coldness->samples, HOT_PERCENT) ||
	    coldness->samples * profile->period < COLD_TIME_MIN ||
	    coldness->in_own_code * OWN_CODE_MIN < coldness->samples)
		return;

	finding.place =
		function->line ?
			words_of_place(function, function->file,
				       function->line) :
			words_of_frames_place(spot_frame(coldness->hottest));
	finding.fact = g_strdup(2 * coldness->interpreted > coldness->samples ?
					"is hot, but still interpreted" :
					"is hot, but still in a quick tier");
	add_evidence(finding_create(findings, finding), profile, history,
		     coldness);
}

void findings_add_cold(GPtrArray *findings, const struct histories *histories)
{
	const struct profile *profile = histories->overview->profile;
	g_autoptr(GHashTable) hot =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct coldness **by_spot =
		g_new(struct coldness *, histories->nr_spots + 1);

	for (guint i = 0; i < histories->all->len; i++) {
		struct history_of_function *history = histories->all->pdata[i];

		if (finding_is_hot(history->process, history->samples,
				   HOT_PERCENT))
			g_hash_table_insert(hot, history,
					    g_new0(struct coldness, 1));
	}
	for (guint i = 0; i < histories->nr_spots; i++)
		by_spot[i] =
			g_hash_table_lookup(hot, histories->spots[i].history);
	for (guint i = 0; i < profile->samples->len; i++) {
		const struct stored_sample *sample =
			&g_array_index(profile->samples, struct stored_sample,
				       i);

		if (by_spot[sample->model])
			add_sample(by_spot[sample->model],
				   &histories->spots[sample->model],
				   sample->time);
	}
	for (guint i = 0; i < histories->all->len; i++) {
		const struct coldness *coldness =
			g_hash_table_lookup(hot, histories->all->pdata[i]);

		if (coldness)
			report(findings, profile, histories->all->pdata[i],
			       coldness);
	}
	g_free(by_spot);
}
