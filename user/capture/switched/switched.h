/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SWITCHED_SWITCHED_H
#define JITPROF_CAPTURE_SWITCHED_SWITCHED_H

#include "journal/writer.h"
#include "process/processes.h"
#include "runtime/runtime.h"

/*
 * Follows what becomes of the runtimes that the command starts: which were switched on, which were
 * left off and why, and which of their files exist only because of us.
 */

/* A process that descends from the command. */
struct switched_process {
	const struct runtime *runtime; /* one that has a switch, or NULL */
	bool borrows_runtime; /* the runtime is the parent's, until the process maps one of its own */
	bool is_on; /* by our switch, and not by the user's */
	bool was_reported; /* the preloaded library has told of the runtime, since the last exec */
	u32 byproducts; /* a bit for each of the runtime's byproducts that the user does not want */
	bool is_in_ledger;
	struct hazards hazards;
	struct hazards
		next_hazards; /* of the program that the process starts next */
};

struct switched {
	char **command; /* the arguments; or NULL if no runtime is switched on */
	int ledger; /* see process/ledger.h */
	GHashTable *by_pid; /* struct switched_process */
	/* By runtime */
	bool was_on[NR_SWITCHED_RUNTIMES];
	bool cost_was_told[NR_SWITCHED_RUNTIMES];
	bool has_note[NR_SWITCHED_RUNTIMES]; /* this journal says that the runtime was left off */
};

void switched_init(struct switched *switched);
void switched_exit(struct switched *switched);
/* The process @pid is about to execute @command, with the switches that @hazards has left in. */
void switched_add_command(struct switched *switched, u32 pid, char **command,
			  const struct hazards *hazards, int ledger);

/* Returns NULL unless the process descends from a command whose runtimes were switched on. */
struct switched_process *switched_find(const struct switched *switched,
				       u32 pid);
/* Follows forks and execs. Call it before the processes have the record. */
void switched_apply(struct switched *switched,
		    const struct processes *processes,
		    const struct jitprof_record *record);
/* Whether the process has a runtime that writes its jitdump from a queue. */
bool switched_writes_late(const struct switched *switched, u32 pid);
void switched_remove(struct switched *switched, u32 pid);

/* Returns whether @map is no real mapping, but a report from the preloaded library. */
bool switched_take_report(struct switched *switched,
			  const struct processes *processes,
			  const struct journal_mmap *map,
			  struct journal_writer *journal);
/* @process has mapped a program or library. @runtime is the one that the file belongs to, or NULL. */
void switched_add_image(struct switched *switched,
			const struct process *process,
			const struct runtime *runtime,
			struct journal_writer *journal);
/* @process has mapped the jitdump of @fd. */
void switched_add_dump(struct switched *switched, const struct process *process,
		       int fd);
/* Repeats the notes on runtimes that were left off, for the next journal of a series. */
void switched_begin_journal(struct switched *switched,
			    const struct processes *processes,
			    struct journal_writer *journal);

/* Prints what switching @runtime on costs, unless the user has been told. */
void switched_tell_cost(struct switched *switched,
			const struct runtime *runtime);
/* For a command that has failed: prints how a switch may have been the cause. */
void switched_tell_caveats(const struct switched *switched);

#endif /* JITPROF_CAPTURE_SWITCHED_SWITCHED_H */
