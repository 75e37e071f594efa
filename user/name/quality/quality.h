/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_QUALITY_QUALITY_H
#define JITPROF_NAME_QUALITY_QUALITY_H

#include <glib.h>

#include "name/quality/recognize.h"

/*
 * Counts a recording's losses, unnamed frames and cut stacks by cause, so that the summary can say
 * how far the recording can be trusted.
 */

/* A flaw is serious if it affects at least one sample in this many. */
#define ALARMING 20

enum flaw {
	FLAW_NONE,
	/* Why a frame has no name */
	FLAW_UNANNOUNCED_CODE,
	FLAW_CONTESTED,
	FLAW_CODE_GONE,
	FLAW_HIDDEN_CALLER,
	FLAW_NO_SYMBOL,
	FLAW_DELETED_FILE,
	FLAW_NO_FILE,
	FLAW_NO_KERNEL_SYMBOL,
	FLAW_KERNEL_CODE_CHANGED,
	FLAW_NO_MAPPING,
	FLAW_NO_STACK, /* also a reason why a stack is cut */
	/* Why a stack is cut */
	FLAW_NO_FRAME_POINTER,
	FLAW_NO_UNWIND_DATA,
	FLAW_NO_JIT_UNWIND_DATA,
	FLAW_STACK_SWITCH,
	FLAW_NO_REGISTER,
	FLAW_USER_LOST,
	FLAW_COPY_ENDED,
	FLAW_COPY_SHORTENED,
	FLAW_RUNTIME_ENDED,
	FLAW_RUNTIME_UNREAD,
	FLAW_CODE_UNREAD,
	FLAW_VIRTUAL_THREAD,
	FLAW_TOO_DEEP,
	FLAW_TOO_DEEP_TO_UNWIND,
	FLAW_RUNTIME_LIMIT,
	/* A stack has an interpreter's own functions, and none of the script's */
	FLAW_NO_SCRIPT,
	/* A stack has a line or inlined frames of a place nearby */
	FLAW_APPROXIMATE,
	/* A stack has a name from a jitdump that had broken off */
	FLAW_UNCONFIRMED,
};

struct cause {
	enum flaw flaw;
	const char *module; /* a string of the profile, or NULL */
	/* These describe the process, and are set only for flaws whose cure depends on them. */
	const struct runtime *runtime;
	enum announced announced;
	bool is_32_bit;

	u64 count;
	u64 leaves; /* how many of the @count frames are innermost */
};

struct tally {
	u64 total;
	u64 leaves;
	GHashTable *causes;
};

/* An event that no runtime has given. */
struct refusal {
	char *event;
	char *reason; /* with a cure after a semicolon */
};

struct quality {
	u64 samples_lost;
	u64 stacks_shortened; /* cut, as the reader was behind */
	u64 code_events_lost;
	u64 process_events_lost;
	u64 throttles;
	u64 escaped_processes;
	struct journal_lean announced; /* only its counts are used */
	u64 early_samples; /* named from a load a moment later */
	u64 unwound_samples; /* from a copy of the stack */
	u64 listed_samples; /* named from a perf map */
	u64 unexamined_bytes; /* that -e live leaves out, since no collection has come yet */
	u64 outlasting_bytes; /* that it keeps, although a collection may have passed them over */
	u64 untold_waits; /* for locks; they are left out, since they may have ended long ago */
	bool has_thinned_parks;
	const struct runtime *lock_runtime; /* one that gives -e lock, or NULL */
	GArray *refusals; /* of struct refusal */
	GPtrArray *deadlocks; /* lines of clean text */
	GPtrArray *remarks; /* strings, which may come from another program */
	GPtrArray *
		unmapped_scripts; /* those of @remarks that are about the source map of a hot script */
	GPtrArray *gaps; /* of struct journal_gap */
	u64 sampled_threads;
	u64 frames;
	struct tally unnamed; /* frames */
	struct tally cut; /* stacks */
	/* Stacks with a name that a perf map contradicts, or that may be out of date */
	struct tally contested;
	struct tally unannounced; /* stacks with unnamed JIT code */
	struct tally scriptless; /* stacks */
	struct tally approximate; /* stacks */
};

void quality_init(struct quality *quality);
void quality_exit(struct quality *quality);

void tally_add(struct tally *tally, struct cause cause);
/* Returns the cause with the highest count, or with the most leaves. */
struct cause tally_main_cause(const struct tally *tally, bool by_leaves);
/* Returns the cause with the highest count among those of @flaw. Its count is 0 if there is none. */
struct cause tally_main_cause_of(const struct tally *tally, enum flaw flaw);

#endif /* JITPROF_NAME_QUALITY_QUALITY_H */
