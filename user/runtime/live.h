/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_LIVE_H
#define JITPROF_RUNTIME_LIVE_H

#include "journal/writer.h"
#include "process/processes.h"
#include "runtime/runtime.h"
#include "unwind/frame-reader.h"

/*
 * The runtimes that jitprof works with while their processes run: it attaches to them, asks them
 * for their code, or reads their frames from their memory. Capture passes the process events to
 * the functions here, which call each runtime's struct live_ops.
 */

struct live_options {
	bool may_attach; /* false under --no-switch: runtimes are only read */
	bool is_whole_machine;
	bool reads_frames; /* samples have copies of their stacks */
	bool reads_all_frames; /* the samples of every event have */
	bool runtime_events; /* -e names jit */
	u32 samples; /* the SAMPLED_* that -e names */
	const char *agent_options; /* see protocol/agent-log.h */
	int ledger; /* see process/ledger.h */
};

struct live_runtimes {
	struct live_options options;
	struct journal_writer *journal; /* NULL until the recording begins */
	GHashTable *by_pid; /* the first struct live_process of each process */
	u64 deadline; /* for the flush() calls of all processes together; 0 before the first */
};

/* One runtime in one process. It is the first member of the runtime's own struct. */
struct live_process {
	const struct live_ops *ops;
	struct live_runtimes *all;
	struct live_process *next; /* another runtime in the same process */
	u32 pid;

	/* The runtime sets these two. */
	struct frame_reader *frames; /* or NULL */
	/*
	 * The generated code uses the frame pointer like any register. A walk by frame pointers
	 * skips such frames, and may well reach the root and look whole.
	 */
	bool omits_frame_pointers;
};

struct live_mapping {
	const struct journal_mmap *map;
	int fd; /* of the mapped file, or -1; it stays the caller's */
	/* The file has changed since it was mapped. The mapping will be added again later. */
	bool is_postponed;
};

/* The size, watches() and add_mapping() are required. */
struct live_ops {
	size_t size; /* of the runtime's own struct, which starts zeroed */
	/* Whether add_mapping() wants a mapping of @path. This is asked often, so it must be quick. */
	bool (*watches)(const char *path);
	/* If not 0, add_mapping() also wants each mapping that has at least this size. */
	u64 watched_size;
	/* For -p, before sampling begins. Returns false if the process does not have the runtime. */
	bool (*attach)(struct live_process *live);
	/*
	 * Notes what will later show that the first samples' code has stayed in place. This is called
	 * before sampling begins, for each running process that may be sampled, so it must be quick.
	 * Returns false if the process does not have the runtime.
	 */
	bool (*look_early)(struct live_process *live);
	void (*add_mapping)(struct live_process *live,
			    const struct process *process,
			    const struct live_mapping *mapping);
	void (*add_thread)(struct live_process *live,
			   const struct process *process, u32 tid, u64 time);
	/* A sample has interrupted the process at @addr, in user space. This must be quick. */
	void (*add_sample)(struct live_process *live,
			   const struct process *process, u64 addr, u64 time);
	/* Is called about every 50 ms, and must not wait. */
	void (*poll)(struct live_process *live, const struct process *process);
	/* One journal of a series is about to end, while the process goes on. */
	void (*end_journal)(struct live_process *live,
			    const struct process *process);
	/*
	 * Is called after end_journal(), in the forked process that closes that journal. It may wait
	 * until @deadline for what the runtime has yet to say of that journal's time.
	 */
	void (*complete_journal)(struct live_process *live, u64 deadline);
	/*
	 * When the process or the recording ends, flush() has the runtime write what is missing.
	 * Capture then opens the runtime's files, and finish() may remove them.
	 */
	void (*flush)(struct live_process *live, const struct process *process);
	void (*finish)(struct live_process *live,
		       const struct process *process);
	/* Detaches, and frees what the runtime's own struct points to. */
	void (*close)(struct live_process *live);
};

void live_init(struct live_runtimes *all, struct live_options options);
/* Detaches from all processes. */
void live_exit(struct live_runtimes *all);

/* These pass an event to each runtime of the process. */
void live_attach(struct live_runtimes *all, u32 pid);
void live_look_early(struct live_runtimes *all, u32 pid);
void live_add_mapping(struct live_runtimes *all, const struct process *process,
		      const struct live_mapping *mapping);
void live_add_thread(struct live_runtimes *all, const struct process *process,
		     u32 tid, u64 time);
void live_add_sample(struct live_runtimes *all, const struct process *process,
		     const struct jitprof_sample_record *sample);
void live_poll(struct live_runtimes *all, const struct processes *processes);
void live_end_journal(struct live_runtimes *all, const struct process *process);
void live_complete_journal(struct live_runtimes *all);
void live_flush(struct live_runtimes *all, const struct process *process);
void live_finish(struct live_runtimes *all, const struct process *process);
/* Closes the runtimes of a process that has ended, or has executed another program. */
void live_close(struct live_runtimes *all, u32 pid);

/* Returns the reader of the process's frames, which lasts until live_close(); or NULL. */
struct frame_reader *live_frame_reader(const struct live_runtimes *all,
				       u32 pid);

/*
 * Cuts the stack of @sample at its first frame in generated code, if that code omits frame
 * pointers and nothing better has unwound the stack.
 */
void live_cut_unreliable_frames(const struct live_runtimes *all,
				const struct process *process,
				struct jitprof_sample_record *sample);

#endif /* JITPROF_RUNTIME_LIVE_H */
