// SPDX-License-Identifier: GPL-2.0-only

#include "cli/refusals.h"
#include "base/error.h"
#include "process/proc.h"
#include "source/counters.h"

#define REFUSED "the event '%s' is REFUSED: %s"

struct found_runtimes {
	const struct runtime *first; /* or NULL */
	u32 events; /* SAMPLED_* */
};

static void note_mapping(void *context, struct jitprof_record *record)
{
	struct found_runtimes *found = context;
	const struct runtime *runtime =
		record->type == JOURNAL_MMAP ?
			runtime_of_image(
				((struct journal_mmap *)record)->path) :
			NULL;

	if (!runtime)
		return;
	found->first = found->first ?: runtime;
	found->events |= runtime->samples.events;
}

static u32 lacked_event(const GArray *counters, guint index, u32 given)
{
	return sampled_only_by_runtime(
		       g_array_index(counters, struct counter, index).kind) &
	       ~given;
}

/* A process whose mappings may not be read is for the source to refuse. */
static bool find_runtimes(const GArray *pids, struct found_runtimes *found)
{
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		g_autofree char *any = proc_find_mapping(pid, "/");

		if (!any)
			return false;
		proc_describe(pid, 0, note_mapping, found);
	}
	return pids->len;
}

int refusals_check_processes(const GArray *counters, const GArray *pids)
{
	struct found_runtimes found = { 0 };
	bool has_other = false;

	if (!(counters_sampled_by_runtimes(counters) & ~SAMPLED_WAITS) ||
	    !find_runtimes(pids, &found))
		return 0;
	for (guint i = 0; i < counters->len; i++)
		has_other |= !lacked_event(counters, i, found.events);

	for (guint i = 0; i < counters->len; i++) {
		const char *name =
			g_array_index(counters, struct counter, i).name;
		u32 event = lacked_event(counters, i, found.events);
		g_autofree char *reason =
			event ? runtime_why_no_samples(found.first, event) :
				NULL;

		if (reason && !has_other)
			return fail(REFUSED, name, reason);
		if (reason)
			warning_print(REFUSED, name, reason);
	}
	return 0;
}

int refusals_check_recording(const struct recording *recording,
			     const char *event)
{
	const GArray *refusals = recording->quality.refusals;

	for (guint i = 0; i < refusals->len; i++) {
		const struct refusal *refusal =
			&g_array_index(refusals, struct refusal, i);

		if (event ? !strcmp(refusal->event, event) :
			    recording->is_refused)
			return fail(REFUSED, refusal->event, refusal->reason);
	}
	return 0;
}

void refusals_warn(const struct recording *recording)
{
	const GArray *refusals = recording->quality.refusals;

	for (guint i = 0; i < refusals->len; i++) {
		const struct refusal *refusal =
			&g_array_index(refusals, struct refusal, i);

		warning_print(REFUSED, refusal->event, refusal->reason);
	}
}
