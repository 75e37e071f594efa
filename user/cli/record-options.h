/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_RECORD_OPTIONS_H
#define JITPROF_CLI_RECORD_OPTIONS_H

#include <glib.h>

#include "launch/preload.h"
#include "launch/user.h"
#include "source/counters.h"

/* Parses the options of "jitprof-read record", and checks that they go together. */

enum unwind_mode {
	UNWIND_AUTO,
	UNWIND_FP,
	UNWIND_STACK,
};

struct record_options {
	const char *dir;
	GArray *pids; /* of pid_t */
	char *cgroup; /* its directory, or NULL */
	bool all;
	bool runtime_events; /* -e names jit, which is no counter */
	u64 duration; /* or TIME_NEVER */
	u64 rotate; /* or 0, for one recording */
	u32 keep; /* or 0, for all */
	u64 max_size; /* in bytes, or 0 for no limit */
	const char *on_rotate; /* or NULL */
	const char *write_list; /* as --write gave it, or NULL */
	u32 files; /* RECORDED_* */
	GPtrArray *event_lists;
	struct periods periods;
	GArray *counters;
	enum journal_source source; /* or SOURCE_AUTO */
	enum preload_mode preload;
	enum unwind_mode unwind;
	bool leave_runtimes;
	struct user user;
	char **command; /* or NULL */
	bool help;
};

/* Call record_options_exit() even after a failure. */
int record_options_parse(struct record_options *options, int argc, char **argv);
void record_options_exit(struct record_options *options);

#endif /* JITPROF_CLI_RECORD_OPTIONS_H */
