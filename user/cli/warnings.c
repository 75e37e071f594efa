// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/advice.h"
#include "cli/refusals.h"
#include "cli/warnings.h"

/* A runtime that keeps its frame pointers breaks the chain in fewer than one sample of this many. */
#define BROKEN_CHAINS 200

char *warnings_describe_gap(const struct recording *recording,
			    const struct journal_gap *gap)
{
	g_autofree char *cpus = text_clean(gap->cpus, strlen(gap->cpus));
	u64 start = recording->profile->start_time;
	bool is_one = !strpbrk(cpus, ",-");

	return g_strdup_printf(
		"CPU%s %s %s offline or NOT SAMPLED from %.2f to %.2f s",
		is_one ? "" : "s", cpus, is_one ? "was" : "were",
		(double)(s64)(gap->since - start) / NSEC_PER_SEC,
		(double)(s64)(gap->record.time - start) / NSEC_PER_SEC);
}

char *warnings_describe_unexamined(const struct recording *recording)
{
	u64 bytes = recording->quality.unexamined_bytes;

	if (!bytes)
		return NULL;
	return g_strdup_printf(
		"LEAVES OUT the %s bytes that were allocated since the last collection, as they may be garbage; record for longer, or run 'jcmd PID GC.run' before the end",
		COUNT(bytes));
}

static void warn_of_unexamined(const struct recording *recording)
{
	const GPtrArray *events = recording->profile->events;
	g_autofree char *text = warnings_describe_unexamined(recording);

	for (guint i = 0; text && i < events->len; i++) {
		const struct event *event = events->pdata[i];

		if (event->is_live &&
		    !profile_amount(recording->profile, event, false))
			warning_print("%s is EMPTY, and %s", event->name, text);
	}
}

static void warn_of_outlasting(const struct recording *recording)
{
	u64 bytes = recording->quality.outlasting_bytes;

	if (bytes)
		warning_print(
			"live has %s bytes in large arrays of references, which MAY BE GARBAGE unless the whole heap was collected shortly before the end; 'jcmd PID GC.run' does that",
			COUNT(bytes));
}

static void warn_of_deadlocks(const struct recording *recording)
{
	if (recording->quality.deadlocks->len)
		warning_print(
			"the recording has a DEADLOCK; 'jitprof-read convert' without -f and -o names its threads");
}

static void warn_empty(const struct recording *recording)
{
	const char *why =
		"the target used less CPU time than one sampling period. Run it for longer or under load, or raise -F.";

	if (recording->journal.damaged || recording->journal.samples_damaged)
		return;
	if (!recording->finished)
		why = "the reader ended before it had written any. Record again, unless this is a copy of the journal that was cut short.";
	else if (recording->quality.samples_lost)
		why = "all were lost, as the reader fell behind.";
	else if (recording->quality.escaped_processes)
		why = "sampling ends where a set-id program is run. Use -a to follow it.";
	else if (recording->profile->event->is_contention)
		why = "no thread waited for a lock of a kind that -e lock takes. -e wall has every wait.";
	else if (!profile_has_clock(recording->profile))
		why = "none of the events happened in the target. Run it for longer, or choose others with -e.";
	else if (recording->journal.start->flags & JOURNAL_START_CGROUP)
		why = "the cgroup was idle or empty. Record while it is busy.";
	else if (recording->profile->whole_machine)
		why = "the machine was idle. Record while it is busy.";
	fprintf(stderr, "jitprof-read: WARNING: NO SAMPLES were recorded: %s\n",
		why);
}

static void warn_of_names(const struct recording *recording)
{
	const struct quality *quality = &recording->quality;
	u64 samples = recording->profile->samples->len;
	g_autofree char *advice = NULL;

	if (!samples || quality->unannounced.total * ALARMING < samples)
		return;
	advice = advise(recording,
			tally_main_cause(&quality->unannounced, false));
	fprintf(stderr,
		"jitprof-read: WARNING: %s of samples have UNNAMED JIT code: %s.\n",
		SHARE(quality->unannounced.total, samples), advice);
}

/* Several formats have no room for the mark that the others give to such frames. */
static void warn_of_lines(const struct recording *recording)
{
	const struct tally *approximate = &recording->quality.approximate;
	u64 samples = recording->profile->samples->len;
	g_autofree char *advice = NULL;

	if (!samples || approximate->total * ALARMING < samples)
		return;
	advice = advise(recording, tally_main_cause(approximate, false));
	fprintf(stderr,
		"jitprof-read: WARNING: %s of samples have APPROXIMATE lines or inlined frames: %s.\n",
		SHARE(approximate->total, samples), advice);
}

