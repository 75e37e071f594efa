/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_V8_DEOPT_LINE_H
#define JITPROF_RUNTIME_V8_DEOPT_LINE_H

#include "protocol/runtime-event.h"

/* Takes apart the lines that --log-deopt adds to V8's log. */

/* The major versions of V8 whose lines are known, which are those of Node 18 to 26 */
#define V8_LOG_OLDEST 10
#define V8_LOG_NEWEST 14

#define V8_DEOPT_PREFIX "code-deopt,"

/* These point into the line. */
struct v8_deopt {
	const char *script; /* or "", if the place is not known */
	const char *reason;
	const char *kind;
};

/*
 * @line has no newline, and is cut into pieces. Sets the flags and the site of @event. Returns false if the
 * line is malformed.
 */
bool v8_deopt_parse(char *line, struct runtime_event_record *event,
		    struct v8_deopt *ret);

#endif
