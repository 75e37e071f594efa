// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/advice.h"
#include "cli/refusals.h"
#include "cli/summary-incident.h"
#include "cli/summary-jit.h"
#include "cli/summary-row.h"
#include "cli/summary.h"
#include "cli/tasks.h"
#include "cli/warnings.h"
#include "profile/heat.h"
#include "profile/own.h"

#define HOTTEST 8
#define FILES_LISTED 6
#define REMARKS_LISTED 6
#define GAPS_LISTED 4
#define LABEL_MAX 100
#define MOSTLY "mostly "
/* A flaw below one part in this many gets no advice. */
#define NEGLIGIBLE 200

static bool used_module(const struct recording *recording)
{
	return recording->journal.start->source == JOURNAL_SOURCE_MODULE;
}

/* A pattern can match many events, so the events without samples are then only counted. */
static void print_events(const struct profile *profile)
{
	guint shown = 0, silent = 0;

	for (guint i = 0;
	     !events_are_plain(profile->events) && i < profile->events->len;
	     i++) {
		const struct event *event = profile->events->pdata[i];
		u64 samples = profile_amount(profile, event, false);
		u64 weight = profile_amount(profile, event, true);

		if (!samples && profile->events->len > HOTTEST)
			silent++;
		else
			row(shown++ ? "" : "events",
			    "%s: %s sample%s for %s %s%s", event->name,
			    COUNT(samples), PLURAL(samples),
			    COUNT(event->is_time ? weight / NSEC_PER_MSEC :
						   weight),
			    event->is_time ? "ms" : event_unit(event),
			    event == profile->event &&
					    profile->events->len > 1 ?
				    "; the hottest functions below are for this event" :
				    "");
	}
	if (silent)
		row(shown ? "" : "events", "%s had no samples", COUNT(silent));
}

static void print_processes(const struct profile *profile)
{
	g_autofree char *list = NULL;

	if (!profile_has_several_processes(profile))
		return;
	list = tasks_list_processes(profile);
	row("processes", "%s", list);
}

static void print_source(const struct recording *recording,
			 const char *why_not_module)
{
	if (used_module(recording)) {
		row("source",
		    "module: samples and registered code on one ordered clock");
		return;
	}
	row("source",
	    "perf: the order of samples and code rests on the CPUs' clocks");
	if (why_not_module)
		row("", "%s", why_not_module);
	if (recording->journal.start->flags & JOURNAL_START_USER_ONLY)
		row("",
		    "time in the kernel was not sampled; for that, use sudo");
}

static void print_clock(const struct profile_clock *clock)
{
	if (clock->measured && clock->skew)
		row("clock",
		    "skew of %s +/- %s between CPUs; times and durations may be off by %s",
		    MICROS(clock->skew), MICROS(clock->error),
		    MICROS(profile_skew_bound(clock)));
	else if (clock->measured)
		row("clock", "no skew between CPUs, to within %s",
		    MICROS(clock->error));

	if (clock->clamps)
		row("", "%s stamp%s raised to keep the order, by at most %s",
		    COUNT(clock->clamps), PLURAL(clock->clamps),
		    MICROS(clock->largest_clamp));
	else if (clock->skew && !clock->ordered)
		row("",
		    "JIT code may be MISNAMED where addresses are reused; use the module");
}

static const char *advise_on_stamping(const struct recording *recording)
{
	if (recording->journal.start->flags & JOURNAL_START_PRELOADED)
		return ", as the preloaded library could not stamp them";
	return "; --preload stamps a command's usual ways of writing one";
}

static void print_code(const struct recording *recording)
{
	const struct quality *quality = &recording->quality;

	if (quality->announced.registered_loads ||
	    quality->announced.dumped_loads ||
	    quality->announced.listed_functions)
		row("code",
		    "%s load%s stamped by the module, %s read from jitdump files",
		    COUNT(quality->announced.registered_loads),
		    PLURAL(quality->announced.registered_loads),
		    COUNT(quality->announced.dumped_loads));
	if (quality->announced.reported_loads)
		row("code", "%s load%s reported by runtimes that were asked",
		    COUNT(quality->announced.reported_loads),
		    PLURAL(quality->announced.reported_loads));
	if (quality->early_samples)
		row("",
		    "%s sample%s named early, after the first load at an address, which was stamped up to 10 ms later",
		    COUNT(quality->early_samples),
		    PLURAL(quality->early_samples));
	if (quality->announced.dumped_loads && used_module(recording) &&
	    recording->profile->clock.skew)
		row("",
		    "code read from files may be MISNAMED under this skew%s",
		    advise_on_stamping(recording));
}

