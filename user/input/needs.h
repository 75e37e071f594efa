/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_NEEDS_H
#define JITPROF_INPUT_NEEDS_H

#include "profile/select.h"

/*
 * What will be shown of an input. The input may leave the rest unnamed or out, to spare the files
 * that it would take.
 */
struct input_needs {
	/* These two select samples, as in struct selection. */
	const char *event;
	struct time_range range;
	bool source_lines; /* the lines and the inlined frames of native code */
	bool loads; /* the loads of code, even in processes without samples */
	bool by_line; /* the user has asked for the amounts of source lines */
};

#define INPUT_NEEDS_ALL \
	((struct input_needs){ NULL, TIME_RANGE_ALL, true, true })

#endif
