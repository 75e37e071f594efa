/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_DIAGNOSIS_FINDINGS_H
#define JITPROF_DIAGNOSIS_FINDINGS_H

#include "diagnosis/histories.h"

/* A finding is a measured fact about why a hot function is slow. Each kind has a file of its own. */

struct finding {
	const struct process_overview *process;
	const struct function *function;
	u64 samples; /* that it touches */
	char *place;
	char *fact; /* a clause that follows the function's name */
	GPtrArray *evidence; /* sentences */
};

/* Returns the findings, with the most samples first. */
GPtrArray *findings_find(const struct histories *histories);
/* Returns "FUNCTION (PLACE) FACT". Free it with g_free(). */
char *finding_headline(const struct finding *finding);

/* The rest is for the kinds of finding. */

/* Whether @samples are at least @percent of the process's, and too many for chance. */
bool finding_is_hot(const struct process_overview *process, u64 samples,
		    u32 percent);
/* Takes over the strings in @finding. */
struct finding *finding_create(GPtrArray *findings, struct finding finding);
__attribute__((format(printf, 2, 3))) void finding_add_evidence(
	struct finding *finding, const char *format, ...);

void findings_add_deopts(GPtrArray *findings,
			 const struct histories *histories);
void findings_add_cold(GPtrArray *findings, const struct histories *histories);
void findings_add_calls(GPtrArray *findings, const struct histories *histories);

#endif