static void print_maps(const struct recording *recording)
{
	const struct quality *quality = &recording->quality;
	u64 samples = recording->profile->total;

	if (quality->listed_samples)
		row("", "%s of samples have names from a perf map, since %s",
		    SHARE(quality->listed_samples, samples),
		    quality->announced.broken_dumps ||
				    quality->announced.unreadable_dumps ?
			    "a jitdump is broken or cut short" :
			    "no jitdump has their code");
	if (quality->contested.total) {
		g_autofree char *advice =
			advise(recording,
			       tally_main_cause(&quality->contested, false));

		row("", "%s of samples may be MISNAMED: %s",
		    SHARE(quality->contested.total, samples), advice);
	}
	if (quality->announced.bad_map_lines)
		row("code",
		    "%s line%s of perf maps skipped; each must be 'START SIZE NAME', in hex and UTF-8",
		    COUNT(quality->announced.bad_map_lines),
		    PLURAL(quality->announced.bad_map_lines));
	if (quality->announced.unfinished_maps)
		row("code",
		    "%s unfinished last line%s of perf maps skipped, as a name may be cut short; end each line with a newline",
		    COUNT(quality->announced.unfinished_maps),
		    PLURAL(quality->announced.unfinished_maps));
}

static bool has_runtime_samples(const struct profile *profile)
{
	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];

		if (event->is_allocation || event->is_contention)
			return true;
	}
	return false;
}

static void print_remarks(const struct recording *recording)
{
	const GPtrArray *remarks = recording->quality.remarks;

	for (guint i = 0; i < MIN(remarks->len, REMARKS_LISTED); i++) {
		g_autofree char *clean = text_clean(remarks->pdata[i],
						    strlen(remarks->pdata[i]));

		row(i ? "" : "notes", "%s", clean);
	}
	if (remarks->len > REMARKS_LISTED)
		row("", "and %s more", COUNT(remarks->len - REMARKS_LISTED));
}

static const char *advise_on_rate(const struct profile *profile)
{
	if (!profile_has_clock(profile))
		return "raise -c";
	return profile->events->len > 1 ? "lower -F, raise -c" : "lower -F";
}

static void print_gaps(const struct recording *recording)
{
	const GPtrArray *gaps = recording->quality.gaps;
	u64 pause = 0;

	for (guint i = 0; i < gaps->len; i++) {
		const struct journal_gap *gap = gaps->pdata[i];
		g_autofree char *text = warnings_describe_gap(recording, gap);

		pause += gap->pause;
		if (i < GAPS_LISTED)
			row(i ? "" : "gaps", "%s", text);
	}
	if (gaps->len > GAPS_LISTED)
		row("", "and %s more", COUNT(gaps->len - GAPS_LISTED));
	if (pause)
		row("",
		    "sampling paused on all CPUs for at most %s in all, to start sampling on those CPUs",
		    MICROS(pause));
}

static void print_losses(const struct recording *recording)
{
	const struct quality *quality = &recording->quality;
	u64 taken = recording->profile->samples->len + quality->samples_lost;
	bool copies = quality->unwound_samples &&
		      !has_runtime_samples(recording->profile);

	row("lost", "%s samples (%s), %s code events, %s process events",
	    COUNT(quality->samples_lost), SHARE(quality->samples_lost, taken),
	    COUNT(quality->code_events_lost),
	    COUNT(quality->process_events_lost));
	if (quality->stacks_shortened)
		row("", "%s stack%s (%s) CUT SHORT, so as to keep the samples",
		    COUNT(quality->stacks_shortened),
		    PLURAL(quality->stacks_shortened),
		    SHARE(quality->stacks_shortened,
			  recording->profile->samples->len));
	if (quality->samples_lost || quality->stacks_shortened)
		row("", "the reader fell behind%s; %s%s",
		    copies ? " on the copies of stacks" : "",
		    advise_on_rate(recording->profile),
		    copies ? ", or use --unwind fp" : "");
	else if (quality->code_events_lost || quality->process_events_lost)
		row("",
		    "the reader fell behind on a burst of code or process events");
	if (quality->throttles)
		row("",
		    "the kernel paused sampling %s time%s; %s, or raise kernel.perf_event_max_sample_rate",
		    COUNT(quality->throttles), PLURAL(quality->throttles),
		    advise_on_rate(recording->profile));
	if (quality->escaped_processes)
		row("",
		    "sampling ended early in %s process%s that ran a set-id program; use -a to follow it",
		    COUNT(quality->escaped_processes),
		    quality->escaped_processes == 1 ? "" : "es");
}

