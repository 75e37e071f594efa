/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_DIAGNOSIS_CALL_SITES_H
#define JITPROF_DIAGNOSIS_CALL_SITES_H

#include "diagnosis/histories.h"

/*
 * What the calls cost that optimized code has not inlined. Every program has calls that take long, and
 * inlining those would gain nothing. Samples do not count calls, but an instruction outside any loop runs
 * at most once in each call. So a call has the samples in such instructions of its targets, and in the
 * stubs that find those targets.
 */

struct call_target {
	const struct function *function;
	u64 samples;
};

/* A call in the source, in one process. A line may have several, so the callees' name tells them apart. */
struct call_site {
	const struct process_overview *process;
	const struct frame *caller;
	const struct function
		*first_callee; /* or NULL, if only a stub has been sampled */
	u64 samples;
	u64 in_stubs;
	GHashTable *targets; /* of struct call_target, by function */
	/* The caller's code that has the spot with the most samples */
	const struct code *code;
	/* That spot's frames, from the caller's to the last of the user's that the caller is inlined in */
	const struct frame *const *frames;
	u32 nr_frames;
	u64 most;
};

/* Returns the sites of the user's code that have any such samples. */
GPtrArray *call_sites_find(const struct histories *histories);

/* @targets is a table like a site's. */
void call_targets_add(GHashTable *targets, const struct function *function,
		      u64 samples);

/* Ignores what .NET's names have around a method's name: the class and the parameters. */
bool functions_share_bare_name(const struct function *a,
			       const struct function *b);

#endif
