/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_STUBS_H
#define JITPROF_RUNTIME_DOTNET_STUBS_H

#include "journal/writer.h"
#include "process/processes.h"

/*
 * No event tells of the runtime's stubs, in which a service spends a few percent of its time. The
 * common stubs are copies of fixed templates, so the instructions around a sample show what the stub
 * is. Naming ignores a match within a reported method. Only x86-64's templates are known.
 */

#define STUBS_SEEN_BITS 12

struct stubs {
	/* The addresses that have been looked at since the process's mappings last changed */
	u64 seen[1 << STUBS_SEEN_BITS];
	u64 layout;
};

/* Reports the stub at @addr, where a sample has interrupted the process, if there is one. */
void stubs_look_at(struct stubs *stubs, const struct process *process, u64 addr,
		   struct journal_writer *journal);

/*
 * Returns the name of the stub in @code that includes the byte at @offset, or NULL. Sets *@ret to
 * the stub's offsets.
 */
const char *stub_find(const u8 *code, size_t size, size_t offset,
		      struct range *ret);

#endif /* JITPROF_RUNTIME_DOTNET_STUBS_H */