static void print_cause(const struct recording *recording, struct cause cause)
{
	g_autofree char *advice = advise(recording, cause);

	if (advice)
		row("", "%s%s",
		    cause.flaw == FLAW_UNANNOUNCED_CODE ||
				    cause.flaw == FLAW_CONTESTED ?
			    "mostly JIT code: " :
			    "",
		    advice);
}

static void print_cut(const struct recording *recording)
{
	const struct profile *profile = recording->profile;
	const struct tally *cut = &recording->quality.cut;
	u64 all = profile_amount(profile, profile->event, true);
	u64 weight = profile_cut_amount(profile, true),
	    samples = profile->samples->len;

	if (profile->event->is_uneven)
		row("cut", "%s of stacks, and %s of %s by weight",
		    SHARE(cut->total, samples), SHARE(weight, all),
		    profile->event->name);
	else
		row("cut", "%s of stacks", SHARE(cut->total, samples));
	if (cut->total * NEGLIGIBLE >= samples || weight > all / NEGLIGIBLE)
		print_cause(recording, tally_main_cause(cut, false));
}

/*
 * One frame of a stack, such as a script's function, may matter more than the many frames of a
 * stripped runtime around it. So such a flaw is reported even where it is not the main cause.
 */
static void print_also(const struct recording *recording, enum flaw flaw)
{
	struct cause top =
		tally_main_cause_of(&recording->quality.unnamed, flaw);
	g_autofree char *advice = NULL;

	if (top.count * ALARMING < recording->profile->samples->len)
		return;
	advice = advise(recording, top);
	row("", "also %s%s", flaw == FLAW_UNANNOUNCED_CODE ? "JIT code: " : "",
	    advice + (g_str_has_prefix(advice, MOSTLY) ? strlen(MOSTLY) : 0));
}

static bool has_unknown_code(const struct stack *stack)
{
	for (u32 i = 0; i < stack->depth; i++) {
		if (g_str_has_prefix(stack->frames[i]->function->label,
				     "[unknown in "))
			return true;
	}
	return false;
}

/* One sample of a thread that hangs can outweigh thousands of others. */
static void print_unnamed_by_weight(const struct profile *profile)
{
	u64 all, weight = 0;

	if (!profile->event->is_uneven)
		return;
	all = profile_amount(profile, profile->event, true);
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event == profile->event &&
		    has_unknown_code(trace->stack))
			weight += trace->weight;
	}
	if (weight > all / NEGLIGIBLE)
		row("",
		    "%s of %s by weight is in stacks that have UNKNOWN frames of a runtime's code",
		    SHARE(weight, all), profile->event->name);
}

/* Unnamed leaves hide where the time goes, so their cause comes before that of other frames. */
static void print_unnamed(const struct recording *recording)
{
	const struct quality *quality = &recording->quality;
	const struct tally *unnamed = &quality->unnamed;
	u64 samples = recording->profile->samples->len;
	bool has_leaves = unnamed->leaves * NEGLIGIBLE >= samples;
	struct cause cause = tally_main_cause(unnamed, has_leaves);

	row("unnamed", "%s of frames, %s of leaves",
	    SHARE(unnamed->total, quality->frames),
	    SHARE(unnamed->leaves, samples));
	if (has_leaves || unnamed->total * NEGLIGIBLE >= quality->frames) {
		print_cause(recording, cause);
		if (cause.flaw != FLAW_UNANNOUNCED_CODE)
			print_also(recording, FLAW_UNANNOUNCED_CODE);
		if (cause.flaw != FLAW_HIDDEN_CALLER)
			print_also(recording, FLAW_HIDDEN_CALLER);
	}
	print_unnamed_by_weight(recording->profile);
}

static void print_scriptless(const struct recording *recording)
{
	const struct tally *scriptless = &recording->quality.scriptless;
	struct cause cause = tally_main_cause(scriptless, false);
	u64 samples = recording->profile->samples->len;

	if (scriptless->total * NEGLIGIBLE < samples)
		return;
	row("scripts",
	    "%s of samples are in an interpreter, and have NO FRAMES of its script%s",
	    SHARE(scriptless->total, samples),
	    cause.announced == ANNOUNCED_NOTHING ?
		    "" :
		    " but those in compiled code");
	print_cause(recording, cause);
}

