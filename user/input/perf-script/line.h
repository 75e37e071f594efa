/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_SCRIPT_LINE_H
#define JITPROF_INPUT_PERF_SCRIPT_LINE_H

/*
 * Takes apart one line that 'perf script' has printed. A sample begins with a heading, of which -F
 * may leave out any part:
 *
 *	COMM PID/TID [CPU] MISC TIME: PERIOD EVENT: TRACE ADDRESS SYMBOL+OFFSET (FILE)
 *
 * With call chains, the last three are on a line of their own for each frame. A comm may have
 * spaces and numbers in it, so the widths of perf's columns decide what a number is.
 */

#include "base/cursor.h"

/* A text that is absent is empty. */
struct script_heading {
	struct cursor comm;
	u32 pid; /* or 0 */
	u32 tid;
	u64 time;
	u64 period;
	struct cursor event;
	struct cursor frame; /* from the sampled address on */
	struct cursor
		record; /* from "PERF_RECORD_" on, for a line that is no sample */
	bool has_tid;
	bool has_time;
	bool has_period;
};

struct script_frame {
	u64 address;
	struct cursor symbol;
	struct cursor file;
	bool is_inlined;
};

/* @line has the space at its start, and none at its end. */
struct script_heading script_parse_heading(struct cursor line);
/* "sched:sched_switch" is one, and "cycles:u" is not. */
bool script_is_tracepoint(struct cursor event);
/* Returns false unless @text begins with an address. */
bool script_parse_frame(struct cursor text, struct script_frame *ret);
/* Takes apart what -F +srcline adds, such as "main.c:12 (inlined)". The line may be 0. */
u32 script_parse_source(struct cursor text, struct cursor *ret_file,
			bool *ret_is_inlined);

#endif
