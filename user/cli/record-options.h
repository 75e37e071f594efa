/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_RECORD_OPTIONS_H
#define JITPROF_CLI_RECORD_OPTIONS_H

#include <glib.h>

#include "journal/format.h"
#include "launch/preload.h"

struct record_options {
	const char *dir;
	GArray *pids; /* of pid_t; the caller frees it, also after a failure */
	bool all;
	u64 duration; /* or TIME_NEVER */
	u64 period;
	enum journal_source source; /* or SOURCE_AUTO */
	enum preload_mode preload;
	bool leave_runtimes;
	char **command; /* or NULL */
	bool help;
};

int record_options_parse(struct record_options *options, int argc, char **argv);

#endif /* JITPROF_CLI_RECORD_OPTIONS_H */
