/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_DIAGNOSIS_WORDS_H
#define JITPROF_DIAGNOSIS_WORDS_H

#include "base/text.h"
#include "diagnosis/overview.h"

/* The sentences that the summary, the report and the page share. Free each string with g_free(). */

typedef void words_fact_fn(void *context, const char *title, const char *text);

/* "61% optimized, 12% interpreter", the largest first */
char *words_of_kinds(const u64 kinds[KINDS]);
/* These three return NULL if the process's events do not tell. */
char *words_of_pauses(const struct process_overview *process);
char *words_of_counts(const struct process_overview *process);
char *words_of_unnamed_collector(const struct process_overview *process);
char *words_of_refusal(const struct process_overview *process,
		       const struct runtime_event *refusal);
/* Calls @take with each of the above that is known, under a title such as "warm-up". */
void words_for_each_fact(const struct process_overview *process,
			 words_fact_fn *take, void *context);
/* "Shop.java:12", with the function's module if it has no file. @line may be 0. */
char *words_of_place(const struct function *function, const char *file,
		     u32 line);
char *words_of_frames_place(const struct frame *frame);

struct text_number words_of_time(const struct profile *profile, u64 time);
struct text_number words_of_duration(u64 duration);

/* These strings are valid until the end of the statement. The first counts from the recording's start. */
#define TIME_IN(profile, time) (words_of_time(profile, time).text)
#define DURATION(duration) (words_of_duration(duration).text)

#endif
