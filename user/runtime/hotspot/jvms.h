/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_JVMS_H
#define JITPROF_RUNTIME_HOTSPOT_JVMS_H

#include "journal/writer.h"
#include "process/processes.h"

/*
 * The JVMs among the targets. Those that -p names get the agent. One that lacks it is
 * asked for its perf map, less and less often, and the journal says why.
 */
struct jvms;

/* The maps that it asks for are listed in @ledger; see process/ledger.h. */
struct jvms *jvms_create(int ledger);
/* Detaches the agents. */
void jvms_destroy(struct jvms *jvms);

/* Before sampling. Does nothing unless @pid is a JVM. */
void jvms_attach(struct jvms *jvms, pid_t pid, const char *agent_options);

/* @process has mapped libjvm.so. */
void jvms_meet(struct jvms *jvms, const struct process *process);
void jvms_step(struct jvms *jvms, const struct processes *processes);
/* For a journal that ends while @process is still followed. */
void jvms_explain(const struct jvms *jvms, const struct process *process,
		  struct journal_writer *journal);
/* Before its files are searched for the last time, and after. */
void jvms_ask_last(struct jvms *jvms, const struct process *process);
void jvms_take_leave(struct jvms *jvms, const struct process *process,
		     struct journal_writer *journal);

/* @process has shown an agent's log, or has a new thread. The log has its own tids. */
void jvms_note_agent(struct process *process, u64 time,
		     struct journal_writer *journal);
void jvms_note_thread(const struct process *process, u32 tid, u64 time,
		      struct journal_writer *journal);

static inline bool path_is_jvm(const char *path)
{
	return strstr(path, "/libjvm.so");
}

#endif