/*
 * Code without frame pointers hides its callers also in stacks that look whole. jitprof cuts those
 * while it records. In another tool's recording, only the stacks that break off give them away.
 */
static void warn_of_callers(const struct recording *recording)
{
	struct cause top = tally_main_cause_of(&recording->quality.cut,
					       FLAW_RUNTIME_UNREAD);
	u64 samples = recording->profile->samples->len;
	g_autofree char *advice = NULL;

	if (!(recording->journal.start->flags & JOURNAL_START_IMPORTED) ||
	    !top.count || top.count * BROKEN_CHAINS < samples)
		return;
	advice = advise(recording, top);
	fprintf(stderr,
		"jitprof-read: WARNING: stacks that look whole may have WRONG CALLERS, as %s of stacks break off %s.\n",
		SHARE(top.count, samples), advice);
}

/* A recording's own summary tells of this, but an import has none. */
static void warn_of_short_copies(const struct recording *recording)
{
	struct cause top =
		tally_main_cause_of(&recording->quality.cut, FLAW_COPY_ENDED);
	u64 samples = recording->profile->samples->len;
	g_autofree char *advice = NULL;

	if (!(recording->journal.start->flags & JOURNAL_START_IMPORTED) ||
	    !top.count || top.count * ALARMING < samples)
		return;
	advice = advise(recording, top);
	warning_print("%s of stacks are CUT, %s.", SHARE(top.count, samples),
		      advice);
}

/* Against a recording whose map was used, diff would show each of the script's functions as new. */
static void warn_of_source_maps(const struct recording *recording)
{
	const GPtrArray *notes = recording->quality.unmapped_scripts;

	for (guint i = 0; i < notes->len; i++) {
		g_autofree char *clean =
			text_clean(notes->pdata[i], strlen(notes->pdata[i]));

		fprintf(stderr, "jitprof-read: WARNING: %s.\n", clean);
	}
}

static void warn_of_gaps(const struct recording *recording)
{
	const GPtrArray *gaps = recording->quality.gaps;
	g_autofree char *text =
		gaps->len ? warnings_describe_gap(recording, gaps->pdata[0]) :
			    NULL;

	if (text)
		fprintf(stderr, "jitprof-read: WARNING: %s%s.\n", text,
			gaps->len > 1 ? ", and there are more gaps" : "");
}

static void warn_of_damage(const struct journal *journal)
{
	u64 lost = journal->samples_damaged;
	g_autofree char *cost = NULL;

	if (lost)
		cost = g_strdup_printf(", and %s%s sample%s LOST",
				       journal->damaged ? "at least " : "",
				       COUNT(lost),
				       lost == 1 ? " is" : "s are");
	else if (!journal->damaged && !journal->lacks_prologue)
		cost = g_strdup(", but nothing is lost");
	fprintf(stderr,
		"jitprof-read: WARNING: the journal is damaged%s%s. Copy the recording again.\n",
		journal->damaged ? ", and was read up to the damage" : "",
		cost ?: "");
}

void warnings_print_always(const struct recording *recording)
{
	if (recording->journal.damaged || recording->journal.had_damage)
		warn_of_damage(&recording->journal);
	if (!recording->journal.damaged && !recording->finished)
		fputs("jitprof-read: WARNING: the recording is unfinished, and was read up to its last flush.\n",
		      stderr);
	if (recording->journal.lacks_prologue)
		fputs("jitprof-read: WARNING: the file 'prologue' is missing or cut short, so what was loaded before this recording is UNNAMED. Copy the whole directory.\n",
		      stderr);
	refusals_warn(recording);
	warn_of_unexamined(recording);
	warn_of_outlasting(recording);
	if (!recording->profile->samples->len && !recording->is_partial &&
	    !recording->is_refused && !recording->quality.unexamined_bytes)
		warn_empty(recording);
}

void warnings_print_all(const struct recording *recording)
{
	warn_of_names(recording);
	warn_of_lines(recording);
	warn_of_callers(recording);
	warn_of_short_copies(recording);
	warn_of_source_maps(recording);
	warn_of_gaps(recording);
	warn_of_deadlocks(recording);
	warnings_print_always(recording);
}
