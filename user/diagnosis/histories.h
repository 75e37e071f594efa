/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_DIAGNOSIS_HISTORIES_H
#define JITPROF_DIAGNOSIS_HISTORIES_H

#include "diagnosis/overview.h"

/*
 * Which code each sampled function ran in. A sample counts for the innermost function of the program that has
 * a frame of its own, if the sample is in that function's code or in what the runtime does for the function.
 */

struct compilation {
	const struct code_event *load;
	u64 samples;
	u64 last_sample;
	bool is_osr;
	u64 deopts;
	const struct runtime_event
		*last_deopt; /* that made the code invalid; or NULL */
	const struct compilation
		*successor; /* the next one that can take its place; or NULL */
};

/* One function in one process. */
struct history_of_function {
	const struct process_overview *process;
	const struct function *function;
	u64 samples;
	u64 interpreted;
	GPtrArray *compilations; /* by time */
};

/* The samples of one of the profile's models, which all have the same addresses. */
struct spot {
	const struct trace *trace;
	u64 samples;
	u64 first_time;
	u64 last_time;

	struct history_of_function
		*history; /* or NULL, if the samples count for no function */
	u32 innermost; /* the index of the program's innermost frame, which may be inlined */
	u32 own; /* the index of the frame of @history's function */
	const struct region *region; /* of that frame; or NULL */
	u64 addr; /* in @region */
	struct compilation *compilation; /* or NULL */
	const struct code *
		callers_code; /* the generated code that called the frame directly; or NULL */
	u64 callers_addr;
};

struct histories {
	const struct overview *overview;
	struct spot *spots; /* by model */
	guint nr_spots;
	GPtrArray *all; /* the hottest first */
	GHashTable *by_function;
};

/* The profile needs its address map and its loads. */
void histories_init(struct histories *histories,
		    const struct overview *overview);
void histories_exit(struct histories *histories);

/* Says what became of the code. Free the text with g_free(). */
char *compilation_describe_end(const struct compilation *compilation,
			       const struct profile *profile);
/* "C2", or "C2 OSR". Free the text with g_free(). */
char *compilation_describe_tier(const struct compilation *compilation);

static inline const struct frame *spot_frame(const struct spot *spot)
{
	return spot->trace->stack->frames[spot->own];
}

#endif
