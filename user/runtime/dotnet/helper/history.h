/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_HISTORY_H
#define JITPROF_RUNTIME_DOTNET_HELPER_HISTORY_H

#include "runtime/dotnet/helper/lines.h"
#include "runtime/dotnet/helper/precompiled.h"

/*
 * Turns the events of two sessions into the journal's reports. The first session tells of changes
 * as they happen. The second begins later, and lists the code that is loaded by then.
 *
 * All times here are the journal's.
 */

struct code_history {
	const struct diagnostics *target;
	struct outbox *outbox;
	bool only_lines; /* a jitdump announces the code */
	struct dotnet_lines lines;
	struct decoder decoder;
	struct precompiled precompiled;
	u64 asked; /* when the first session was asked for */

	GPtrArray *changes; /* the facts that wait for their turn */
	GPtrArray *listed;
	size_t held; /* the bytes of both */
	GHashTable *assemblies; /* their names, by id */
	GHashTable *modules; /* their assemblies, by id */

	u64 listening; /* all changes are told from this time on; or TIME_NEVER */
	u64 latest; /* the time of the first session's latest event */
	u64 complete; /* all changes before this time have arrived */
	u64 listed_by; /* the time of the list's last entry */
	bool has_list; /* all of the list has arrived */
	bool has_merged; /* the list has been reported, and changes no longer wait for it */
	u64 reported; /* the time of the last JOURNAL_REPORTS_WHOLE */

	u64 lost_since; /* the earliest time of a change that was dropped, or TIME_NEVER */
	bool list_has_gaps;
	bool is_unreadable; /* the process's memory may not be read */
	const char *fault; /* why no more events are taken, or NULL */
};

/* The context of both is the struct code_history. */
extern const struct nettrace_ops code_history_changes;
extern const struct nettrace_ops code_history_list;

void code_history_init(struct code_history *history, struct outbox *outbox,
		       bool only_lines);
void code_history_exit(struct code_history *history);

/* Reports the facts whose turn has come. */
void code_history_advance(struct code_history *history);
/* Reports all that is left, when the sessions have ended. */
void code_history_end(struct code_history *history);

#endif /* JITPROF_RUNTIME_DOTNET_HELPER_HISTORY_H */
