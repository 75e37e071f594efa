/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_REPORT_H
#define JITPROF_RUNTIME_REPORT_H

#include "runtime/switch.h"

/*
 * A report is a message from the preloaded library to the reader. The sending process maps an
 * unlinked file for a moment, whose name holds the report, and the kernel tells the reader of that
 * mapping. So a report needs no rights and no shared file, and arrives in order with the other
 * process events.
 */
struct report {
	struct hazards hazards; /* why switches were taken out */
	/* Otherwise the report is about the program that the sender starts next. */
	u8 is_about_sender;
	u8 lost_dump; /* the sender could not write to its jitdump */
	/* The sender embeds a runtime, perhaps in a file of any name, as uWSGI embeds CPython. */
	u8 has_runtime;
	u8 runtime; /* an enum runtime_id, if @has_runtime */
};

/* Does nothing if the report is empty. */
void report_send(const struct report *report);
/* Returns whether @path, the path of a mapping, holds a report. */
bool report_parse(const char *path, struct report *ret);

#endif /* JITPROF_RUNTIME_REPORT_H */
