// SPDX-License-Identifier: MIT
/* code-deopt,TIME,SIZE,ADDRESS,INLINING,OFFSET,KIND,<lib.js:3:12> inlined at <app.js:4:58>,REASON */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/v8/deopt-line.h"

enum field {
	FIELD_ADDRESS = 3,
	FIELD_KIND = 6,
	FIELD_PLACE,
	FIELD_REASON,
	FIELDS
};

/* V8 writes a backslash as two, a newline as \n, and a comma or a byte outside ASCII as \xNN. */
static char *unescape(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (in[0] == '\\' && in[1] == 'x' && isxdigit((u8)in[2]) &&
		    isxdigit((u8)in[3])) {
			*out++ = (char)strtoul((char[]){ in[2], in[3], 0 },
					       NULL, 16);
			in += 3;
		} else if (in[0] == '\\' && (in[1] == '\\' || in[1] == 'n')) {
			*out++ = *++in == 'n' ? '\n' : '\\';
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return text;
}

/* Cuts a ":NUMBER" off the end of @place. Returns 0 if there is none. */
static u32 take_last_number(char *place)
{
	char *colon = strrchr(place, ':'), *end;
	u32 number = colon ? strtoul(colon + 1, &end, 10) : 0;

	if (!number || *end)
		return 0;
	*colon = '\0';
	return number;
}

/* Takes the innermost place, and returns its script. */
static const char *take_place(char *place, struct runtime_event_record *event)
{
	char *outer = strstr(place, "> inlined at <");
	char *end = outer ?: strrchr(place, '>');

	if (*place++ != '<' || !end)
		return "";
	*end = '\0';
	event->flags |= outer ? RUNTIME_IN_INLINED : 0;
	event->numbers.site.column = take_last_number(place);
	event->numbers.site.line = take_last_number(place);
	return event->numbers.site.line ? place : "";
}

bool v8_deopt_parse(char *line, struct runtime_event_record *event,
		    struct v8_deopt *ret)
{
	char *fields[FIELDS], *end;

	for (int i = 0; i < FIELDS; i++) {
		fields[i] = strsep(&line, ",");
		if (!fields[i])
			return false;
	}
	event->numbers.site.addr = strtoull(fields[FIELD_ADDRESS], &end, 16);
	if (*end || !event->numbers.site.addr)
		return false;

	event->flags = RUNTIME_NO_BYTECODE_INDEX;
	*ret = (struct v8_deopt){
		take_place(unescape(fields[FIELD_PLACE]), event),
		unescape(fields[FIELD_REASON]),
		unescape(fields[FIELD_KIND]),
	};
	/* V8 enters and leaves a loop's own code through a deoptimization. */
	if (strstr(ret->reason, "OSR"))
		event->flags |= RUNTIME_ROUTINE | RUNTIME_CODE_STAYS;
	return true;
}