static void print_approximate(const struct recording *recording)
{
	const struct tally *approximate = &recording->quality.approximate;
	u64 samples = recording->profile->samples->len;

	if (approximate->total * NEGLIGIBLE < samples)
		return;
	row("lines",
	    "%s of samples have APPROXIMATE lines or inlined frames, marked ~",
	    SHARE(approximate->total, samples));
	print_cause(recording, tally_main_cause(approximate, false));
}

/* Returns how much of the profile's event ran in frames that are folded into the program's. */
static u64 folded_amount(const struct profile *profile, bool by_weight)
{
	u64 amount = 0;

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event == profile->event &&
		    !own_keeps(trace, trace->stack->frames[0]))
			amount += trace_amount(trace, by_weight);
	}
	return amount;
}

static void print_hottest(const struct profile *profile)
{
	bool by_weight = profile->event->is_uneven;
	g_autoptr(GPtrArray) heats =
		heat_measure(profile, (struct heat_options){
					      by_weight, .places_only = true });
	u64 all = profile_amount(profile, profile->event, by_weight);
	u64 folded = folded_amount(profile, by_weight);

	for (guint i = 0; i < MIN(heats->len, HOTTEST); i++) {
		const struct heat *heat = heats->pdata[i];
		g_autofree char *label = heat_label(heat);
		glong length = g_utf8_strlen(label, -1);
		g_autofree char *shown =
			g_utf8_substring(label, 0, MIN(length, LABEL_MAX));

		if (heat->self)
			row(i ? "" : "hottest", "%6s  %s%s%s",
			    SHARE(heat->self, all),
			    heat->is_approximate ? "~ " : "", shown,
			    length > LABEL_MAX ? "..." : "");
	}
	if (folded > all / NEGLIGIBLE)
		row("folded",
		    "%s ran below the program's own code, and is counted above for its caller or its thread; -f top without --own shows where",
		    SHARE(folded, all));
}

static void print_files(const char *dir, const GPtrArray *files)
{
	g_autofree char *shown = text_clean(dir, strlen(dir));
	g_autofree char *word = text_for_shell(dir);

	for (guint i = 0; i < MIN(files->len, FILES_LISTED); i++)
		row(i ? "" : "files", "%s/%s", shown, (char *)files->pdata[i]);
	if (files->len > FILES_LISTED)
		row("", "and %s more", COUNT(files->len - FILES_LISTED));
	row(files->len ? "" : "files",
	    "for the hottest lines: jitprof-read convert %s -f top --lines --own",
	    word);
}

static double seconds_of(const struct profile *profile)
{
	return (double)(profile->end_time - profile->start_time) / NSEC_PER_SEC;
}

void summary_print(const struct recording *recording, const char *dir,
		   const GPtrArray *files, const char *why_not_module)
{
	const struct profile *profile = recording->profile;
	u64 threads = recording->quality.sampled_threads;
	u64 samples = profile->samples->len;

	fprintf(stderr, "jitprof-read: %s sample%s of %s thread%s in %.1f s",
		COUNT(samples), PLURAL(samples), COUNT(threads),
		PLURAL(threads), seconds_of(profile));
	if (profile_has_clock(profile))
		fprintf(stderr, ", at %s Hz",
			COUNT(NSEC_PER_SEC / profile->period));
	fputc('\n', stderr);
	summary_print_deadlocks(recording);
	print_events(profile);
	print_processes(profile);
	print_source(recording, why_not_module);
	print_clock(&profile->clock);
	print_code(recording);
	print_maps(recording);
	print_remarks(recording);
	print_losses(recording);
	print_gaps(recording);
	if (samples) {
		print_unnamed(recording);
		print_scriptless(recording);
		print_cut(recording);
		print_approximate(recording);
		print_hottest(profile);
	}
	summary_print_incident(recording);
	summary_print_jit(recording, dir);
	print_files(dir, files);
	warnings_print_always(recording);
}

void summary_print_line(const struct recording *recording, const char *dir)
{
	g_autofree char *shown = text_clean(dir, strlen(dir));
	const struct quality *quality = &recording->quality;
	u64 samples = recording->profile->samples->len;

	fprintf(stderr,
		"jitprof-read: %s: %s sample%s in %.1f s, %s lost, %s of frames unnamed\n",
		shown, COUNT(samples), PLURAL(samples),
		seconds_of(recording->profile), COUNT(quality->samples_lost),
		SHARE(quality->unnamed.total, quality->frames));
	if (quality->stacks_shortened)
		print_losses(recording);
	print_gaps(recording);
	summary_print_deadlocks(recording);
	refusals_warn(recording);
}
